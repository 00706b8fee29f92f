//! The third layer: what a kind of device must provide, and the two kinds that there are.
//!
//! A backend is given a kernel's description and its code, and runs what it is told to. Compiling,
//! checking launches, ordering the uses of buffers and deciding who hears of a panic are the same on
//! every device, and belong to the host layer.

pub(crate) mod cpu;
pub(crate) mod cuda;
mod failure;
mod function;
mod image;
pub(crate) mod limits;
#[cfg(test)]
pub(crate) mod mock;
mod print;
mod resources;
mod sampler;
mod stream;
mod tensor_map;

pub(crate) use failure::{Cause, Failure, Whereabouts};
pub(crate) use function::{Description, Function, Launch, Native, RawModule, Shape};
pub use image::ChannelKind;
pub(crate) use image::{Direction, Format, ImageObjects, RawImage};
pub use resources::Properties;
pub(crate) use resources::Resources;
pub use sampler::{AddressMode, Sampler};
pub(crate) use stream::{
    Marker, Place, RawEvent, RawGraph, RawStream, Submit, Transfer, doublings,
};
pub use tensor_map::Descriptor;
pub(crate) use tensor_map::TensorLayout;

use crate::Result;
use crate::compile::nvrtc::{Output, Platform};
use std::any::Any;
use std::sync::Arc;

/// What differs between devices. The host layer decides by these, and not by a device's kind.
pub(crate) struct Capabilities {
    /// Static and dynamic shared memory together, for one block.
    pub shared_bytes: usize,
    /// The most bytes of a kernel's parameters, with the hidden one.
    pub parameter_bytes: usize,
    /// The alignment of every allocation.
    pub alignment: usize,
    /// What kernels are compiled for, if it runs compiled code.
    pub platform: Option<Platform>,
    /// If it runs the bodies that rustc compiled, which of each variable's values they see. Its
    /// memory is then the host's, and a call does its work before it returns.
    pub native: Option<usize>,
    /// Whether its read-modify-writes of the host's memory are atomic for the whole system.
    pub has_host_atomics: bool,
}

pub(crate) trait Backend: Resources + Any + Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// There is `code` if the device has a [platform](Capabilities::platform).
    fn load(&'static self, code: Option<&Output>) -> Result<Box<dyn RawModule>>;

    /// Loads PTX or a cubin from a user's file, unless the code is not for this device.
    ///
    /// # Safety
    ///
    /// Unless it is PTX, `image` is a cubin whose offsets all lie within it.
    unsafe fn load_image(&'static self, _image: &[u8]) -> Result<Option<Box<dyn RawModule>>> {
        Ok(None)
    }

    /// Allocates unified memory for good, if the host can use such memory while kernels run.
    fn allocate_managed(&self, _bytes: usize) -> Result<Option<u64>> {
        Ok(None)
    }

    fn new_image(&'static self, format: Format) -> Result<Arc<dyn RawImage>>;

    /// Describes an array to the unit that makes bulk copies, if the device has one to be told.
    fn tensor_map(&self, _layout: &TensorLayout) -> Result<Descriptor> {
        Ok(Descriptor::default())
    }

    fn new_stream(&'static self) -> Result<Box<dyn RawStream>>;

    /// Gives the thread the device's context, or one that an earlier call gave, and gives the one that it had.
    fn swap_context(&self, _context: Option<usize>) -> Result<usize> {
        Ok(0)
    }

    /// Whether any of its streams may have gained [failures](RawStream::take_failures) since the
    /// last call. It must not wait.
    fn has_new_failures(&self) -> bool {
        false
    }

    /// Whether [another library's graph](RawStream::join_capture) has a kernel that can panic. It must not wait.
    fn has_replays(&self) -> bool {
        false
    }

    /// The failures in the replays of such graphs since the last call. It must not wait.
    fn take_replayed_failures(&self) -> Vec<Failure> {
        Vec::new()
    }

    fn synchronize(&self) -> Result<()>;
}

impl dyn Backend {
    /// Whether the two understand each other's markers and addresses.
    pub fn is_like(&self, other: &dyn Backend) -> bool {
        (self as &dyn Any).type_id() == (other as &dyn Any).type_id()
    }

    pub fn downcast<B: Backend>(&self) -> Option<&B> {
        (self as &dyn Any).downcast_ref()
    }
}
