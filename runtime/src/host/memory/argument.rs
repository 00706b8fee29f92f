//! What a launch accepts for a kernel's `&[T]` and `SliceMut<T>` parameters.

use super::allocation::Allocation;
use super::view::Flaw;
use crate::host::interop::Lent;
use crate::host::order::{Flow, History};
use crate::{Buffer, BufferSlice, BufferSliceMut, PinnedBuffer, Result, Storable};
use std::rc::Rc;
use std::sync::Arc;

/// Elements in a device's memory. The address is aligned and not null, even if there are none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawSlice {
    /// A host address on the CPU device.
    pub address: u64,
    /// The number of elements.
    pub len: u64,
}

/// One launch's use of a buffer.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub(crate) allocation: &'a Allocation,
    pub(crate) flaw: Option<&'a Flaw>,
    pub(crate) writes: bool,
    /// Otherwise it is a graph's.
    pub(crate) is_borrow: bool,
    /// Whether it holds the lock of a shared allocation, once it has been [settled](super::settle).
    pub(crate) is_shared: bool,
    /// Whether it is in another library's capture, as all its buffer's later uses must be.
    pub(crate) is_captured: bool,
    pub(crate) lent: Option<Lent<'a>>,
}

impl<'a> Use<'a> {
    #[inline]
    pub(crate) fn new(allocation: &'a Allocation, writes: bool) -> Use<'a> {
        Use {
            allocation,
            flaw: None,
            writes,
            is_borrow: true,
            is_shared: false,
            is_captured: false,
            lent: None,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.flaw.map_or(Ok(()), |flaw| Err(flaw.error()))
    }

    pub(crate) fn is_placeholder(&self) -> bool {
        matches!(self.flaw, Some(Flaw::Placeholder))
    }

    /// The history that orders it.
    pub(crate) fn history(&self) -> &'a History {
        match self.is_shared {
            true => &self.allocation.whole().history,
            false => &self.allocation.history,
        }
    }

    #[inline]
    pub(crate) fn flow(&self) -> Flow {
        self.allocation.lineage.flow(self.writes)
    }
}

/// A launch argument for a `&[T]` or `*const T` parameter: `&buffer` or `buffer.slice(a..b)`.
///
/// ```
/// use chevrons::{Buffer, ReadArg};
///
/// fn launch_on(input: impl ReadArg<f32>) { /* pass `input` to `launch!` */ }
///
/// let buffer = Buffer::from_slice(&[1.0, 2.0])?;
/// launch_on(&buffer);
/// launch_on(buffer.slice(1..));
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Safety
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot read `{Self}` as a slice of `{T}`",
    label = "expected `&Buffer<{T}>` or `buffer.slice(a..b)`",
    note = "pass a buffer by reference, as `&buffer`",
    note = "kernels cannot reach host memory: copy a slice, array or `Vec` to the device with `Buffer::from_slice(&values)?`"
)]
pub unsafe trait ReadArg<T> {
    #[doc(hidden)]
    fn view(&self) -> (RawSlice, Use<'_>);
}

/// A launch argument for a `SliceMut<T>` or `*mut T` parameter: `&mut buffer` or
/// `buffer.slice_mut(a..b)`.
///
/// ```
/// use chevrons::{Buffer, WriteArg};
///
/// fn launch_into(output: impl WriteArg<f32>) { /* pass `output` to `launch!` */ }
///
/// let mut buffer = Buffer::zeroed(8)?;
/// launch_into(&mut buffer);
/// launch_into(buffer.slice_mut(..4));
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Safety
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot write to `{Self}` as a slice of `{T}`",
    label = "expected `&mut Buffer<{T}>` or `buffer.slice_mut(a..b)`",
    note = "the kernel writes to this argument, so borrow the buffer mutably, as `&mut buffer`",
    note = "kernels cannot reach host memory: copy a slice, array or `Vec` to the device with `Buffer::from_slice(&values)?`, and back with `to_vec()`"
)]
pub unsafe trait WriteArg<T> {
    #[doc(hidden)]
    fn view(&mut self) -> (RawSlice, Use<'_>);
}

impl<T> Buffer<T> {
    #[inline]
    pub(crate) fn raw(&self, writes: bool) -> (RawSlice, Use<'_>) {
        let allocation = &*self.allocation;
        let (address, len) = (allocation.address, self.len() as u64);
        (RawSlice { address, len }, Use::new(allocation, writes))
    }
}

impl<T> BufferSliceMut<'_, T> {
    #[inline]
    pub(crate) fn raw(&self, writes: bool) -> (RawSlice, Use<'_>) {
        self.0.raw(writes)
    }
}

/// The references to references stand in for the coercions of an ordinary call.
macro_rules! arguments {
    ($trait:ident<T: $bound:path>, $receiver:ty, $writes:literal, $($base:ident: [$($argument:ty),*]),*) => {$($(
        // SAFETY: the view is of memory that `self` borrows, and exclusively if it is written.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: $bound> $trait<T> for $argument {
            #[inline]
            fn view(self: $receiver) -> (RawSlice, Use<'_>) {
                $base::<T>::raw(self, $writes)
            }
        }
    )*)*};
}

arguments!(
    ReadArg<T: Sized>, &Self, false,
    PinnedBuffer: [&PinnedBuffer<T>, &&PinnedBuffer<T>, &mut PinnedBuffer<T>, &&mut PinnedBuffer<T>],
    Buffer: [
        &Buffer<T>, &&Buffer<T>, &mut Buffer<T>, &&mut Buffer<T>,
        &Box<Buffer<T>>, &Rc<Buffer<T>>, &Arc<Buffer<T>>
    ],
    BufferSlice: [BufferSlice<'_, T>, &BufferSlice<'_, T>],
    BufferSliceMut: [BufferSliceMut<'_, T>, &BufferSliceMut<'_, T>]
);
arguments!(
    WriteArg<T: Storable>, &mut Self, true,
    PinnedBuffer: [&mut PinnedBuffer<T>, &mut &mut PinnedBuffer<T>],
    Buffer: [&mut Buffer<T>, &mut &mut Buffer<T>, &mut Box<Buffer<T>>],
    BufferSliceMut: [BufferSliceMut<'_, T>, &mut BufferSliceMut<'_, T>]
);
