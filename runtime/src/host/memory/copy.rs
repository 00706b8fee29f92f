//! The methods that fill and copy buffers, and read parts of them.

use super::allocation::Memory;
use super::transfer::{copy, fill};
use crate::host::graph::capture;
use crate::{Buffer, BufferSlice, BufferSliceMut, Device, ReadArg, Result, Storable};
use crate::{Error, ErrorKind, Stream, WriteArg};
use std::mem::MaybeUninit;

impl<T: Storable> Buffer<T> {
    /// Sets every element, in this thread's default stream on the buffer's device.
    ///
    /// The elements can be of any size, and it needs no NVRTC.
    ///
    /// ```
    /// let mut buffer = chevrons::Buffer::zeroed(4)?;
    /// buffer.fill(7)?;
    /// buffer.slice_mut(2..).fill(9)?;
    /// assert_eq!(buffer.to_vec()?, [7, 7, 9, 9]);
    /// assert_eq!(buffer.read(2)?, 9);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn fill(&mut self, value: T) -> Result<()> {
        fill(None, self.raw(true), value)
    }

    /// Overwrites the buffer with another, or a part of one, from any device.
    ///
    /// A copy between a GPU and a buffer of the CPU device waits. Others are queued in this
    /// thread's default stream, and [`Stream::copy`] takes another. If a kernel that `from` came
    /// from has panicked, a read of this buffer reports it.
    ///
    /// Between GPUs it is a `cuMemcpyPeerAsync`, in the target's stream. Once cudarc has had a pointer to a
    /// GPU's buffer, that GPU and its open peers can address each other's buffers, and it is a plain copy.
    ///
    /// ```
    /// use chevrons::{Buffer, Device};
    ///
    /// let source = Buffer::from_slice(&[1, 2, 3, 4])?.to_device(Device::cpu())?;
    /// let mut target = Buffer::zeroed(2)?;
    /// target.copy_from(source.slice(2..))?;
    /// assert_eq!(target.to_vec()?, [3, 4]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the lengths differ.
    pub fn copy_from(&mut self, from: impl ReadArg<T>) -> Result<()> {
        copy(None, from.view(), self.raw(true), size_of::<T>())
    }

    /// A copy on `device`, which may be the buffer's own. See [`copy_from`](Self::copy_from).
    pub fn to_device(&self, device: Device) -> Result<Buffer<T>> {
        self.slice(..).to_device(device)
    }

    /// A copy on the same device. In a graph, it is made at once and again by each replay.
    pub fn try_clone(&self) -> Result<Buffer<T>> {
        self.slice(..).try_clone()
    }

    /// Like [`to_vec`](Self::to_vec), into a slice of the same length.
    pub fn copy_to_slice(&self, values: &mut [T]) -> Result<()> {
        self.slice(..).copy_to_slice(values)
    }

    /// Like [`to_vec`](Self::to_vec), for one element.
    pub fn read(&self, index: usize) -> Result<T> {
        self.slice(..).read(index)
    }
}

impl<T: Storable> BufferSlice<'_, T> {
    /// A copy of this part, like [`Buffer::to_device`].
    pub fn to_device(&self, device: Device) -> Result<Buffer<T>> {
        self.raw(false).1.check()?;
        // Until the first replay, the copy would hold nothing.
        capture::refuse("make a buffer with `to_device`")?;
        let mut buffer = Buffer::allocate(device, self.len(), Memory::Unset)?;
        buffer.copy_from(self)?;
        Ok(buffer)
    }

    /// A copy of this part, like [`Buffer::try_clone`].
    pub fn try_clone(&self) -> Result<Buffer<T>> {
        let mut buffer = capture::apart(|| self.to_device(self.device()))?;
        if capture::is_under_way() {
            buffer.copy_from(self)?;
        }
        Ok(buffer)
    }

    /// Copies this part to the host, like [`Buffer::copy_to_slice`].
    pub fn copy_to_slice(&self, values: &mut [T]) -> Result<()> {
        let ((raw, used), room) = (self.raw(false), values.len());
        used.check()?;
        if room != self.len() {
            let len = self.len();
            let message =
                format!("cannot copy a buffer of length {len} to a slice of length {room}");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        // SAFETY: the part is in bounds and borrowed, it holds valid values, and the lengths agree.
        unsafe {
            (used.allocation).read(raw.address, values.as_mut_ptr().cast(), size_of_val(values))
        }
    }

    /// One element of this part, like [`Buffer::read`].
    pub fn read(&self, index: usize) -> Result<T> {
        let (element, mut value) = (self.slice(index..=index), MaybeUninit::<T>::uninit());
        let (raw, used) = element.raw(false);
        used.check()?;
        // SAFETY: the element is in bounds and borrowed, and holds a valid value.
        unsafe {
            (used.allocation).read(raw.address, value.as_mut_ptr().cast(), size_of::<T>())?;
            Ok(value.assume_init())
        }
    }
}

impl<T: Storable> BufferSliceMut<'_, T> {
    /// Sets every element of this part, like [`Buffer::fill`].
    pub fn fill(&mut self, value: T) -> Result<()> {
        fill(None, self.0.raw(true), value)
    }

    /// Overwrites this part, like [`Buffer::copy_from`].
    pub fn copy_from(&mut self, from: impl ReadArg<T>) -> Result<()> {
        copy(None, from.view(), self.0.raw(true), size_of::<T>())
    }

    /// A copy of this part, like [`Buffer::try_clone`].
    pub fn try_clone(&self) -> Result<Buffer<T>> {
        self.0.try_clone()
    }

    /// Copies this part to the host, like [`Buffer::to_vec`].
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.0.to_vec()
    }
}

impl Stream {
    /// Like [`Buffer::fill`], in this stream.
    pub fn fill<T: Storable>(&self, mut to: impl WriteArg<T>, value: T) -> Result<()> {
        fill(Some(self), to.view(), value)
    }

    /// Like [`Buffer::copy_from`], in this stream. [`PinnedBuffer`](crate::PinnedBuffer) has an
    /// example.
    ///
    /// # Errors
    ///
    /// If the lengths differ, or the stream is not on the device of either buffer. Where only one
    /// is in a GPU's memory, the stream must be on that GPU.
    pub fn copy<T: Storable>(&self, from: impl ReadArg<T>, mut to: impl WriteArg<T>) -> Result<()> {
        copy(Some(self), from.view(), to.view(), size_of::<T>())
    }
}
