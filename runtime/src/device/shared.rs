//! What the threads of a block share.

use super::layout;
use super::marker::{intrinsic, on_device};
use super::writable::{Writable, Zeroable};
use crate::SliceMut;
use crate::backend::cpu;
use crate::backend::cpu::check::Origin;
use crate::base::type_ref::{TypeRef, type_ref_of};
use std::alloc::Layout;
use std::arch::asm;

/// Waits until every live thread of the block has reached this same call, and makes their writes
/// visible to each other: CUDA's `__syncthreads`. A thread that has returned is not live.
/// [`shared!`](crate::shared) has an example.
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn sync_threads() {
    if on_device() {
        return intrinsic!("barrier"());
    }
    cpu::barrier();
}

/// Memory that the threads of a block share, as a [`SliceMut`] that starts zeroed.
///
/// `shared![T; N]` is one allocation for each place where it is written, block and instantiation.
/// `shared![T]` has as many elements as fit in the launch's shared bytes; a kernel can have one,
/// which [`SliceMut::split_as`] can cut into arrays of several types.
/// Either starts at a multiple of 16 bytes.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn reverse(values: SliceMut<u32>) {
///     let staged = shared![u32; 4];
///     let i = thread_idx().x;
///     staged[i] = values[i];
///     sync_threads();
///     values[i] = staged[3 - i];
/// }
///
/// let mut values = Buffer::from_slice(&[1, 2, 3, 4])?;
/// launch!(reverse<<<1, 4>>>(&mut values))?;
/// assert_eq!(values.to_vec()?, [4, 3, 2, 1]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[macro_export]
macro_rules! shared {
    ($element:ty; $len:expr) => {
        $crate::__private::shared::<$element>($crate::__prove!(zeroable $element), const { $len }, || ())
    };
    ($element:ty) => {
        $crate::__private::dynamic_shared::<$element>($crate::__prove!(zeroable $element), || ())
    };
}

/// [`shared!`](crate::shared) without the zeroing, which costs a GPU a loop and a barrier.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn broadcast(values: SliceMut<u32>) {
///     // SAFETY: it is written before the barrier and read after it.
///     let staged = unsafe { shared_uninit![u32; 4] };
///     staged[thread_idx().x] = values[thread_idx().x];
///     sync_threads();
///     values[thread_idx().x] = staged[2];
/// }
///
/// let mut values = Buffer::from_slice(&[1, 2, 3, 4])?;
/// launch!(broadcast<<<1, 4>>>(&mut values))?;
/// assert_eq!(values.to_vec()?, [3; 4]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Safety
///
/// No thread reads a part that its block has not written. The checked CPU reports one that does.
#[macro_export]
macro_rules! shared_uninit {
    ($element:ty; $len:expr) => {
        $crate::__private::shared_uninit::<$element>($crate::__prove!(proof $element), const { $len }, || ())
    };
    ($element:ty) => {
        $crate::__private::dynamic_shared_uninit::<$element>($crate::__prove!(proof $element), || ())
    };
}

/// The address of the array of `T`s that a place has on a GPU.
macro_rules! array {
    ($dynamic:literal, $site:expr $(, $bytes:expr)?) => {{
        layout::element::<T>();
        let [low, high] = $site.bits();
        let start: *mut u8;
        // SAFETY: it is a comment, and only the compiler gets to it.
        unsafe {
            asm!(
                concat!("/*chevrons shared {} {}", $dynamic, " {} {} {}", $(super::marker::second!($bytes, " {}"),)? "*/"),
                const align_of::<T>(), const ZEROED,
                lateout(reg) start, in(reg) low, in(reg) high, $(in(reg) $bytes,)?
                options(nomem, nostack, preserves_flags)
            );
        }
        start
    }};
}

/// Each closure has a type of its own for each instantiation of the function around it.
#[inline(always)]
#[track_caller]
pub fn shared<'a, T>(_: Zeroable<T>, len: usize, site: impl Fn()) -> SliceMut<'a, T> {
    // SAFETY: zero is valid.
    unsafe { fixed::<T, 1>(len, type_ref_of(&site)) }
}

/// The memory that the launch sized.
#[inline(always)]
#[track_caller]
pub fn dynamic_shared<'a, T>(_: Zeroable<T>, site: impl Fn()) -> SliceMut<'a, T> {
    // SAFETY: zero is valid.
    unsafe { dynamic::<T, 1>(type_ref_of(&site)) }
}

/// # Safety
///
/// No thread reads a part that its block has not written.
#[inline(always)]
#[track_caller]
pub unsafe fn shared_uninit<'a, T>(_: Writable<T>, len: usize, site: impl Fn()) -> SliceMut<'a, T> {
    // SAFETY: only what has been written is read.
    unsafe { fixed::<T, 0>(len, type_ref_of(&site)) }
}

/// # Safety
///
/// No thread reads a part that its block has not written.
#[inline(always)]
#[track_caller]
pub unsafe fn dynamic_shared_uninit<'a, T>(_: Writable<T>, site: impl Fn()) -> SliceMut<'a, T> {
    // SAFETY: only what has been written is read.
    unsafe { dynamic::<T, 0>(type_ref_of(&site)) }
}

/// # Safety
///
/// Threads may race on a `T`, and whatever is read is a valid one.
#[inline(always)]
#[track_caller]
unsafe fn fixed<'a, T, const ZEROED: u8>(len: usize, site: TypeRef) -> SliceMut<'a, T> {
    if on_device() {
        let start = array!("", site, len.saturating_mul(size_of::<T>()));
        // SAFETY: as below.
        return unsafe { SliceMut::from_raw(start.cast(), len) };
    }
    let layout = Layout::array::<T>(len).expect("the size of shared memory was checked");
    let start = cpu::shared(site.id, layout, ZEROED != 0, Origin::of::<T>());
    // SAFETY: only views reach it, and no kernel can keep one beyond its block.
    unsafe { SliceMut::from_raw(start.cast(), len) }
}

/// # Safety
///
/// Threads may race on a `T`, and whatever is read is a valid one.
#[inline(always)]
#[track_caller]
unsafe fn dynamic<'a, T, const ZEROED: u8>(site: TypeRef) -> SliceMut<'a, T> {
    const {
        assert!(
            align_of::<T>() <= 128,
            "shared memory that the launch sizes is aligned to 128 bytes"
        );
    };
    let (start, bytes) = match on_device() {
        true => (
            array!(" dynamic", site),
            intrinsic!(pure "dynamic_shared_bytes"() -> usize),
        ),
        false => cpu::dynamic_shared(ZEROED != 0, Origin::of::<T>()),
    };
    // SAFETY: as above; a kernel with two of these, perhaps of different types, is refused.
    unsafe { SliceMut::from_raw(start.cast(), bytes / size_of::<T>().max(1)) }
}
