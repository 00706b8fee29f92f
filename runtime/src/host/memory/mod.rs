//! Buffers, their parts, and the copies between them.

mod allocation;
mod argument;
mod buffer;
mod copy;
mod pinned;
mod placeholder;
mod sharing;
mod transfer;
mod vectors;
mod view;
mod work;

pub(crate) use allocation::Allocation;
pub use argument::{RawSlice, ReadArg, Use, WriteArg};
pub use buffer::Buffer;
pub use pinned::{PinnedBuffer, PinnedMut, PinnedRef};
pub(crate) use sharing::{Named, Shared, settle};
pub(crate) use view::Flaw;
pub use view::{BufferSlice, BufferSliceMut};
pub(crate) use work::{launch_settled, transfer_settled};
