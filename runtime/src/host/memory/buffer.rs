//! Typed device memory.

use super::allocation::{Allocation, Memory};
use super::transfer;
use super::view::{BufferSlice, BufferSliceMut};
use crate::host::graph::capture;
use crate::{Device, Element, Error, ErrorKind, Result, Storable};
use std::alloc::Layout;
use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

/// An array in a device's memory.
///
/// A launch takes `&buffer` for a `&[T]` parameter and `&mut buffer` for a `SliceMut<T>`. Uses
/// take effect in program order, whatever streams and threads they are on, and a buffer may be
/// dropped while work on it is still queued.
///
/// ```
/// use chevrons::Buffer;
///
/// let mut buffer = Buffer::from_slice(&[1, 2, 3, 4])?;
/// buffer.slice_mut(2..).copy_from_slice(&[30, 40])?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 30, 40]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct Buffer<T> {
    pub(super) allocation: Arc<Allocation>,
    len: usize,
    elements: PhantomData<T>,
}

impl<T> Buffer<T> {
    pub(super) fn allocate(device: Device, len: usize, memory: Memory) -> Result<Buffer<T>> {
        let allocation =
            Allocation::new(device, Layout::new::<T>(), type_name::<T>(), len, memory)?;
        let buffer = Buffer::around(allocation, len);
        if memory != Memory::Unset && capture::is_under_way() {
            transfer::zero(buffer.raw(true), size_of::<T>())?;
        }
        Ok(buffer)
    }

    /// # Safety
    ///
    /// `U` has the layout of `T`, and the elements are valid as that.
    pub(super) unsafe fn retype<U>(self) -> Buffer<U> {
        Buffer::around(self.allocation, self.len)
    }

    /// # Safety
    ///
    /// The bytes are read only where they are initialised, and stay valid `T`s.
    pub(crate) unsafe fn into_bytes(self) -> Buffer<u8> {
        Buffer::around(self.allocation, self.len * size_of::<T>())
    }

    pub(super) fn around(allocation: Arc<Allocation>, len: usize) -> Buffer<T> {
        let elements = PhantomData;
        Buffer {
            allocation,
            len,
            elements,
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds the memory.
    pub fn device(&self) -> Device {
        self.allocation.device
    }

    /// A part of the buffer, to read.
    ///
    /// A range that is out of bounds makes the launch or copy that uses it return an error.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> BufferSlice<'_, T> {
        BufferSlice::whole(self).slice(range)
    }
}

impl<T: Storable> Buffer<T> {
    /// Copies `values` to a new buffer on the [current device](Device::current).
    pub fn from_slice(values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = Buffer::allocate(Device::current()?, values.len(), Memory::Unset)?;
        // Nothing that a plan leaves out could have changed a new buffer.
        match capture::is_planning() {
            true => capture::apart(|| buffer.copy_from_slice(values))?,
            false => buffer.copy_from_slice(values)?,
        }
        Ok(buffer)
    }

    /// Keeps the first `len` elements, if there are more. The memory of the rest is freed with the
    /// buffer.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Waits for the launches that write the buffer, and copies it to the host.
    ///
    /// # Errors
    ///
    /// If a kernel that the contents may have come from has panicked, and no earlier wait
    /// reported it. A second call then gives the contents as they stand.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        BufferSlice::whole(self).to_vec()
    }

    /// Waits for the launches that use the buffer, and overwrites it with `values`.
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn copy_from_slice(&mut self, values: &[T]) -> Result<()> {
        BufferSliceMut::whole(self).copy_from_slice(values)
    }
}

impl<T: Element> Buffer<T> {
    /// Makes a buffer of `len` zeros on the [current device](Device::current).
    ///
    /// ```
    /// let buffer = chevrons::Buffer::<f32>::zeroed(3)?;
    /// assert_eq!(buffer.to_vec()?, [0.0; 3]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If memory runs out, or zero bytes are not a valid `T`.
    pub fn zeroed(len: usize) -> Result<Buffer<T>> {
        Self::check_zero()?;
        Buffer::zeroed_on(len, Device::current()?)
    }

    /// Like [`zeroed`](Self::zeroed), on `device`.
    pub fn zeroed_on(len: usize, device: Device) -> Result<Buffer<T>> {
        Self::check_zero()?;
        Buffer::allocate(device, len, Memory::Zeroed)
    }

    pub(super) fn check_zero() -> Result<()> {
        if T::ZERO_IS_VALID {
            return Ok(());
        }
        let name = type_name::<T>();
        let message = format!("zero bytes are not a valid `{name}`: use `Buffer::from_slice`");
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }
}

impl<T: Storable> Buffer<T> {
    /// A part of the buffer, to write.
    ///
    /// A range that is out of bounds makes the launch or copy that uses it return an error.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> BufferSliceMut<'_, T> {
        BufferSliceMut::whole(self).narrow(range)
    }

    /// The elements before `mid` and the rest, which different streams and threads can write at
    /// once. A later use of the whole buffer follows the uses of both.
    ///
    /// A read of one half reports only the panics that it depends on. Splitting again at the same place, with
    /// no use of the whole between, keeps the halves independent. Splitting allocates on the host, and
    /// launching on a half does not.
    ///
    /// If `mid` is out of bounds, the launch or copy that uses either half returns an error.
    ///
    /// ```
    /// use chevrons::{Buffer, Stream};
    ///
    /// let (mut buffer, streams) = (Buffer::zeroed(4)?, [Stream::new()?, Stream::new()?]);
    /// let (left, right) = buffer.split_at_mut(1);
    /// streams[0].fill(left, 1)?;
    /// streams[1].fill(right, 2)?;
    /// assert_eq!(buffer.to_vec()?, [1, 2, 2, 2]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn split_at_mut(&mut self, mid: usize) -> (BufferSliceMut<'_, T>, BufferSliceMut<'_, T>) {
        BufferSliceMut::whole(self).split_at_mut(mid)
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Buffer<{}>({} on {})",
            type_name::<T>(),
            self.len,
            self.device()
        )
    }
}
