//! Page-locked host memory.

use super::allocation::Memory;
use super::argument::{RawSlice, Use};
use super::sharing::settle;
use crate::host::graph::capture;
use crate::host::order::Report;
use crate::{Buffer, BufferSlice, BufferSliceMut, Device, Element, Error, ErrorKind, Result};
use std::any::type_name;
use std::fmt;
use std::ops::{Deref, DerefMut, RangeBounds};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// An array in page-locked host memory, which a GPU copies to and from while the host and other
/// streams go on working.
///
/// It goes wherever a [`Buffer`] does and orders its uses in the same way, so kernels can also
/// reach it directly, across the bus. The host borrows it in place. Dropping it waits for its uses.
///
/// Most GPUs cannot update host memory atomically with the host, as `has_host_atomics` in their
/// [properties](Device::properties) says. There, a kernel that has a read-modify-write of
/// [`Scope::System`](crate::Scope::System) cannot be given one to write.
///
/// ```
/// use chevrons::{Buffer, PinnedBuffer, Stream};
///
/// let (stream, mut on_device) = (Stream::new()?, Buffer::zeroed(3)?);
/// let mut staging = PinnedBuffer::zeroed(3)?;
/// staging.write()?.copy_from_slice(&[1, 2, 3]);
/// stream.copy(&staging, &mut on_device)?;
/// stream.copy(on_device.slice(..2), staging.slice_mut(1..))?;
/// assert_eq!(*staging.read()?, [1, 1, 2]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct PinnedBuffer<T>(Buffer<T>);

/// The host's borrows of pinned memory. The borrow checker does not see a graph's replays.
#[derive(Default)]
pub(crate) struct Borrows {
    reading: AtomicUsize,
    writing: AtomicUsize,
}

impl Borrows {
    /// Fails if a use that is not itself a borrow would conflict with one.
    pub fn check(&self, name: &str, writes: bool) -> Result<()> {
        if self.writing.load(Acquire) == 0 && (!writes || self.reading.load(Acquire) == 0) {
            return Ok(());
        }
        let message = format!(
            "the host has borrowed the pinned buffer that it uses as `{name}`: first drop the \
             result of `read()` or `write()`"
        );
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }
}

/// The elements of a [`PinnedBuffer`], from [`PinnedBuffer::read`].
pub struct PinnedRef<'a, T>(Borrowed<'a, T>);

/// The elements of a [`PinnedBuffer`], from [`PinnedBuffer::write`].
pub struct PinnedMut<'a, T>(Borrowed<'a, T>);

/// It holds no slice, which would still be live when its count had fallen.
struct Borrowed<'a, T> {
    buffer: &'a Buffer<T>,
    count: &'a AtomicUsize,
}

impl<T: Element> PinnedBuffer<T> {
    /// Makes `len` zeros, for the [current device](Device::current).
    ///
    /// # Errors
    ///
    /// If memory runs out, or zero bytes are not a valid `T`,
    /// or within [`Graph::capture`](crate::Graph::capture).
    pub fn zeroed(len: usize) -> Result<PinnedBuffer<T>> {
        Buffer::<T>::check_zero()?;
        Buffer::allocate(Device::current()?, len, Memory::Pinned).map(PinnedBuffer)
    }

    /// Copies `values` to new pinned memory, for the [current device](Device::current).
    pub fn from_slice(values: &[T]) -> Result<PinnedBuffer<T>> {
        capture::refuse("copy from the host")?;
        let buffer = Buffer::allocate(Device::current()?, values.len(), Memory::Pinned)?;
        let to = buffer.raw(true).0.pointer::<T>();
        // SAFETY: the memory is the host's, has this length, and nothing else knows of it.
        unsafe { to.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        Ok(PinnedBuffer(buffer))
    }

    /// Waits for the work that writes the buffer, and borrows its elements.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`].
    pub fn read(&self) -> Result<PinnedRef<'_, T>> {
        self.borrow(false).map(PinnedRef)
    }

    /// Waits for the work that uses the buffer, and borrows its elements mutably.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`].
    pub fn write(&mut self) -> Result<PinnedMut<'_, T>> {
        self.borrow(true).map(PinnedMut)
    }

    /// A part of the buffer to write, like [`Buffer::slice_mut`].
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> BufferSliceMut<'_, T> {
        self.0.slice_mut(range)
    }

    /// Overwrites the buffer with another, like [`Buffer::copy_from`].
    pub fn copy_from(&mut self, from: impl crate::ReadArg<T>) -> Result<()> {
        self.0.copy_from(from)
    }

    fn borrow(&self, writes: bool) -> Result<Borrowed<'_, T>> {
        capture::refuse("borrow pinned memory")?;
        let (buffer, mut report) = (&self.0, Report::default());
        let Borrows { reading, writing } = &buffer.allocation.borrows;
        let count = if writes { writing } else { reading };
        settle(&[("self", buffer.raw(writes).1)], |uses| {
            uses[0].1.history().finish(writes)?;
            report = buffer.allocation.lineage.take_failures();
            count.fetch_add(1, Relaxed);
            Ok(())
        })?;
        let borrowed = Borrowed { buffer, count };
        report.deliver().map(|()| borrowed)
    }
}

impl<T> PinnedBuffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The device whose kernels can use the buffer. Copies work with every device.
    pub fn device(&self) -> Device {
        self.0.device()
    }

    /// A part of the buffer to read, like [`Buffer::slice`].
    pub fn slice(&self, range: impl RangeBounds<usize>) -> BufferSlice<'_, T> {
        self.0.slice(range)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn __argument(&mut self) -> &mut Self {
        self
    }

    #[inline]
    pub(super) fn raw(&self, writes: bool) -> (RawSlice, Use<'_>) {
        self.0.raw(writes)
    }
}

impl<T> Borrowed<'_, T> {
    fn elements(&self) -> &[T] {
        // SAFETY: queued writes have finished, and the borrow and the count keep new ones out.
        unsafe { self.buffer.raw(false).0.slice() }
    }
}

impl<T> Drop for Borrowed<'_, T> {
    fn drop(&mut self) {
        self.count.fetch_sub(1, Release);
    }
}

impl<T> Deref for PinnedRef<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.elements()
    }
}

impl<T> Deref for PinnedMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.elements()
    }
}

impl<T> DerefMut for PinnedMut<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        let raw = self.0.buffer.raw(true).0;
        // SAFETY: queued uses have finished, and the borrow and the count keep new ones out.
        unsafe { std::slice::from_raw_parts_mut(raw.pointer(), raw.len as usize) }
    }
}

impl<T> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, device) = (type_name::<T>(), self.device());
        write!(f, "PinnedBuffer<{name}>({} for {device})", self.len())
    }
}

impl<T: fmt::Debug> fmt::Debug for PinnedRef<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for PinnedMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
