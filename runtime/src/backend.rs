//! What a kind of device must provide.
//!
//! Checking launches, ordering the uses of buffers and deciding who hears of a panic are the same
//! on every device, and live above this interface.

mod resources;
mod transfer;

pub(crate) use resources::Resources;
pub(crate) use transfer::{Place, RawEvent, RawGraph, Submit, Transfer, doublings};

use crate::cpu::Native;
use crate::order::Failure;
use crate::texture::{Format, RawImage};
use crate::{Kernel, Result};
use chevrons_codegen::Program;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// The limits that differ between devices.
pub(crate) struct Limits {
    /// Static and dynamic shared memory together, for one block.
    pub shared_bytes: usize,
    /// The alignment of every allocation.
    pub alignment: usize,
}

/// A kernel that is ready to run on one device.
pub(crate) struct Function {
    /// The backend's own handle.
    pub handle: usize,
    /// The backend's short name for the kernel.
    pub id: u32,
    /// The largest block that the device has the resources for.
    pub max_threads: u32,
    pub static_shared_bytes: usize,
    pub waits: bool,
    pub prints: bool,
    /// Whether all blocks must run at once.
    pub cooperative: bool,
    /// Whether more than the default amount of shared memory has been asked for.
    pub opted_in: AtomicBool,
    /// Its `#[device]` statics, if it has any. A backend leaves this unset.
    pub variables: Option<Box<crate::variable::Bindings>>,
    /// The variables of CUDA files that it may touch. A backend leaves this unset too.
    pub ties: Option<Box<crate::foreign::Ties>>,
}

/// A shape that is within the limits and has no zero.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

/// One checked launch.
pub(crate) struct Launch<'a> {
    pub kernel: &'static Kernel,
    pub function: &'a Function,
    pub shape: &'a Shape,
    /// The launch's number in its stream.
    pub ticket: u64,
    /// A pointer to each parameter, and a last slot for the backend to fill.
    pub parameters: &'a mut [*mut c_void],
    pub native: &'a dyn Native,
}

/// A point in a stream that other streams can wait for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Marker(pub usize);

impl Marker {
    /// One that needs no waiting for, as all the CPU's are.
    pub const PASSED: Marker = Marker(0);
}

pub(crate) trait Backend: Resources + Send + Sync {
    fn limits(&self) -> Limits;

    /// Fails if kernels cannot be compiled for this device.
    fn check_compiler(&self) -> Result<()>;

    /// `source` takes the place of the program's general one.
    fn load(
        &self,
        kernel: &'static Kernel,
        program: &Program,
        source: Option<&str>,
    ) -> Result<Function>;

    /// The address and size of a variable in a loaded kernel's module, unless it has none such.
    fn symbol(&self, _function: &Function, _name: &str) -> Result<Option<(u64, usize)>> {
        Ok(None)
    }

    /// Allocates unified memory for good, if the host can use such memory while kernels run.
    fn allocate_managed(&self, _bytes: usize) -> Result<Option<u64>> {
        Ok(None)
    }

    fn new_image(&'static self, format: Format) -> Result<Arc<dyn RawImage>>;

    fn new_stream(&'static self) -> Result<Box<dyn RawStream>>;

    fn synchronize(&self) -> Result<()>;
}

/// Work that runs in the order in which it was submitted.
pub(crate) trait RawStream: Transfer + Send + Sync {
    /// Allocates `bytes`, which is not zero, for use by later work in this stream.
    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<u64>;

    /// # Safety
    ///
    /// This is a whole allocation, and every use of it comes before this point in the stream.
    unsafe fn free(&self, address: u64, bytes: usize) -> Result<()>;

    /// Copies to the device and waits for the stream.
    ///
    /// # Safety
    ///
    /// Both ranges are valid, and every other use of `to` comes before this point in the stream.
    unsafe fn upload(&self, from: *const u8, to: u64, bytes: usize) -> Result<()>;

    /// Copies from the device and waits for the stream.
    ///
    /// # Safety
    ///
    /// Both ranges are valid, and every write to `from` comes before this point in the stream.
    unsafe fn download(&self, from: u64, to: *mut u8, bytes: usize) -> Result<()>;

    /// Submits a launch. A device that runs it at once returns its failure, if it had one.
    ///
    /// # Safety
    ///
    /// The parameters match the kernel, and the memory that they name is ready at this point.
    unsafe fn launch(&self, launch: &mut Launch<'_>) -> Result<Option<Box<Failure>>>;

    /// Moves the stream's one marker to the end of the work submitted so far.
    fn mark(&self) -> Result<Marker>;

    /// Makes later work wait for another stream's marker.
    fn wait_for(&self, marker: Marker) -> Result<()>;

    fn is_idle(&self) -> Result<bool>;

    fn synchronize(&self) -> Result<()>;

    /// The failures not yet handed over, which include those of every launch that has been waited
    /// for. No launch has a ticket above what `latest` returns.
    fn take_failures(&self, latest: &dyn Fn() -> u64) -> Result<Vec<Failure>>;
}
