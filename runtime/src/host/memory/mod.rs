//! Buffers, their parts, and the copies between them.

mod allocation;
mod argument;
mod borrowed;
mod buffer;
mod copy;
mod items;
#[cfg(feature = "ndarray")]
mod ndarray;
mod pinned;
mod placeholder;
#[cfg(feature = "bytemuck")]
mod pod;
mod shaped;
mod sharing;
mod tensor_map;
mod transfer;
mod uninit;
mod vectors;
mod view;
mod work;

pub(crate) use allocation::Allocation;
pub use argument::{RawSlice, ReadArg, Use, WriteArg};
pub use buffer::Buffer;
pub use items::{ChunksMut, Each, EachMut};
pub use pinned::{PinnedBuffer, PinnedMut, PinnedRef};
#[cfg(feature = "bytemuck")]
pub use pod::PodBuffer;
pub use shaped::{BufferView, BufferViewMut};
pub use sharing::Named;
pub(crate) use sharing::{Shared, settle};
pub use tensor_map::{BufferMap, BufferMapMut};
pub(crate) use view::Flaw;
pub use view::{BufferSlice, BufferSliceMut};
pub(crate) use work::{launch_settled, transfer_settled};
