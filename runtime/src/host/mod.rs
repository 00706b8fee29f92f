//! The objects that a host program holds: devices, streams and buffers.

mod allocation;
mod argument;
mod buffer;
mod choice;
mod device;
mod stream;
mod view;

pub use argument::{RawSlice, ReadArg, Use, WriteArg};
pub use buffer::Buffer;
pub use device::Device;
pub use stream::Stream;
pub use view::{BufferSlice, BufferSliceMut};
