//! Streams.

use crate::host::interop;
use crate::host::order::{Lease, Queue, thread};
use crate::{Device, Error, ErrorKind, Result};
use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// Keeps a queue from being reused.
pub(crate) type Holder = Arc<dyn Any + Send + Sync>;

/// A sequence of launches that run in order, and may overlap with other streams.
///
/// A launch names one as the fourth item between its chevrons, and otherwise uses the calling
/// thread's own default stream. Buffers order their own uses, so streams need no events between
/// them. Dropping a stream neither waits for its work nor cancels it.
///
/// The host can run about 500 to 1,000 launches ahead of a stream. Beyond that a launch waits for the oldest
/// of them, at the cost of one event for each 500. A graph's replay counts as its kernels, up to 16 of them.
///
/// ```
/// use chevrons::{Device, Stream};
///
/// let stream = Stream::new()?;
/// assert_eq!(stream.device(), Device::current()?);
/// stream.synchronize()?;
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct Stream {
    device: Device,
    /// `None` for cudarc's per-thread stream, which is another in each thread.
    queue: Option<&'static Queue>,
    holder: Holder,
}

impl Stream {
    /// Makes a stream on the [current device](Device::current).
    pub fn new() -> Result<Stream> {
        let device = Device::current()?;
        let lease = Lease::new(device, false)?;
        Ok(Stream::on(device, Some(lease.queue), Arc::new(lease)))
    }

    pub(crate) fn on(device: Device, queue: Option<&'static Queue>, holder: Holder) -> Stream {
        // Otherwise this thread's first launch in it would allocate.
        thread::number();
        Stream {
            device,
            queue,
            holder,
        }
    }

    /// The device that this stream's work runs on.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Waits for all work in the stream.
    ///
    /// # Errors
    ///
    /// If a kernel in the stream has panicked, and no earlier wait reported it.
    pub fn synchronize(&self) -> Result<()> {
        let queue = self.queue()?;
        let launched = queue.launched();
        queue.wait_with(|raw| raw.synchronize())?;
        launched.take_failures().deliver()
    }

    /// Runs `work` with this stream as the calling thread's default stream on its device. That is how
    /// to give a stream to what takes none, such as the [algorithms](crate::Buffer::sort). The memory
    /// that they need is allocated in it too.
    ///
    /// ```
    /// use chevrons::prelude::*;
    /// # chevrons::embed_kernels!();
    ///
    /// let (stream, mut keys) = (Stream::new()?, Buffer::from_slice(&[3u8, 1, 2])?);
    /// stream.scope(|| keys.sort())?;
    /// assert_eq!(keys.to_vec()?, [1, 2, 3]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn scope<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        thread::with_default_queue(self.queue()?, work)
    }

    /// The queue that the calling thread's work goes to.
    pub(crate) fn queue(&self) -> Result<&'static Queue> {
        self.queue
            .map_or_else(|| interop::per_thread_queue(self.device), Ok)
    }

    /// The queue, for memory that any thread may come to give back there.
    pub(crate) fn lasting_queue(&self) -> Result<(&'static Queue, Holder)> {
        self.queue.zip(Some(self.holder.clone())).ok_or_else(|| {
            let message = "memory cannot be lent in the per-thread stream, which is another in each thread: use a stream of its own";
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }

    /// The queue, if it is the same for every thread.
    #[inline]
    pub(crate) fn fixed_queue(&self) -> Option<&'static Queue> {
        self.queue
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
