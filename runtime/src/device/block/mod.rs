//! What the threads of a block do together.
//!
//! A call spans the block's live threads, in their order with `x` varying fastest, and all of them
//! must reach it. It has barriers in it, and brings the few words of shared memory that it needs.
//! A function that is passed to one need only be associative, and must not wait for other threads.
//! Floats round alike on every device.
//!
//! ```
//! use chevrons::prelude::*;
//!
//! #[kernel]
//! fn shares(x: &[u32], out: SliceMut<(u32, u32)>) {
//!     let (own, add) = (x[thread_idx().x], |a, b| a + b);
//!     out[thread_idx().x] = (block::exclusive_scan(own, 0, add), block::reduce(own, add));
//! }
//!
//! let (x, mut out) = (Buffer::from_slice(&[5, 1, 3])?, Buffer::zeroed(3)?);
//! launch!(shares<<<1, 3>>>(&x, &mut out))?;
//! assert_eq!(out.to_vec()?, [(0, 9), (5, 9), (6, 9)]);
//! # Ok::<(), chevrons::Error>(())
//! ```

mod sort;

pub use sort::{merge_by, merge_split_by, sort, sort_by, sort_by_key};

use super::shared::{shared, shared_uninit};
use super::warp::{self, scans};
use super::writable::{Writable, WritableElement};
use crate::{Element, WARP_SIZE, block_dim, lane_id, sync_threads, thread_idx};

const WARPS: usize = 32;

/// Which warps' totals to combine.
#[derive(Clone, Copy, PartialEq)]
enum Warps {
    Earlier,
    All,
}

/// Combines the values of some warps' last live lanes, if there are any.
#[inline(always)]
#[track_caller]
fn across<T: Element>(value: T, which: Warps, combine: impl Fn(T, T) -> T) -> Option<T> {
    across_as(value, |total| total, which, combine)
}

/// The same, where a warp's total is worked out only by those who need it.
#[inline(always)]
#[track_caller]
fn across_as<T: Element, U>(
    value: T,
    total: impl Fn(T) -> U,
    which: Warps,
    combine: impl Fn(U, U) -> U,
) -> Option<U> {
    let (thread, size) = (thread_idx(), block_dim());
    let own = ((thread.z * size.y + thread.y) * size.x + thread.x) / WARP_SIZE % WARPS;
    let is_set = shared(Writable::<bool>::zeroable(), WARPS, || ());
    // SAFETY: a total is read only where it is set.
    let totals =
        unsafe { shared_uninit(<Writable<T> as WritableElement<T>>::proof(), WARPS, || ()) };
    // Another lane may have been the last in an earlier call.
    warp::sync();
    let is_last = scans::present(u32::MAX) >> lane_id() == 1;
    if is_last {
        totals.store(own, value);
        is_set.store(own, true);
    }
    sync_threads();
    let mut result = None;
    for warp in 0..(size.x * size.y * size.z).div_ceil(WARP_SIZE).min(WARPS) {
        if (which == Warps::All || warp < own) && is_set.load(warp) {
            result = Some(after(result, total(totals.load(warp)), &combine));
        }
    }
    sync_threads();
    if is_last {
        is_set.store(own, false);
    }
    result
}

/// The value of the live thread before the caller, if there is one.
#[inline(always)]
#[track_caller]
fn previous<T: Element>(value: T) -> Option<T> {
    scans::previous(u32::MAX, value).or(across(value, Warps::Earlier, |_, later| later))
}

#[inline(always)]
fn after<T>(earlier: Option<T>, value: T, combine: impl Fn(T, T) -> T) -> T {
    match earlier {
        Some(earlier) => combine(earlier, value),
        None => value,
    }
}

/// Combines the values of all threads. Every thread gets the result.
#[inline(always)]
#[track_caller]
pub fn reduce<T: Element>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let in_warp = warp::inclusive_scan(value, &combine);
    across(in_warp, Warps::All, combine).unwrap_or(in_warp)
}

/// Combines the values of the threads up to the caller.
#[inline(always)]
#[track_caller]
pub fn inclusive_scan<T: Element>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let in_warp = warp::inclusive_scan(value, &combine);
    after(across(in_warp, Warps::Earlier, &combine), in_warp, &combine)
}

/// Combines `init` and the values of the threads before the caller.
#[inline(always)]
#[track_caller]
pub fn exclusive_scan<T: Element>(value: T, init: T, combine: impl Fn(T, T) -> T) -> T {
    let earlier_lanes = scans::earlier_total(u32::MAX, value, &combine);
    let parts = (
        earlier_lanes.unwrap_or(value),
        value,
        earlier_lanes.is_some(),
    );
    let total = |(earlier, last, has_earlier)| {
        if has_earlier {
            combine(earlier, last)
        } else {
            last
        }
    };
    let earlier_warps = across_as(parts, total, Warps::Earlier, &combine);
    let start = earlier_warps.map_or(init, |total| combine(init, total));
    earlier_lanes.map_or(start, |total| combine(start, total))
}
