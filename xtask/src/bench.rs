//! `cargo xtask bench`: the Rust ports against their CUDA C++ references.

use std::path::PathBuf;

use crate::driver::Driver;
use crate::process::{Run, build_binary, exists};
use crate::{Result, environment, nvrtc, simulator, wheel};

pub fn run(arguments: &[&str]) -> Result {
    let driver = Driver::probe();
    let too_old = driver.as_ref().is_some_and(|driver| driver.major < 13);
    let nvrtc = match too_old || environment::path("CHEVRONS_NVRTC").is_some() {
        true => nvrtc::find_or_install()?,
        // The stored counts are this release's.
        false => nvrtc::install("13.0")?,
    };
    let real_gpu = driver.as_ref().is_some_and(|it| !it.is_simulated());
    // For a real GPU, the host has gigabytes of results to check.
    let mut command = build_binary("against_cuda", real_gpu)?;
    let scratch = tempfile::tempdir()?;
    if !real_gpu && simulator::IS_SUPPORTED {
        simulator::attach(&mut command)?;
        command
            // One for the variants, and one for the general versions.
            .env("PTXSIM_DEVICES", "2")
            // NVRTC has no machine code for this, so it gets the PTX that sm_90's is made from.
            .env("PTXSIM_CC", "9.1")
            .env("CHEVRONS_DEVICE", "cuda")
            .env("PTXSIM_STATS", scratch.path().join("stats"))
            .env("PTXSIM_TRACE", scratch.path().join("trace"));
    }
    command
        .args(arguments)
        .env("CHEVRONS_NVRTC", nvrtc)
        .env("NVDISASM", nvdisasm()?)
        .run()
}

/// NVIDIA's disassembler: the one that `NVDISASM` names, or that is on `PATH`, or its wheel's.
pub fn nvdisasm() -> Result<PathBuf> {
    match environment::path("NVDISASM") {
        Some(path) => Ok(path),
        None if exists("nvdisasm") => Ok("nvdisasm".into()),
        None => {
            let advice = "or set NVDISASM to nvdisasm's path";
            let folder = wheel::install(&["nvidia-cuda-nvdisasm==13.2.*"], "nvdisasm", advice)?;
            let program = |name: &str| matches!(name, "nvdisasm" | "nvdisasm.exe");
            wheel::find(&folder, &program)
                .ok_or_else(|| format!("no nvdisasm in {}", folder.display()).into())
        }
    }
}
