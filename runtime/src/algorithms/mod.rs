//! The sixth layer: sorts, scans and reductions, as kernels that use only what this crate exports.
//!
//! Most have two forms. In the *cooperative* one a block takes a tile, as suits a GPU, and the checked
//! device runs that too. In the *serial* one a thread takes a long run, as suits the CPU. Every kernel
//! here is generic, so that it is compiled with the crate that calls it.
//!
//! A buffer's type need not be an `Element`, so these kernels move `MaybeUninit`s, and their only
//! `unsafe` says that one has been written. The user's closures may panic in any thread, or give
//! different answers each time. So a block goes past a barrier only if [`all_alive`], and a launch reads what
//! another was to write only by leave of a [`Relay`](relay::Relay). A key that changes can lead two threads
//! of a sweep to one element. That pass then fails, and what it wrote is replaced or never read.
#![allow(
    clippy::needless_range_loop,
    reason = "`#[unroll]` takes a range, and keeps an array in registers"
)]

mod histogram;
mod map;
mod merge_sort;
mod methods;
mod radix;
mod reduce;
mod relay;
mod scan;
mod select;
mod spread;

pub use radix::SortKey;

use crate::{Device, sync_threads_count};

/// Whether to take the serial form.
fn is_serial(device: Device) -> bool {
    device == Device::cpu()
}

/// A barrier that says whether none of the block's `threads` has panicked.
#[inline(always)]
#[track_caller]
fn all_alive(threads: usize) -> bool {
    sync_threads_count(true) == threads
}

/// `later`, after whatever comes before it.
#[inline(always)]
fn join<T>(earlier: Option<T>, later: T, combine: impl Fn(T, T) -> T) -> T {
    match earlier {
        Some(earlier) => combine(earlier, later),
        None => later,
    }
}

/// Evaluates `$large` for items too large for a block to take, and otherwise `$tiled` with constants
/// for how a warp takes them: in `$rows` rows, of `$width` neighbours for each lane.
macro_rules! by_size {
    ($size:expr, |$width:ident, $rows:ident| $tiled:expr, $large:expr) => {
        by_size!(@ $size, $width $rows $tiled, $large, 4 4 8, 8 2 8, 16 1 8, 64 1 2, 256 1 1)
    };
    (@ $size:expr, $width:ident $rows:ident $tiled:expr, $large:expr, $($most:literal $w:literal $r:literal),*) => {
        $(if const { $size <= $most } {
            const $width: usize = $w;
            const $rows: usize = $r;
            $tiled
        } else)* { $large }
    };
}
use by_size;
