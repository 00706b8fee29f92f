//! Variables that kernels write.

use super::Storage;
use crate::device::layout;
use crate::device::marker::{self, on_device};
use crate::{AtomicRef, AtomicValue, Element, Result, SliceMut};
use std::ops::Deref;

/// A `#[device] static` that kernels read and write: CUDA's `__device__` variable.
///
/// Each device has one value, which all kernels see. Launches and the host's reads and writes
/// take effect on it in program order, whatever streams and threads they are on. The methods for
/// kernels panic anywhere else.
///
/// A launch copies and allocates nothing for its variables, and takes one lock for each.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[device]
/// static ROUND: Global<u32> = Global::new(10);
/// #[device]
/// static SEEN: Global<[u32; 3]> = Global::new([0; 3]);
///
/// #[kernel]
/// fn note() {
///     SEEN.as_slice()[thread_idx().x] += ROUND.get();
/// }
///
/// launch!(note<<<1, 3>>>())?;
/// ROUND.write(1)?;
/// launch!(note<<<1, 2>>>())?;
/// assert_eq!(SEEN.read()?, [11, 11, 10]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[repr(transparent)]
pub struct Global<T>(pub(super) Addressed<T>);

/// A [`Global`] in unified memory, which the host can also borrow in place: CUDA's `__managed__`.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[device]
/// static CELLS: Managed<[u32; 1024]> = Managed::new([0; 1024]);
///
/// #[kernel]
/// fn double() {
///     CELLS.as_slice()[thread_idx().x] *= 2;
/// }
///
/// CELLS.with(|cells| cells[7] = 21)?;
/// launch!(double<<<1, 1024>>>())?;
/// assert_eq!(CELLS.with(|cells| cells[7])?, 42);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[repr(transparent)]
pub struct Managed<T>(pub(super) Addressed<T>);

impl<T: Element> Managed<T> {
    /// Waits for the launches that use the variable on the
    /// [current device](crate::Device::current), and lends its value there to `borrow`.
    ///
    /// Only the pages that `borrow` touches move to the host. Until it returns, other threads
    /// that use the variable wait, and a use by this thread is an error. Where the host cannot
    /// touch unified memory while any kernel runs, as on Windows, `borrow` gets a copy, which is
    /// then written back.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), in which case `borrow` is not called.
    #[track_caller]
    pub fn with<R>(&self, borrow: impl FnOnce(&mut T) -> R) -> Result<R> {
        // SAFETY: `T` is this variable's type.
        unsafe { self.0.instance()?.lend(borrow) }
    }
}

/// The contents of a static that kernels write.
#[repr(C)]
pub(super) struct Addressed<T> {
    /// Zero on the host. A GPU has only this word of the static, and there it is the value's address.
    address: usize,
    storage: Storage<T>,
}

impl<T> Addressed<T> {
    pub(super) const fn new(initial: T) -> Self {
        let storage = Storage::new(initial);
        Addressed {
            address: 0,
            storage,
        }
    }

    /// Where the running kernel has the value.
    #[inline]
    #[track_caller]
    fn address<const WRITTEN: u8>(&self) -> *mut T {
        if !on_device() {
            return self.storage.in_kernel();
        }
        layout::variable::<T, _>(self);
        // SAFETY: the word is the size of a pointer.
        let address = unsafe { (&raw const self.address).cast::<*mut T>().read() };
        let is_static = marker::variable::<WRITTEN, _>(self) || !address.is_null();
        assert!(is_static, "the kernel does not know this variable");
        address
    }
}

impl<T> Deref for Addressed<T> {
    type Target = Storage<T>;

    fn deref(&self) -> &Storage<T> {
        &self.storage
    }
}

macro_rules! kernel_methods {
    ($($name:ident)*) => {$(
        impl<T: Element> $name<T> {

            #[inline]
            #[track_caller]
            fn view<const WRITTEN: u8>(&self) -> SliceMut<'_, T> {
                // SAFETY: the launch holds a lock that keeps the host out, so only views reach it.
                unsafe { SliceMut::from_raw(self.0.address::<WRITTEN>(), 1) }
            }

            /// In a kernel, a copy of the value.
            #[inline]
            #[track_caller]
            pub fn get(&self) -> T {
                self.view::<0>().load(0)
            }

            /// In a kernel, changes the value.
            #[inline]
            #[track_caller]
            pub fn set(&self, value: T) {
                self.view::<1>().store(0, value);
            }

            /// In a kernel, the value for atomic operations.
            #[inline]
            #[track_caller]
            pub fn atomic(&self) -> AtomicRef<'_, T>
            where
                T: AtomicValue,
            {
                self.view::<1>().atomic(0)
            }
        }

        impl<T: Element, const N: usize> $name<[T; N]> {
            /// In a kernel, the array's elements.
            #[inline]
            #[track_caller]
            pub fn as_slice(&self) -> SliceMut<'_, T> {
                // SAFETY: as in `view`.
                unsafe { SliceMut::from_raw(self.0.address::<1>().cast(), N) }
            }
        }
    )*};
}
kernel_methods!(Global Managed);
