//! Atomics on part of an element.

use super::{AtomicElement, AtomicRef};
use crate::device::access::InView;

/// Atomic access to a number within an element of a [`SliceMut`](crate::SliceMut), as an
/// [`AtomicRef`]: `atomic!(y[r][c])`, `atomic!(y[i].field)`. Only device code can use it.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn tally(counts: SliceMut<(u8, [u32; 2])>) {
///     atomic!(counts[0].1[thread_idx().x % 2]).fetch_add(1, Relaxed);
/// }
///
/// let mut counts = Buffer::zeroed(1)?;
/// launch!(tally<<<1, 5>>>(&mut counts))?;
/// assert_eq!(counts.to_vec()?, [(0, [3, 2])]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[macro_export]
macro_rules! atomic {
    // `#[kernel]` and `#[device]` replace each use before it is expanded.
    ($place:expr $(,)?) => {
        ::core::compile_error!(
            "`atomic!` can only be used in a `#[kernel]` or `#[device]` function"
        )
    };
}

#[diagnostic::on_unimplemented(
    message = "`atomic!` needs part of a `SliceMut`'s element, such as `y[r][c]` or `y[i].field`",
    label = "this is not in a `SliceMut`"
)]
pub trait IsInView {}

#[diagnostic::do_not_recommend]
impl IsInView for InView {}

/// # Safety
///
/// `part` was reached by indexing in this mode. It lies within the element.
#[inline(always)]
pub unsafe fn atomic_in_view<'a, T: AtomicElement>(
    _: impl IsInView,
    part: *const T,
) -> AtomicRef<'a, T> {
    // SAFETY: it is part of an element of a view, and no kernel can keep it beyond its block.
    unsafe { AtomicRef::from_ptr(part.cast_mut()) }
}
