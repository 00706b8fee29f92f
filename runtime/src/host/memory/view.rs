//! Borrowed parts of a buffer.

use super::allocation::Allocation;
use super::argument::{RawSlice, Use};
use crate::backend::RawStream;
use crate::{Buffer, Device, Error, ErrorKind, Result, Storable};
use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// What is wrong with a view, kept for the call that can return an error.
#[derive(Clone, Copy)]
pub(crate) enum Flaw {
    Range {
        start: u128,
        end: u128,
        len: usize,
    },
    /// It is of cudarc's memory, in a context that cannot be used.
    Context,
    /// It has no memory.
    Placeholder,
}

impl Flaw {
    #[cold]
    pub fn error(&self) -> Error {
        let message = match *self {
            Flaw::Range { start, end, len } if start > end && start <= len as u128 => {
                format!("the range {start}..{end} starts after its end")
            }
            Flaw::Range { start, end, len } => {
                format!("the range {start}..{end} is out of bounds for a length of {len}")
            }
            Flaw::Context => "the cudarc slice is not in the primary context of a working GPU: \
                              `Device::from_cudarc(slice.context())` says more"
                .into(),
            Flaw::Placeholder => {
                "a placeholder has no memory, and is only for the launches within `Plan::of`".into()
            }
        };
        Error::new(ErrorKind::InvalidArgument, message)
    }
}

/// A part of a [`Buffer`] to read, from [`Buffer::slice`]. A launch takes it for a `&[T]`.
///
/// ```
/// let buffer = chevrons::Buffer::from_slice(&[1, 2, 3, 4])?;
/// assert_eq!(buffer.slice(1..3).to_vec()?, [2, 3]);
/// assert!(buffer.slice(1..5).to_vec().is_err());
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct BufferSlice<'a, T> {
    allocation: &'a Allocation,
    raw: RawSlice,
    flaw: Option<Flaw>,
    elements: PhantomData<&'a [T]>,
}

/// A part of a [`Buffer`] to write, from [`Buffer::slice_mut`]. A launch takes it for a
/// `SliceMut<T>`.
///
/// ```
/// let mut buffer = chevrons::Buffer::from_slice(&[1, 2, 3, 4])?;
/// buffer.slice_mut(..=1).copy_from_slice(&[0, 0])?;
/// assert_eq!(buffer.to_vec()?, [0, 0, 3, 4]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct BufferSliceMut<'a, T>(pub(super) BufferSlice<'a, T>, PhantomData<&'a mut [T]>);

impl<'a, T> BufferSlice<'a, T> {
    pub(super) fn whole(buffer: &'a Buffer<T>) -> Self {
        BufferSlice {
            allocation: &buffer.allocation,
            raw: buffer.raw(false).0,
            flaw: None,
            elements: PhantomData,
        }
    }

    pub(super) fn flawed(allocation: &'a Allocation, raw: RawSlice, flaw: Flaw) -> Self {
        BufferSlice {
            allocation,
            raw,
            flaw: Some(flaw),
            elements: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn raw(&self, writes: bool) -> (RawSlice, Use<'_>) {
        let mut used = Use::new(self.allocation, writes);
        used.flaw = self.flaw.as_ref();
        (self.raw, used)
    }

    /// # Safety
    ///
    /// The same bytes are `len` aligned `U`s, and any `U` written there leaves valid `T`s.
    pub(crate) unsafe fn retype<U>(self, len: usize) -> BufferSlice<'a, U> {
        let mut raw = self.raw;
        raw.len = len as u64;
        BufferSlice {
            allocation: self.allocation,
            raw,
            flaw: self.flaw,
            elements: PhantomData,
        }
    }

    /// Fails as a launch or a copy that used it would, if its range was out of bounds.
    pub fn check(&self) -> Result<()> {
        self.raw(false).1.check()
    }

    /// The number of elements, which is zero if the range was out of bounds.
    pub fn len(&self) -> usize {
        self.raw.len as usize
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the memory.
    pub fn device(&self) -> Device {
        self.allocation.device
    }

    /// A part of this part, like [`Buffer::slice`].
    pub fn slice(&self, range: impl RangeBounds<usize>) -> BufferSlice<'a, T> {
        let (mut part, len) = (*self, self.len());
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => len as u128,
        };
        if start <= end && end <= len as u128 {
            part.raw.address += start as u64 * size_of::<T>() as u64;
            part.raw.len = (end - start) as u64;
        } else {
            part.raw.len = 0;
            if let None | Some(Flaw::Placeholder) = part.flaw {
                part.flaw = Some(Flaw::Range { start, end, len });
            }
        }
        part
    }
}

impl<T: Storable> BufferSlice<'_, T> {
    /// Copies this part to the host, like [`Buffer::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        // SAFETY: `read_with` makes the copy.
        unsafe { self.download(|allocation, copy| allocation.read_with(copy)) }
    }

    /// # Safety
    ///
    /// `read` succeeds only if it has made the copy that it is given, after the latest write.
    pub(crate) unsafe fn download(
        &self,
        read: impl FnOnce(&Allocation, &dyn Fn(&dyn RawStream) -> Result<()>) -> Result<()>,
    ) -> Result<Vec<T>> {
        self.check()?;
        let bytes = self.len() * size_of::<T>();
        let mut values = Vec::<T>::new();
        values.try_reserve_exact(self.len()).map_err(|_| {
            let message = format!("out of memory on the host for a copy of {bytes} bytes");
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        let (from, to) = (self.raw.address, values.as_mut_ptr().cast());
        // SAFETY: the part is in bounds and borrowed, and the vector has room. A buffer holds
        // valid values, so after the copy the vector does too.
        unsafe {
            read(self.allocation, &|raw| raw.download(from, to, bytes))?;
            values.set_len(self.len());
        }
        Ok(values)
    }
}

impl<'a, T> BufferSliceMut<'a, T> {
    pub(super) fn whole(buffer: &'a mut Buffer<T>) -> Self {
        BufferSliceMut(BufferSlice::whole(buffer), PhantomData)
    }

    /// # Safety
    ///
    /// Nothing else reaches `part` for its lifetime.
    pub(crate) unsafe fn exclusive(part: BufferSlice<'a, T>) -> Self {
        BufferSliceMut(part, PhantomData)
    }

    pub(super) fn narrow(self, range: impl RangeBounds<usize>) -> Self {
        BufferSliceMut(self.0.slice(range), PhantomData)
    }

    /// The number of elements, which is zero if the range was out of bounds.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The device that holds the memory.
    pub fn device(&self) -> Device {
        self.0.device()
    }

    /// A part of this part, like [`Buffer::slice`].
    pub fn slice(&self, range: impl RangeBounds<usize>) -> BufferSlice<'_, T> {
        self.0.slice(range)
    }

    /// A part of this part, like [`Buffer::slice_mut`].
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> BufferSliceMut<'_, T> {
        BufferSliceMut(self.0.slice(range), PhantomData)
    }

    /// Two parts of this part, like [`Buffer::split_at_mut`]. They last as long as it would have,
    /// so a loop can split off one chunk after another. To keep it, split `slice_mut(..)`.
    pub fn split_at_mut(self, mid: usize) -> (Self, Self) {
        let (mut left, mut right) = (self.0.slice(..mid), self.0.slice(mid..));
        right.flaw = left.flaw;
        let end = self.0.slice(self.len()..).raw.address;
        let bounds = [left.raw.address, right.raw.address, end];
        if self.0.flaw.is_none() || !std::ptr::eq(self.0.allocation, Allocation::nowhere()) {
            // SAFETY: the halves take over this view's exclusive borrow.
            [left.allocation, right.allocation] = unsafe { self.0.allocation.split(bounds) };
        }
        (
            BufferSliceMut(left, PhantomData),
            BufferSliceMut(right, PhantomData),
        )
    }
}

impl<T: Storable> BufferSliceMut<'_, T> {
    /// Overwrites this part, like [`Buffer::copy_from_slice`].
    pub fn copy_from_slice(&mut self, values: &[T]) -> Result<()> {
        self.0.check()?;
        let (given, len) = (values.len(), self.len());
        if given != len {
            let message =
                format!("cannot copy a slice of length {given} to a buffer of length {len}");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let (from, to) = (values.as_ptr().cast(), self.0.raw.address);
        // SAFETY: the part is in bounds and borrowed exclusively, and the lengths agree.
        unsafe { self.0.allocation.write(from, to, size_of_val(values)) }
    }
}

impl<'a, T> From<&'a Buffer<T>> for BufferSlice<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        BufferSlice::whole(buffer)
    }
}

impl<T> Clone for BufferSlice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for BufferSlice<'_, T> {}

impl<T> fmt::Debug for BufferSlice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, device) = (type_name::<T>(), self.allocation.device);
        write!(f, "BufferSlice<{name}>({} on {device})", self.len())
    }
}

impl<T> fmt::Debug for BufferSliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, device) = (type_name::<T>(), self.0.allocation.device);
        write!(f, "BufferSliceMut<{name}>({} on {device})", self.len())
    }
}
