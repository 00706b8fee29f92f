//! Kernels as a backend sees them.

use crate::Result;
use crate::base::error::KernelHandle;
use chevrons_codegen::Location;
use chevrons_compiler::Program;
use std::ffi::c_void;
use std::sync::atomic::AtomicBool;

/// What is known of a kernel, whichever device runs it.
pub(crate) struct Description {
    pub path: &'static str,
    pub location: Location,
    pub program: &'static Program,
    /// Whether all blocks must run at once.
    pub cooperative: bool,
    /// For errors to carry.
    pub handle: KernelHandle,
}

impl Description {
    /// Whether it is launched `over` an extent, which is then its last parameter.
    pub fn is_over(&self) -> bool {
        self.program.module().is_over
    }
}

/// Loaded code. Dropping it unloads it, so one whose functions or variables are in use is leaked.
pub(crate) trait RawModule: Send + Sync {
    fn function(&self, kernel: &'static Description, symbol: &str) -> Result<Function>;

    /// The address and size of a variable, unless it has none such.
    fn variable(&self, _symbol: &str) -> Result<Option<(u64, usize)>> {
        Ok(None)
    }
}

/// A kernel that is ready to run on one device.
pub(crate) struct Function {
    pub kernel: &'static Description,
    /// The backend's own handle.
    pub handle: usize,
    /// The backend's short name for the kernel.
    pub id: u32,
    /// The largest block that the device has the resources for.
    pub max_threads: u32,
    /// The only block that its code allows, if it allows only one.
    pub required_block: Option<[u32; 3]>,
    pub static_shared_bytes: usize,
    /// Those of each thread, if the device has such a thing.
    pub registers: Option<u32>,
    /// How much of its stream's [room for failures](super::limits::FAILURE_WORDS) a launch needs.
    pub failure_words: usize,
    /// Whether the backend has anything to do beside starting it.
    pub is_special: bool,
    /// Whether more than the default amount of shared memory has been asked for.
    pub opted_in: AtomicBool,
}

impl Function {
    /// The dynamic shared memory that a GPU has to give a launch that asks for so much of its own.
    pub fn dynamic_shared_bytes(&self, asked: usize) -> usize {
        self.kernel.program.needs.tile_bytes + asked
    }

    /// The shared memory of a launch that asks for none.
    pub fn own_shared_bytes(&self) -> usize {
        self.static_shared_bytes + self.dynamic_shared_bytes(0)
    }

    /// One with no handle, and no limit of its own.
    pub fn new(kernel: &'static Description) -> Function {
        Function {
            kernel,
            handle: 0,
            id: 0,
            max_threads: super::limits::THREADS,
            required_block: None,
            static_shared_bytes: kernel.program.needs.static_shared_bytes,
            registers: None,
            failure_words: 0,
            is_special: kernel.program.needs.prints
                || kernel.cooperative
                || kernel.program.needs.tile_bytes > 0,
            opted_in: AtomicBool::new(false),
        }
    }
}

/// A shape that is within the limits and has no zero.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

/// A kernel's body with its arguments, as rustc compiled it.
pub(crate) trait Native: Sync {
    /// Is a fiber's work, and is left only by a panic. It runs the thread at the current position
    /// and then others, as the scheduler says.
    fn serve(&self) -> !;
}

/// One checked launch.
pub(crate) struct Launch<'a> {
    pub function: &'a Function,
    pub shape: &'a Shape,
    /// Names the launch in its stream, where tickets only grow. In a capture it numbers the step.
    pub ticket: u64,
    /// Whether it passes the guard of the quick copy in a general version.
    pub is_quick: bool,
    /// A pointer to each parameter, and a last slot for the backend to fill.
    pub parameters: &'a mut [*mut c_void],
    pub native: &'a dyn Native,
}
