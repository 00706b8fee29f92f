//! Buffers of memory that another library owns, and ours in its hands.

use super::allocation::Allocation;
use super::work::in_order;
use crate::host::order::Queue;
use crate::{Buffer, Error, ErrorKind, Result, Storable, Stream};
use std::any::{Any, type_name};

impl<T: Storable> Buffer<T> {
    /// Another library's memory on the device of `stream`, with no copy. On the CPU that is any of the host's.
    ///
    /// Its uses follow all that is in `stream` now, and all that is put there after the drop follows them.
    /// A launch that names no stream goes to that one, and then takes no event. It can also join a capture
    /// that the stream's owner has begun, in any mode and even as the kernel's first launch. After that the buffer
    /// is good only for more such launches. The drop neither frees the memory nor waits.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn double(x: &mut f32) {
    ///     *x *= 2.0;
    /// }
    ///
    /// let mut values = [1.0, 2.0];
    /// // SAFETY: the CPU has no streams, and the array is left alone until the buffer has gone.
    /// let mut x = unsafe {
    ///     let stream = Stream::from_raw(Device::cpu(), std::ptr::null_mut())?;
    ///     Buffer::from_raw_parts(values.as_mut_ptr(), values.len(), &stream)?
    /// };
    /// launch!(double<<<over(2)>>>(x.each_mut()))?;
    /// drop(x);
    /// assert_eq!(values, [2.0, 4.0]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Safety
    ///
    /// - From this point in `stream` to that of the drop, the memory holds `len` valid `T`s. Nothing else
    ///   writes it, and if the buffer is written, nothing else reads it. Memory that is only lent to be read
    ///   is not written.
    /// - If a [`Graph`](crate::Graph) uses the buffer, that lasts until the graph is dropped too.
    /// - If a launch joins a capture, the same holds during each replay.
    ///
    /// # Errors
    ///
    /// If the pointer is not aligned, or is null for some bytes, or `stream` is the per-thread stream.
    pub unsafe fn from_raw_parts(
        pointer: *mut T,
        len: usize,
        stream: &Stream,
    ) -> Result<Buffer<T>> {
        // SAFETY: the contract is the same.
        unsafe { Buffer::borrowed(pointer, len, stream, Box::new(())) }
    }

    /// `owner` is dropped once `stream` follows the last use.
    ///
    /// # Safety
    ///
    /// That of [`from_raw_parts`](Self::from_raw_parts).
    pub(crate) unsafe fn borrowed(
        pointer: *mut T,
        len: usize,
        stream: &Stream,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Result<Buffer<T>> {
        let refuse = |why: &str| {
            let message = format!(
                "cannot borrow {len} elements of `{}` at {pointer:p}: {why}",
                type_name::<T>()
            );
            Err(Error::new(ErrorKind::InvalidArgument, message))
        };
        let bytes = len.saturating_mul(size_of::<T>());
        let address = match pointer.expose_provenance() {
            _ if bytes == 0 => align_of::<T>().max(Allocation::MIN_ALIGNMENT),
            _ if bytes > isize::MAX as usize => return refuse("the size overflows"),
            0 => return refuse("the pointer is null"),
            _ if !pointer.is_aligned() => return refuse("the pointer is not aligned"),
            address => address,
        };
        let (device, (home, holder)) = (stream.device(), stream.lasting_queue()?);
        let allocation = Allocation::borrow(
            device,
            address as u64,
            bytes,
            home,
            Box::new((owner, holder)),
        );
        Ok(Buffer::around(allocation, len))
    }

    /// Makes `queue` follow every use so far, and every later use follow all that is in it now. The caller
    /// owns the buffer.
    pub(crate) fn hand_to(&self, queue: &'static Queue) -> Result<()> {
        in_order(queue, &[("the tensor", self.raw(true).1)], || {
            Ok(queue.stamp())
        })
    }
}
