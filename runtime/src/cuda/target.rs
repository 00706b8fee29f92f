//! Chooses a compiler and an architecture that a GPU and its driver can load.

use super::Gpu;
use crate::nvrtc::{self, Architecture, Nvrtc, Version};
use crate::{Error, ErrorKind, Result};

pub(super) fn choose(gpu: &Gpu) -> Result<(&'static Nvrtc, Architecture)> {
    nvrtc::choose(|compiler| architecture(gpu, compiler))
}

/// A driver loads machine code from any compiler of its major version or an earlier one, but no
/// PTX from a compiler newer than itself.
fn architecture(gpu: &Gpu, compiler: &Nvrtc) -> Result<Architecture> {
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
            let exact = target(gpu.capability, true);
            compiler.check(&exact).map(|()| exact)
        }
        Some(nearest) if compiler.version <= gpu.driver => Ok(target(nearest, false)),
        Some(nearest) if nearest.0 == gpu.capability.0 => Ok(target(nearest, true)),
        Some(_) => Err(too_new(gpu, compiler)),
    }
}

pub(super) fn too_new(gpu: &Gpu, compiler: &Nvrtc) -> Error {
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
