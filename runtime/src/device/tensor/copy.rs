//! `cp.async` by hand. A [`ring!`](crate::ring) does the same, and cannot be used wrongly.
//!
//! ```
//! use chevrons::{prelude::*, tensor::*};
//!
//! #[kernel]
//! fn corner(x: View<f32, 2>, out: SliceMut<f32>) {
//!     let mut tile = tile![f32; 8, 8];
//!     // SAFETY: nothing touches the tile until after the wait and the barrier.
//!     unsafe { copy::start::<32, _, _, _>(&mut tile, x.at([1, 1])) };
//!     copy::commit();
//!     copy::wait::<0>();
//!     sync_threads();
//!     out[thread_idx().x] = tile.view().get([0, thread_idx().x % 8]);
//! }
//!
//! if Device::current()?.supports(Feature::AsyncCopy) {
//!     let (x, mut out) = (Buffer::from_slice(&[1.0, 2.0, 3.0, 4.0])?, Buffer::zeroed(32)?);
//!     launch!(corner<<<1, 32>>>(x.view([2, 2])?, &mut out))?;
//!     assert_eq!(out.to_vec()?[..2], [4.0, 0.0]);
//! }
//! # Ok::<(), chevrons::Error>(())
//! ```

use super::number::Scalar;
use super::place::{proxy_fence, width_of};
use super::tile::{Tile, TileMut};
use super::window::Window;
use crate::backend::cpu::check::{self, Unit};
use crate::device::marker::{intrinsic, on_device, unroll};
use crate::device::unrolled::each;
use crate::thread_idx;

/// Starts the calling thread's share of a copy that `THREADS` neighbouring threads make together.
///
/// It is fastest if the window's rows are dense, in global memory, and start at multiples of 16 bytes.
///
/// # Safety
///
/// No thread touches the tile until all of those have made this call, [committed](commit) it and
/// [waited](wait) for it, and a barrier has followed. The checked device reports one that does.
#[inline(always)]
#[track_caller]
pub unsafe fn start<const THREADS: usize, T: Scalar, const R: usize, const C: usize>(
    to: &mut TileMut<'_, T, R, C>,
    from: Window<'_, T>,
) {
    match is_plain::<T, R, C>(from) {
        true => plain::<THREADS, T, R, C>(to.0, from),
        false => ragged::<THREADS, T, R, C>(to.0, from),
    }
}

/// Makes a group of the thread's copies since its last group, even if there are none.
#[inline(always)]
pub fn commit() {
    match on_device() {
        true => intrinsic!("copy_commit"()),
        false => check::commit(Unit::Copy),
    }
}

/// Waits for all but the latest `PENDING` of the thread's groups.
#[inline(always)]
pub fn wait<const PENDING: usize>() {
    wait_for(PENDING);
}

/// `pending` is a constant.
#[inline(always)]
pub(super) fn wait_for(pending: usize) {
    match on_device() {
        true => intrinsic!("copy_wait"(pending as u32)),
        false => check::finish(Unit::Copy, pending),
    }
    proxy_fence();
}

/// Whether a tile's worth of the window can be copied with no test.
#[inline(always)]
pub(super) fn is_plain<T: Scalar, const R: usize, const C: usize>(from: Window<'_, T>) -> bool {
    from.holds([R, C]) & from.is_in_chunks()
}

#[inline(always)]
#[track_caller]
fn rank<const THREADS: usize>() -> u32 {
    const {
        assert!(
            THREADS > 0 && THREADS.is_multiple_of(32),
            "a copy is made by whole warps"
        )
    };
    thread_idx().x as u32 % THREADS as u32
}

/// Copies the first `bytes` of 16, and fills the rest with zeros.
#[inline(always)]
#[track_caller]
fn chunk<T, const R: usize, const C: usize>(
    to: Tile<'_, T, R, C>,
    offset: u32,
    from: *const T,
    bytes: u32,
) {
    if on_device() {
        return intrinsic!("copy_async"(to.place.address(offset), from, bytes));
    }
    let to = to.place.pointer(offset);
    check::in_background(Unit::Copy, to, 16);
    // SAFETY: the chunk is in the tile, which only this host thread reaches, and the bytes are in a matrix.
    unsafe {
        to.write_bytes(0, 16);
        to.copy_from_nonoverlapping(from.cast(), bytes as usize);
    }
}

/// Neighbouring threads take neighbouring chunks of a panel.
#[inline(always)]
#[track_caller]
pub(super) fn plain<const THREADS: usize, T: Scalar, const R: usize, const C: usize>(
    to: Tile<'_, T, R, C>,
    from: Window<'_, T>,
) {
    let (size, width) = (size_of::<T>(), const { width_of(C * size_of::<T>()) });
    let (chunks, rank) = (width as u32 / 16, rank::<THREADS>());
    let (own_row, own_byte, rows) = (rank / chunks, (rank % chunks) << 4, THREADS * 16 / width);
    let mut first = from.in_dense_row(own_row as usize, own_byte as usize / size);
    for pass in each(R.div_ceil(rows)) {
        let row = pass * rows;
        for panel in each(C * size / width) {
            if row + rows <= R || (own_row as usize) < R - row {
                let own = [own_row.wrapping_add(row as u32 % 8), own_byte];
                let offset = to
                    .place
                    .offset(own, [row as u32 / 8 * 8, (panel * width) as u32]);
                chunk(to, offset, first.wrapping_add(panel * width / size), 16);
            }
        }
        first = first.wrapping_add(rows.wrapping_mul(from.strides[0]));
    }
}

/// For a window that reaches past an edge, or is not aligned. A thread has the same chunks as in
/// [`plain`], so each is written even if the threads give different windows.
#[inline(always)]
#[track_caller]
pub(super) fn ragged<const THREADS: usize, T: Scalar, const R: usize, const C: usize>(
    to: Tile<'_, T, R, C>,
    from: Window<'_, T>,
) {
    let (size, width) = (
        size_of::<T>() as u32,
        const { width_of(C * size_of::<T>()) as u32 },
    );
    let (chunks, panels) = (width / 16, const { C * size_of::<T>() } as u32 / width);
    let (rows, bytes) = (
        from.extent(0).min(R) as u32,
        (from.extent(1).min(C) as u32).wrapping_mul(size),
    );
    let (mut index, mut panel) = (rank::<THREADS>(), 0u32);
    while index < chunks.wrapping_mul(R as u32) {
        unroll(1);
        let (row, byte) = (
            index / chunks,
            panel.wrapping_mul(width) | (index % chunks) << 4,
        );
        let (offset, column) = (to.place.offset_of(row, byte), (byte / size) as usize);
        let present = if row < rows {
            bytes.saturating_sub(byte).min(16)
        } else {
            0
        };
        if from.is_in_chunks() {
            let source = if present > 0 {
                from.in_dense_row(row as usize, column)
            } else {
                from.origin()
            };
            chunk(to, offset, source, present);
        } else {
            let start = to.place.pointer(offset).cast::<T>();
            if !on_device() {
                check::in_background(Unit::Copy, start.cast(), 16);
            }
            for part in each(16 / size_of::<T>()) {
                // SAFETY: the chunk is in the tile, which on the CPU only this host thread reaches.
                unsafe { start.add(part).write(from.get(row as usize, column | part)) };
            }
        }
        panel = panel.wrapping_add(1) % panels;
        if panel == 0 {
            index = index.wrapping_add(THREADS as u32);
        }
    }
}
