//! Translates the LLVM IR that rustc makes of a kernel to CUDA C++.
//!
//! [`rustc::import`] turns LLVM's text into a module of the [`ir`], a [`Program`] runs the
//! [`passes`] on that, and prints it. `docs/architecture.md` follows one kernel through all of them.
#![forbid(unsafe_code)]

pub mod checks;
mod cpp;
pub mod guard;
mod inline_ptx;
pub mod ir;
mod needs;
pub mod over;
pub mod passes;
mod path;
mod program;
pub mod rustc;
mod scan;
mod show;
mod tile_memory;
pub mod types;

pub use cpp::support as cpp_support;
pub use cpp::text as cpp_text;
pub use needs::Needs;
pub use program::{General, Options, Program};

/// Each array in shared memory starts at a multiple of this, so that it can be viewed as vectors.
pub const SHARED_ALIGNMENT: usize = 16;

/// The most constant memory that one kernel can have.
pub const CONSTANT_BYTES: usize = 64 << 10;
