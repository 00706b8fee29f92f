//! Chooses a compiler and an architecture that a GPU and its driver can load.

use super::{Architecture, Nvrtc, Output, Version};
use crate::{Error, ErrorKind, Result};
use std::fmt::Display;

/// What code is wanted for.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// Exactly this architecture.
    Named(Architecture),
    /// Whatever this GPU can load.
    Gpu(Platform),
}

/// What decides which code a GPU can load.
#[derive(Clone, Copy)]
pub(crate) struct Platform {
    pub capability: Version,
    pub driver: Version,
}

impl Target {
    pub fn choose(self) -> Result<(&'static Nvrtc, Architecture)> {
        super::choose(|compiler| match self {
            Target::Named(named) => compiler.check(&named).map(|()| named),
            Target::Gpu(gpu) => architecture(gpu, compiler),
        })
    }
}

impl Platform {
    /// The error for PTX that the driver turned down for its version.
    pub fn refused_ptx(self, output: &Output) -> Error {
        too_new(self, format_args!("NVRTC {}", output.compiler))
    }
}

/// A driver loads machine code from any compiler of its major version or an earlier one, but no
/// PTX from a compiler newer than itself.
fn architecture(gpu: Platform, compiler: &Nvrtc) -> Result<Architecture> {
    let target = |capability, real| Architecture {
        capability,
        real,
        suffix: "",
    };
    if compiler.version.0 > gpu.driver.0 {
        return Err(too_new(gpu, compiler));
    }
    let nearest = compiler
        .capabilities
        .iter()
        .rfind(|&&known| known <= gpu.capability);
    match nearest
        .copied()
        .filter(|&nearest| nearest != gpu.capability)
    {
        None => {
            let exact = target(gpu.capability, true).specific();
            compiler.check(&exact).map(|()| exact)
        }
        Some(nearest) if compiler.version <= gpu.driver => Ok(target(nearest, false)),
        Some(_) => (compiler.capabilities.iter())
            .rfind(|&&known| gpu.capability.runs_code_for(known))
            .map(|&known| target(known, true))
            .ok_or_else(|| too_new(gpu, compiler)),
    }
}

fn too_new(gpu: Platform, compiler: impl Display) -> Error {
    let Version(major, minor) = gpu.driver;
    let package = if major == 12 {
        "nvidia-cuda-nvrtc-cu12"
    } else {
        "nvidia-cuda-nvrtc"
    };
    let message = format!(
        "{compiler} is too new for the driver, which is for CUDA {major}.{minor}: update the \
         driver, or run `pip install \"{package}=={major}.{minor}.*\"`"
    );
    Error::new(ErrorKind::Unavailable, message)
}
