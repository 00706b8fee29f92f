//! Finds NVRTC, or installs NVIDIA's wheel of it under `target/`.

#[path = "../../runtime/src/nvrtc/search.rs"]
mod search;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::driver::Driver;
use crate::process::{Run, target};
use crate::{Result, environment};

pub fn find_or_install() -> Result<PathBuf> {
    if let Some(path) = environment::path("CHEVRONS_NVRTC") {
        return Ok(library_under(&path).unwrap_or(path));
    }
    // A CUDA 12 driver loads nothing that NVRTC 13 compiles.
    let (majors, version) = match Driver::probe() {
        Some(driver) if driver.major == 12 => (&[12][..], "12.9"),
        _ => (&[13, 12][..], "13.0"),
    };
    let folders = search::folders();
    let mut candidates = majors
        .iter()
        .flat_map(|&major| search::candidates(&folders, major));
    candidates
        .find(|path| path.is_absolute())
        .map_or_else(|| install(version), Ok)
}

/// The library of release `major.minor`, or of the `newest`.
pub fn install(version: &str) -> Result<PathBuf> {
    let requirement = match version.split_once('.') {
        Some(("12", _)) => format!("nvidia-cuda-nvrtc-cu12=={version}.*"),
        Some(_) => format!("nvidia-cuda-nvrtc=={version}.*"),
        None if version == "newest" => "nvidia-cuda-nvrtc".to_owned(),
        None => return Err(format!("`{version}` is neither `major.minor` nor `newest`").into()),
    };
    let folder = target()?.join("nvrtc").join(version);
    if !folder.exists() {
        eprintln!("Installing {requirement} in {}", folder.display());
        // An interrupted download must not look like an installation.
        let partial = folder.with_file_name(format!("{version}.partial"));
        Command::new(if cfg!(windows) { "py" } else { "python3" })
            .args(["-m", "pip", "install", "--quiet", "--upgrade", "--no-deps"])
            .args(["--only-binary=:all:", &requirement, "--target"])
            .arg(&partial)
            .read()
            .map_err(|error| {
                format!("{error}\nInstall Python with pip, or set CHEVRONS_NVRTC to NVRTC's path.")
            })?;
        fs::rename(partial, &folder)?;
    }
    library_under(&folder).ok_or_else(|| format!("no NVRTC in {}", folder.display()).into())
}

fn library_under(folder: &Path) -> Option<PathBuf> {
    folder.read_dir().ok()?.flatten().find_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let windows = name.starts_with("nvrtc64_") && name.ends_with("_0.dll");
        match windows || name.starts_with("libnvrtc.so.") {
            true => Some(entry.path()),
            false => library_under(&entry.path()),
        }
    })
}
