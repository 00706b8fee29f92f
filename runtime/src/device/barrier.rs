//! Barriers that also combine a predicate, and the barrier of the whole grid.

use super::marker::{intrinsic, on_device};
use crate::backend::cpu;

/// [`sync_threads`](crate::sync_threads), and the number of live threads in the block whose
/// `predicate` holds: CUDA's `__syncthreads_count`.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn survey(out: SliceMut<(usize, bool, bool)>) {
///     let odd = thread_idx().x % 2 == 1;
///     out[thread_idx().x] = (sync_threads_count(odd), sync_threads_and(odd), sync_threads_or(odd));
/// }
///
/// let mut out = Buffer::zeroed(5)?;
/// launch!(survey<<<1, 5>>>(&mut out))?;
/// assert_eq!(out.to_vec()?, [(2, false, true); 5]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn sync_threads_count(predicate: bool) -> usize {
    if on_device() {
        return intrinsic!("barrier_count"(u32::from(predicate)) -> u32) as usize;
    }
    cpu::counting_barrier(predicate) as usize
}

/// A barrier that says whether `predicate` holds in every live thread of the block.
/// [`sync_threads_count`] has an example.
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn sync_threads_and(predicate: bool) -> bool {
    !sync_threads_or(!predicate)
}

/// A barrier that says whether `predicate` holds in any live thread of the block.
/// [`sync_threads_count`] has an example.
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn sync_threads_or(predicate: bool) -> bool {
    if on_device() {
        return intrinsic!("barrier_any"(u32::from(predicate)) -> u32) != 0;
    }
    cpu::counting_barrier(predicate) > 0
}

/// Waits until every live thread of the grid has called this, and makes their writes visible to
/// each other: `grid.sync()` of CUDA's cooperative groups. The live threads of one block must all
/// reach the same call.
///
/// [`launch!`](crate::launch) starts a kernel that uses it cooperatively, and returns an error if
/// the grid has more blocks than the device can hold at once.
/// [`Kernel::max_resident_blocks`](crate::Kernel::max_resident_blocks) gives that limit. The CPU holds 8,192
/// threads, counting each block as whole warps, and runs such a grid on one core.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn reverse(values: SliceMut<u32>) {
///     let i = global_idx().x;
///     let opposite = values[values.len() - 1 - i];
///     sync_grid();
///     values[i] = opposite;
/// }
///
/// let mut values = Buffer::from_slice(&[1, 2, 3, 4])?;
/// launch!(reverse<<<2, 2>>>(&mut values))?;
/// assert_eq!(values.to_vec()?, [4, 3, 2, 1]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn sync_grid() {
    if on_device() {
        return intrinsic!("grid_barrier"());
    }
    cpu::grid_barrier();
}
