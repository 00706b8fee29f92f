//! Builds `simulator/`, the stand-in CUDA driver, and runs commands and its own tests on it.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use crate::process::{Run, cargo, exists, root, target};
use crate::{Result, nvrtc, wheel};

pub const IS_SUPPORTED: bool = cfg!(target_os = "linux");
pub const UNSUPPORTED: &str = "the simulator builds only on Linux";

/// `cuda.h`, and what the kernels of the simulator's tests include.
pub const HEADERS: [&str; 3] = [
    "nvidia-cuda-runtime==13.0.*",
    "nvidia-cuda-crt==13.0.*",
    "nvidia-cuda-cccl==13.0.*",
];

/// `cargo xtask simulate`: becomes the program, so that its status and signals are its own.
pub fn simulate(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result {
    let mut command = Command::new(&program);
    attach(command.args(arguments))?;
    let error = unix::exec(&mut command);
    Err(format!("cannot start {}: {error}", program.as_ref().display()).into())
}

/// Gives `command` the simulator as its CUDA driver, and NVRTC.
pub fn attach(command: &mut Command) -> Result {
    let inherited = env::var_os("LD_LIBRARY_PATH");
    let inherited = inherited.iter().flat_map(env::split_paths);
    let folders = env::join_paths([build()?].into_iter().chain(inherited))?;
    command.env("LD_LIBRARY_PATH", folders);
    command.env("CHEVRONS_NVRTC", nvrtc::find_or_install()?);
    Ok(())
}

/// The simulator's own tests, which are C++ programs.
pub fn test() -> Result {
    if !IS_SUPPORTED || !exists("g++") {
        println!("skipped, no Linux with g++: the simulator's own tests");
        return Ok(());
    }
    let headers = wheel::install(&HEADERS, "cuda-headers", "to get CUDA's headers")?;
    cargo_on_simulator(&["test", "--no-fail-fast", "--test=programs"])?
        .env("PTXSIM_TEST_DRIVER", build()?)
        .env("PTXSIM_TEST_NVRTC", nvrtc::install("13.0")?)
        .env("PTXSIM_TEST_HEADERS", headers.join("nvidia/cu13/include"))
        .run()
}

/// Gives a folder that holds only the optimised library, under both of the driver's names.
fn build() -> Result<PathBuf> {
    if !IS_SUPPORTED {
        return Err(UNSUPPORTED.into());
    }
    cargo_on_simulator(&["build", "--quiet", "--release"])?.run()?;
    let folder = target()?.join("simulator/lib");
    fs::create_dir_all(&folder)?;
    for name in ["libcuda.so", "libcuda.so.1"] {
        match unix::symlink("../release/libcuda.so", folder.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            linked => linked?,
        }
    }
    Ok(folder)
}

/// The simulator is a workspace of its own, with its own output folder. Cargo puts the main one on
/// the library path of every test, so a `libcuda.so` there would be a driver for them all.
fn cargo_on_simulator(arguments: &[&str]) -> Result<Command> {
    let mut cargo = cargo(arguments);
    cargo.args(["--locked", "--target-dir"]);
    cargo.arg(target()?.join("simulator"));
    cargo.current_dir(root().join("simulator"));
    // The caller's settings are meant for what is to be simulated.
    for variable in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_TARGET"] {
        cargo.env_remove(variable);
    }
    Ok(cargo)
}

#[cfg(unix)]
mod unix {
    pub use std::os::unix::fs::symlink;

    pub fn exec(command: &mut std::process::Command) -> std::io::Error {
        std::os::unix::process::CommandExt::exec(command)
    }
}

#[cfg(not(unix))]
mod unix {
    use std::io::{Error, ErrorKind, Result};

    pub fn symlink(_: &str, _: std::path::PathBuf) -> Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn exec(_: &mut std::process::Command) -> Error {
        ErrorKind::Unsupported.into()
    }
}
