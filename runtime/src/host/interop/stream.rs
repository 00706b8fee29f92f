//! Streams that both libraries submit to.

use super::context::Context;
use crate::backend::cuda::Gpu;
use crate::base::sync::{GrowingList, lock};
use crate::host::order::{Kind, Lease, Queue, thread};
use crate::{Device, Error, ErrorKind, Result, Stream};
use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUstream;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex};

const LEGACY: usize = 0;
const ALSO_LEGACY: usize = 1;
const PER_THREAD: usize = 2;

/// A stream that lasts as long as the process.
struct Known {
    device: Device,
    handle: usize,
    queue: &'static Queue,
    /// It is kept, since buffers can name its queue at any later time.
    _adopted: Option<Arc<CudaStream>>,
}

static KNOWN: GrowingList<Known> = GrowingList::new();

pub(super) fn handle_of(stream: &CudaStream) -> usize {
    usual_name(stream.cu_stream().expose_provenance())
}

fn usual_name(handle: usize) -> usize {
    match handle {
        ALSO_LEGACY => LEGACY,
        handle => handle,
    }
}

pub(super) fn raw(handle: usize) -> CUstream {
    ptr::with_exposed_provenance_mut(handle)
}

/// The queue of a stream that has been adopted from cudarc or handed to it.
pub(super) fn known(device: Device, handle: usize) -> Option<&'static Queue> {
    let known = KNOWN.find(|known| (known.device, known.handle) == (device, handle))?;
    Some(known.queue)
}

fn remember(
    device: Device,
    handle: usize,
    queue: impl FnOnce() -> Result<&'static Queue>,
    adopted: Option<&Arc<CudaStream>>,
) -> Result<&'static Queue> {
    static ADDING: Mutex<()> = Mutex::new(());
    let _alone = lock(&ADDING);
    if let Some(queue) = known(device, handle) {
        return Ok(queue);
    }
    let made = Known {
        device,
        handle,
        queue: queue()?,
        _adopted: adopted.cloned(),
    };
    let is_it = |known: &Known| (known.device, known.handle) == (device, handle);
    Ok(KNOWN.find_or_push(is_it, || made).queue)
}

fn export(device: Device, queue: &'static Queue) -> Result<usize> {
    let handle = queue.raw.export();
    remember(device, handle, || Ok(queue), None).map(|_| handle)
}

fn around(device: Device, handle: usize, theirs: Option<&Arc<CudaStream>>) -> Result<Stream> {
    if handle == PER_THREAD {
        return Ok(Stream::on(device, None, Arc::new(())));
    }
    let make = || {
        let stream = match device.backend().downcast::<Gpu>() {
            // SAFETY: the stream is the legacy one, or `remember` keeps it for ever, or its lender has vouched for it.
            Some(gpu) => unsafe { gpu.stream_around(raw(handle), true)? },
            None => device.backend().new_stream()?,
        };
        Ok(Queue::new(device, stream, Kind::Ordinary))
    };
    let queue = remember(device, handle, make, theirs)?;
    Ok(Stream::on(device, Some(queue), Arc::new(theirs.cloned())))
}

fn adopt(stream: Stream) -> Result<Stream> {
    stream.fixed_queue().map(Queue::adopt).transpose()?;
    Ok(stream)
}

/// The queue of the calling thread's own per-thread stream.
pub(crate) fn per_thread_queue(device: Device) -> Result<&'static Queue> {
    // SAFETY: every thread has such a stream, for as long as it can give the queue work.
    thread::per_thread_queue(device, || unsafe {
        Context::of(device)?
            .gpu
            .stream_around(raw(PER_THREAD), true)
    })?
    .adopt()
}

impl Stream {
    /// CUDA's legacy default stream on the [current device](Device::current), which is cudarc's
    /// `default_stream()`. It synchronises with the blocking streams of other libraries, and with
    /// no other stream of this one. On the CPU it is a stream that all threads share.
    pub fn legacy() -> Result<Stream> {
        around(Device::current()?, LEGACY, None)
    }

    /// A cudarc stream, to launch in. It stays alive for the rest of the process, so for streams
    /// that come and go use [`Stream::new`] and [`to_cudarc`](Self::to_cudarc).
    ///
    /// The per-thread stream stays what it is in cudarc: the stream of whichever thread is using it.
    /// A kernel's panic is reported as for [`from_raw`](Self::from_raw).
    ///
    /// # Errors
    ///
    /// As for [`Device::from_cudarc`], which has an example.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Stream> {
        let (device, handle) = (Device::from_cudarc(stream.context())?, handle_of(stream));
        adopt(around(device, handle, Some(stream))?)
    }

    /// Another library's `CUstream` or `cudaStream_t`, to launch in. Null and 1 are the legacy stream, and
    /// 2 is the per-thread stream. The CPU has only null. [`Buffer::from_raw_parts`](crate::Buffer::from_raw_parts)
    /// has an example.
    ///
    /// That library's waits cannot report a kernel's panic. So it is printed as soon as it has happened, and
    /// is the error of the thread's next launch in any adopted stream of the GPU, which then does not run.
    /// On the CPU it is the error of its own launch.
    ///
    /// # Safety
    ///
    /// The stream is one of the device's primary context. It is not destroyed until this and all that has
    /// been used or allocated in it have been dropped, and [`Device::synchronize`] has then returned.
    ///
    /// # Errors
    ///
    /// If the device is the CPU and the stream is not null.
    pub unsafe fn from_raw(device: Device, stream: *mut c_void) -> Result<Stream> {
        if !device.is_native() {
            return adopt(around(
                device,
                usual_name(stream.expose_provenance()),
                None,
            )?);
        } else if !stream.is_null() {
            let message = format!("{device} has no stream at {stream:p}: pass null");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let lease = Lease::new(device, false)?;
        adopt(Stream::on(device, Some(lease.queue), Arc::new(lease)))
    }

    /// Its `CUstream`, for another library to submit to while `self` lives. On the CPU it is null.
    pub fn to_raw(&self) -> Result<*mut c_void> {
        let handle = match self.fixed_queue() {
            _ if self.device().is_native() => LEGACY,
            None => PER_THREAD,
            Some(queue) => export(self.device(), queue)?,
        };
        Ok(raw(handle).cast())
    }

    /// This stream for cudarc, and for libraries such as cuBLAS. It may outlive `self`.
    ///
    /// # Errors
    ///
    /// If the stream is not on a GPU.
    pub fn to_cudarc(&self) -> Result<Arc<CudaStream>> {
        let context = Context::of(self.device())?;
        let Some(queue) = self.fixed_queue() else {
            return Ok(context.public.context().per_thread_stream());
        };
        let handle = export(context.device, queue)?;
        // SAFETY: the stream belongs to this context, and no queue's stream is ever destroyed.
        let theirs = unsafe { context.public.context().wrap_borrowed_stream(raw(handle)) };
        queue.reserve_for(Arc::<CudaStream>::downgrade(&theirs));
        Ok(theirs)
    }
}
