//! The fourth layer: what kernels call. Where a GPU has an instruction, a [`marker`] asks for it.

pub(crate) mod access;
mod arithmetic;
pub(crate) mod atomic;
mod barrier;
pub mod block;
pub(crate) mod closure;
pub(crate) mod cursor;
pub(crate) mod element;
pub mod entry;
pub mod fast;
pub(crate) mod foreign;
mod indexing;
pub(crate) mod layout;
pub(crate) mod marker;
pub(crate) mod philox;
mod position;
pub(crate) mod print;
pub(crate) mod ptx;
pub(crate) mod registration;
pub(crate) mod shared;
mod slice_mut;
pub(crate) mod unrolled;
pub(crate) mod vector;
pub(crate) mod view;
pub mod warp;
pub(crate) mod writable;
pub(crate) mod written;

pub use atomic::{AtomicRef, AtomicValue, fence, scoped_fence};
pub use barrier::{sync_grid, sync_threads_and, sync_threads_count, sync_threads_or};
pub use position::{block_dim, block_idx, global_dim, global_idx, grid_dim, lane_id, thread_idx};
pub use shared::sync_threads;
pub use slice_mut::{SliceMut, SliceMutIter};
