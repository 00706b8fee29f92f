//! Finds NVRTC, or installs NVIDIA's wheels of it and of nvcc under `target/`.

#[path = "../../runtime/src/compile/nvrtc/search.rs"]
mod search;

use std::path::{Path, PathBuf};

use crate::driver::Driver;
use crate::{Result, environment, simulator, wheel};

pub fn find_or_install() -> Result<PathBuf> {
    find().map_or_else(|| install(if needs_12() { "12.9" } else { "13.0" }), Ok)
}

/// The one in `CHEVRONS_NVRTC`, else one that the runtime would find and the driver can use.
pub fn find() -> Option<PathBuf> {
    if let Some(path) = environment::path("CHEVRONS_NVRTC") {
        return Some(library_under(&path).unwrap_or(path));
    }
    let majors = if needs_12() { &[12][..] } else { &[13, 12] };
    let folders = search::folders();
    let mut candidates = majors
        .iter()
        .flat_map(|&major| search::candidates(&folders, major));
    candidates.find(|path| path.is_absolute())
}

/// A CUDA 12 driver loads nothing that NVRTC 13 compiles.
fn needs_12() -> bool {
    Driver::probe().is_some_and(|driver| driver.major == 12)
}

/// The library of release `major.minor`, or of the `newest`.
pub fn install(version: &str) -> Result<PathBuf> {
    let requirement = match version.split_once('.') {
        Some(("12", _)) => format!("nvidia-cuda-nvrtc-cu12=={version}.*"),
        Some(_) => format!("nvidia-cuda-nvrtc=={version}.*"),
        None if version == "newest" => "nvidia-cuda-nvrtc".to_owned(),
        None => return Err(format!("`{version}` is neither `major.minor` nor `newest`").into()),
    };
    let advice = "or set CHEVRONS_NVRTC to NVRTC's path";
    let folder = wheel::install(&[&requirement], &format!("nvrtc/{version}"), advice)?;
    library_under(&folder).ok_or_else(|| format!("no NVRTC in {}", folder.display()).into())
}

/// With the toolkit's headers beside it.
pub fn install_nvcc() -> Result<PathBuf> {
    let compiler = ["nvidia-cuda-nvcc==13.0.*", "nvidia-nvvm==13.0.*"];
    let wheels = [&compiler[..], &simulator::HEADERS].concat();
    let folder = wheel::install(&wheels, "nvcc", "or put a toolkit's nvcc on PATH")?;
    let found = wheel::find(&folder, &|name| matches!(name, "nvcc" | "nvcc.exe"));
    found.ok_or_else(|| format!("no nvcc in {}", folder.display()).into())
}

fn library_under(folder: &Path) -> Option<PathBuf> {
    wheel::find(folder, &|name| {
        let windows = name.starts_with("nvrtc64_") && name.ends_with("_0.dll");
        windows || name.starts_with("libnvrtc.so.")
    })
}
