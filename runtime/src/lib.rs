//! CUDA kernels in stable Rust.

mod backend;
mod cpu;
mod cuda;
mod element;
mod environment;
mod error;
mod host;
mod kernel;
mod launch;
mod nvrtc;
mod order;
mod sync;

pub use element::{Element, Storable};
pub use error::{Error, ErrorKind, Result};
pub use host::{Buffer, BufferSlice, BufferSliceMut, Device, ReadArg, Stream, WriteArg};
pub use kernel::{Compiled, Kernel, kernels};
pub use launch::{Dims, Integer};

/// What generated code needs. It is not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::__register as register;
    pub use crate::host::{RawSlice, ReadArg, Use, WriteArg};
    pub use crate::kernel::{Definition, Entry, Instances, Registration, instance};
    pub use crate::launch::{Config, launch};
    pub use chevrons_codegen::{Location, Program, Refusal};
    pub use inventory;
}
