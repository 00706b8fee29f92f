//! What the 32 threads of a warp do together.
//!
//! Warps are cut from a block with `x` varying fastest, and a thread's place in its warp is its
//! [`lane_id`]. A call spans the warp's *live* lanes: those that exist, and have neither returned
//! nor panicked. All of them must reach that same call, or else the CPU returns an error and a GPU
//! may hang. [`masked`] gives the same calls for some of the lanes.
//!
//! Every function here panics outside a kernel.
//!
//! On a GPU a shuffle is one `shfl.sync` for each 32 bits, and a reduction of integers of up to 32 bits is one
//! `redux.sync` from sm_80 on. Where the compiler cannot prove that the warp is whole, both first find the live
//! lanes with a ballot.
//!
//! ```
//! use chevrons::prelude::*;
//!
//! #[kernel]
//! fn summarise(x: &[i32], out: SliceMut<(i32, u32, i32)>) {
//!     let v = x[thread_idx().x];
//!     out[thread_idx().x] = (warp::shuffle_down(v, 1), warp::ballot(v < 0), warp::sum(v));
//! }
//!
//! let (x, mut out) = (Buffer::from_slice(&[5, -1, 3])?, Buffer::zeroed(3)?);
//! launch!(summarise<<<1, 3>>>(&x, &mut out))?;
//! assert_eq!(out.to_vec()?, [(-1, 0b010, 7), (3, 0b010, 7), (3, 0b010, 7)]);
//! # Ok::<(), chevrons::Error>(())
//! ```

mod exchanges;
mod reductions;
pub(super) mod scans;

use crate::{Element, lane_id};
use num_traits::PrimInt;
use std::ops::{Add, BitAnd, BitOr, BitXor};

/// Which warp of its block the thread is in, if the block has only an `x` axis: `thread_idx().x / 32`.
/// A GPU then keeps what depends on it in the warp's own registers.
#[inline]
#[track_caller]
pub fn index() -> usize {
    super::position::asked(crate::thread_idx().x as u32 / 32) as usize
}

/// [`shuffle_xor`] in a warp that is known to be whole.
#[inline(always)]
#[track_caller]
pub(super) fn whole_shuffle_xor<T: Element>(value: T, bits: usize) -> T {
    exchanges::shuffle_xor(u32::MAX, value, bits)
}

/// Some of a warp's lanes, the calling one among them. [`masked`] has an example.
#[derive(Clone, Copy, Debug)]
pub struct Masked {
    mask: u32,
}

/// The lanes whose bits are set in `mask`, for calls that the others take no part in. Each of
/// them that is live must reach the same call with the same mask.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn sum_the_odd(values: SliceMut<u32>) {
///     let v = values[lane_id()];
///     let odd = warp::ballot(v % 2 == 1);
///     if v % 2 == 1 {
///         values[lane_id()] = warp::masked(odd).sum(v);
///     }
/// }
///
/// let mut values = Buffer::from_slice(&[1, 2, 3, 4])?;
/// launch!(sum_the_odd<<<1, 4>>>(&mut values))?;
/// assert_eq!(values.to_vec()?, [4, 2, 4, 4]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Panics
///
/// If `mask` lacks the calling lane.
#[inline]
#[track_caller]
pub fn masked(mask: u32) -> Masked {
    let lane = lane_id();
    assert!(
        mask >> lane & 1 == 1,
        "the mask {:#010x} lacks the calling lane, {}",
        mask,
        lane
    );
    Masked { mask }
}

/// Declares each call for the whole warp and for a mask. The function of the same name in
/// `$module` has the lanes first: as a `mask`, which may have lanes that are not live, or as those
/// that are `live`.
macro_rules! calls {
    ($(
        $(#[$doc:meta])*
        $lanes:ident $module:ident::$name:ident[$($generics:tt)*]($($argument:ident: $ty:ty),*) $(-> $result:ty)?;
    )*) => {$(
        $(#[$doc])*
        #[inline]
        #[track_caller]
        pub fn $name<$($generics)*>($($argument: $ty),*) $(-> $result)? {
            $module::$name(exchanges::$lanes::<true>(u32::MAX), $($argument),*)
        }

        impl Masked {
            #[doc = concat!("[`", stringify!($name), "()`] among these lanes.")]
            #[inline]
            #[track_caller]
            pub fn $name<$($generics)*>(self, $($argument: $ty),*) $(-> $result)? {
                $module::$name(exchanges::$lanes::<false>(self.mask), $($argument),*)
            }
        }
    )*};
}

calls! {
    /// The `value` of lane `lane`, or the caller's own if that lane takes no part or is 32 or more.
    live exchanges::shuffle[T: Element](value: T, lane: usize) -> T;
    /// The `value` of the lane `delta` below, or the caller's own if no such lane takes part.
    live exchanges::shuffle_up[T: Element](value: T, delta: usize) -> T;
    /// The `value` of the lane `delta` above, or the caller's own if no such lane takes part.
    live exchanges::shuffle_down[T: Element](value: T, delta: usize) -> T;
    /// The `value` of lane `lane_id() ^ bits`, or the caller's own if no such lane takes part.
    live exchanges::shuffle_xor[T: Element](value: T, bits: usize) -> T;

    /// The mask of the lanes whose `predicate` holds. `ballot(true)` is that of the live lanes.
    mask exchanges::ballot[](predicate: bool) -> u32;
    /// Whether `predicate` holds in every lane.
    mask exchanges::all[](predicate: bool) -> bool;
    /// Whether `predicate` holds in any lane.
    mask exchanges::any[](predicate: bool) -> bool;
    /// Makes the lanes' writes visible to each other: CUDA's `__syncwarp`. No other call does.
    mask exchanges::sync[]();
    /// The mask of the lanes whose `value` equals the caller's.
    mask exchanges::match_any[T: Element + PrimInt](value: T) -> u32;
    /// Whether every lane has the same `value`.
    mask exchanges::match_all[T: Element + PrimInt](value: T) -> bool;

    /// The sum of the lanes' values, in the order of [`reduce`]. Primitive integers wrap.
    live reductions::sum[T: Element + Add<Output = T>](value: T) -> T;
    /// The least of the lanes' values. A number wins over a NaN.
    live reductions::min[T: Element + PartialOrd](value: T) -> T;
    /// The greatest of the lanes' values. A number wins over a NaN.
    live reductions::max[T: Element + PartialOrd](value: T) -> T;
    /// The `&` of the lanes' values.
    live reductions::reduce_and[T: Element + BitAnd<Output = T>](value: T) -> T;
    /// The `|` of the lanes' values.
    live reductions::reduce_or[T: Element + BitOr<Output = T>](value: T) -> T;
    /// The `^` of the lanes' values.
    live reductions::reduce_xor[T: Element + BitXor<Output = T>](value: T) -> T;
    /// Combines the lanes' values with an associative and commutative function, which makes no
    /// warp call itself. Every lane gets the result.
    ///
    /// The order is the same on every device: each lane `i` with lane `i + 16`, those results
    /// likewise at a distance of 8, then 4, 2 and 1. Absent lanes are left out.
    live reductions::reduce[T: Element](value: T, combine: impl Fn(T, T) -> T) -> T;

    /// Combines the values of the lanes up to the caller's, in their order, with an associative
    /// function that makes no warp call itself. Floats round alike on every device.
    live scans::inclusive_scan[T: Element](value: T, combine: impl Fn(T, T) -> T) -> T;
    /// Likewise `init` and the values of the lanes before the caller's.
    live scans::exclusive_scan[T: Element](value: T, init: T, combine: impl Fn(T, T) -> T) -> T;
}
