//! A CUDA stream.

use super::Gpu;
use super::driver::{api, call, check};
use super::mailbox::{IN_A_GRAPH, Mailbox, QUICK};
use crate::backend::{Backend, Failure, Launch, Marker, RawStream, Shape, Transfer};
use crate::{Error, ErrorKind, Result};
use cudarc::driver::sys::{self, CUevent, CUresult, CUstream};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

pub(super) struct CudaStream {
    pub gpu: &'static Gpu,
    pub stream: CUstream,
    event: CUevent,
    /// Null until the first checkpoint.
    checkpoint: AtomicPtr<sys::CUevent_st>,
    /// A stream that is given no launches has none.
    mailbox: Option<&'static Mailbox>,
    /// `IN_A_GRAPH` if this is a stream to capture in, and otherwise zero.
    pub graph: u64,
    /// Whether another library has had the handle.
    pub is_exposed: AtomicBool,
}

// SAFETY: any thread may use these handles once it has made their context current.
unsafe impl Send for CudaStream {}
// SAFETY: the driver synchronises calls on them, and the mailbox has its own lock.
unsafe impl Sync for CudaStream {}

impl CudaStream {
    pub fn new(gpu: &'static Gpu) -> Result<CudaStream> {
        let made = CudaStream::legacy(gpu)?.with_new_handle()?;
        let stream = made.stream;
        // SAFETY: nothing else knows of the stream.
        (made.with_mailbox()).inspect_err(|_| drop(unsafe { call!(cuStreamDestroy_v2(stream)) }))
    }

    /// A stream to capture in, whose kernels report to this one. The caller destroys its handle.
    pub fn twin(&self) -> Result<CudaStream> {
        self.gpu.bind()?;
        self.in_a_graph(ptr::null_mut(), self.mailbox())
            .with_new_handle()
    }

    /// A stream of the same GPU, whose launches are captured.
    pub fn in_a_graph(&self, stream: CUstream, mailbox: &'static Mailbox) -> CudaStream {
        let mut made = CudaStream::bare(self.gpu);
        (made.stream, made.mailbox, made.graph) = (stream, Some(mailbox), IN_A_GRAPH);
        made
    }

    #[inline(always)]
    pub fn mailbox(&self) -> &'static Mailbox {
        self.mailbox.expect("the stream is one for launches")
    }

    /// Makes the context current, to give the stream work.
    #[inline(always)]
    pub fn enter(&self) -> Result<()> {
        if self.is_exposed.load(Relaxed) {
            std::hint::cold_path();
            self.refuse_outside_capture()?;
        }
        self.gpu.bind()
    }

    fn with_new_handle(mut self) -> Result<CudaStream> {
        let non_blocking = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the context is current, and the pointer is valid.
        unsafe { call!(cuStreamCreate(&mut self.stream, non_blocking))? };
        Ok(self)
    }

    fn with_mailbox(mut self) -> Result<CudaStream> {
        // SAFETY: the context has been current since the stream was made.
        self.mailbox = Some(unsafe { Mailbox::new(self.gpu)? });
        Ok(self)
    }

    fn bare(gpu: &'static Gpu) -> CudaStream {
        CudaStream {
            gpu,
            stream: ptr::null_mut(),
            event: ptr::null_mut(),
            checkpoint: AtomicPtr::default(),
            mailbox: None,
            graph: 0,
            is_exposed: AtomicBool::new(false),
        }
    }

    fn legacy(gpu: &'static Gpu) -> Result<CudaStream> {
        let mut made = CudaStream::bare(gpu);
        made.event = untimed_event(gpu)?;
        Ok(made)
    }

    /// # Safety
    ///
    /// That of [`RawStream::launch`], with the context current and the hidden parameter in place.
    #[inline(always)]
    unsafe fn start(&self, launch: &mut Launch<'_>) -> Result<()> {
        let Shape {
            grid,
            block,
            shared_bytes,
        } = *launch.shape;
        // SAFETY: the caller vouches for the parameters, which the driver copies before it returns.
        unsafe {
            call!(cuLaunchKernel(
                ptr::with_exposed_provenance_mut(launch.function.handle),
                grid[0],
                grid[1],
                grid[2],
                block[0],
                block[1],
                block[2],
                shared_bytes,
                self.stream,
                launch.parameters.as_mut_ptr(),
                ptr::null_mut(),
            ))
        }
    }

    /// # Safety
    ///
    /// That of [`start`](Self::start).
    #[cold]
    #[inline(never)]
    unsafe fn start_with_extras(&self, launch: &mut Launch<'_>) -> Result<()> {
        let function = launch.function;
        let bytes = function.dynamic_shared_bytes(launch.shape.shared_bytes as usize);
        self.gpu.allow_shared(function, bytes)?;
        let launch = &mut Launch {
            shape: &Shape {
                shared_bytes: bytes as u32,
                ..*launch.shape
            },
            parameters: launch.parameters,
            ..*launch
        };
        // SAFETY: the context is current, and the caller vouches for the rest.
        unsafe {
            if function.kernel.program.needs.prints {
                self.mailbox().allow_printing()?;
            }
            match function.kernel.cooperative {
                true => self.gpu.launch_cooperatively(self.stream, launch),
                false => self.start(launch),
            }
        }
    }

    /// A launch takes memory too, for its threads' locals.
    ///
    /// # Safety
    ///
    /// That of [`start`](Self::start).
    #[cold]
    unsafe fn start_again(&self, launch: &mut Launch<'_>, error: Error) -> Result<()> {
        // Nothing can wait for the device during a capture.
        if error.kind() != ErrorKind::OutOfMemory || self.graph != 0 {
            return Err(error);
        }
        self.gpu.trim()?;
        // SAFETY: the contract is the same.
        unsafe { self.start_with_extras(launch) }
    }

    fn reserve(&self, bytes: usize) -> Result<u64> {
        self.enter()?;
        let mut address = 0;
        // SAFETY: the context is current, and the pointer is valid.
        unsafe {
            if let Some(pool) = self.gpu.pool {
                call!(cuMemAllocFromPoolAsync(
                    &mut address,
                    bytes,
                    pool.handle,
                    self.stream
                ))?;
            } else {
                call!(cuMemAlloc_v2(&mut address, bytes))?;
            }
        }
        Ok(address)
    }

    /// Waits for a copy. Host memory is in use until it ends, so a failed wait is tried again.
    fn finish_copy(&self) -> Result<()> {
        self.synchronize()
            .inspect_err(|_| drop(self.gpu.synchronize()))
    }
}

fn untimed_event(gpu: &Gpu) -> Result<CUevent> {
    let (mut event, untimed) = (ptr::null_mut(), sys::CUevent_flags::CU_EVENT_DISABLE_TIMING);
    gpu.bind()?;
    // SAFETY: the context is current, and the pointer is valid.
    unsafe { call!(cuEventCreate(&mut event, untimed as u32))? };
    Ok(event)
}

impl Gpu {
    /// A stream that another library has made. Unless it is `for_launches`, it takes none.
    ///
    /// # Safety
    ///
    /// It is this GPU's, and live whenever the result is given work.
    pub unsafe fn stream_around(
        &'static self,
        stream: CUstream,
        for_launches: bool,
    ) -> Result<Box<dyn RawStream>> {
        self.has_other_streams.store(true, Relaxed);
        let mut made = CudaStream::legacy(self)?;
        (made.stream, made.is_exposed) = (stream, AtomicBool::new(true));
        Ok(Box::new(match for_launches {
            true => made.with_mailbox()?,
            false => made,
        }))
    }
}

impl RawStream for CudaStream {
    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<u64> {
        let address = self
            .gpu
            .making_room(|| self.gpu.beside_captures(|| self.reserve(bytes)))?;
        // SAFETY: the context is current, and only this stream knows of the new memory.
        unsafe {
            if zeroed {
                call!(cuMemsetD8Async(address, 0, bytes, self.stream))
                    .inspect_err(|_| drop(self.free(address, bytes)))?;
            }
        }
        Ok(address)
    }

    unsafe fn free(&self, address: u64, _bytes: usize) -> Result<()> {
        // SAFETY: every use comes earlier in this stream, which the free follows or waits for.
        self.gpu.beside_captures(|| unsafe {
            let in_order = || {
                self.enter()
                    .and_then(|()| call!(cuMemFreeAsync(address, self.stream)))
            };
            if self.gpu.pool.is_some() && in_order().is_ok() {
                return Ok(());
            }
            self.synchronize()?;
            call!(cuMemFree_v2(address))
        })
    }

    unsafe fn upload(&self, from: *const u8, to: u64, bytes: usize) -> Result<()> {
        if bytes > 0 {
            self.enter()?;
            // SAFETY: the caller vouches for the ranges, and the copy ends before this returns.
            unsafe { call!(cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, self.stream))? };
        }
        self.finish_copy()
    }

    unsafe fn download(&self, from: u64, to: *mut u8, bytes: usize) -> Result<()> {
        if bytes > 0 {
            self.enter()?;
            // SAFETY: the caller vouches for the ranges, and the copy ends before this returns.
            unsafe { call!(cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, self.stream))? };
        }
        self.finish_copy()
    }

    unsafe fn launch(&self, launch: &mut Launch<'_>) -> Result<Option<Box<Failure>>> {
        self.enter()?;
        let function = launch.function;
        let flags = self.graph | if launch.is_quick { QUICK } else { 0 };
        let mut hidden = self.mailbox().parameter(function.id, flags, launch.ticket);
        if let Some(slot) = launch.parameters.last_mut() {
            *slot = (&raw mut hidden).cast();
        }
        // SAFETY: the context is current, and the caller vouches for the rest.
        unsafe {
            let started = match function.is_special || launch.shape.shared_bytes > 0 {
                true => self.start_with_extras(launch),
                false => self.start(launch),
            };
            started.or_else(|error| self.start_again(launch, error))?;
        }
        Ok(None)
    }

    fn is_captured(&self) -> Result<bool> {
        const NONE: sys::CUstreamCaptureStatus =
            sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        let mut status = NONE;
        if self.is_exposed.load(Relaxed) {
            self.gpu.bind()?;
            // SAFETY: the stream is live, and the pointer is valid.
            unsafe { call!(cuStreamIsCapturing(self.stream, &mut status))? };
        }
        Ok(status != NONE)
    }

    unsafe fn join_capture(&self, launch: &mut Launch<'_>) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.join(launch) }
    }

    fn move_marker(&self) -> Result<Marker> {
        self.enter()?;
        // SAFETY: both handles are live.
        unsafe { call!(cuEventRecord(self.event, self.stream))? };
        Ok(Marker(self.event.expose_provenance()))
    }

    fn wait_for(&self, marker: Marker) -> Result<()> {
        self.enter()?;
        let event = ptr::with_exposed_provenance_mut(marker.0);
        // SAFETY: a marker is a borrowed `Event`'s or a stream's, and streams are never dropped.
        unsafe { call!(cuStreamWaitEvent(self.stream, event, 0)) }
    }

    fn checkpoint(&self) -> Result<()> {
        self.enter()?;
        let mut event = self.checkpoint.load(Relaxed);
        if event.is_null() {
            event = untimed_event(self.gpu)?;
            self.checkpoint.store(event, Relaxed);
        }
        // SAFETY: both handles are live. An event that has never been recorded is complete.
        unsafe {
            call!(cuEventSynchronize(event))?;
            call!(cuEventRecord(event, self.stream))
        }
    }

    fn is_idle(&self) -> Result<bool> {
        if self.is_captured()? {
            return Ok(false);
        }
        self.gpu.bind()?;
        // SAFETY: the stream is live.
        self.gpu
            .beside_captures(|| match unsafe { (api().cuStreamQuery)(self.stream) } {
                CUresult::CUDA_ERROR_NOT_READY => Ok(false),
                result => check("cuStreamQuery", result).map(|()| true),
            })
    }

    fn synchronize(&self) -> Result<()> {
        self.enter()?;
        // SAFETY: the stream is live.
        unsafe { call!(cuStreamSynchronize(self.stream)) }
    }

    fn take_failures(&self, recent: u64) -> Vec<(u64, Failure)> {
        self.mailbox
            .map_or(Vec::new(), |mailbox| mailbox.take(recent))
    }

    fn write_printed(&self, wait: &dyn Fn() -> Result<()>) -> Result<()> {
        self.mailbox
            .map_or(Ok(()), |mailbox| mailbox.write_printed(wait))
    }
}

/// Streams that were made whole are reused rather than dropped, so this undoes a failed `new`.
impl Drop for CudaStream {
    fn drop(&mut self) {
        if !self.event.is_null() {
            // SAFETY: the event is live and has never been used.
            let _ = unsafe { call!(cuEventDestroy_v2(self.event)) };
        }
    }
}
