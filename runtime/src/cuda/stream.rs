//! A CUDA stream.

use super::Gpu;
use super::driver::{api, call, check};
use super::mailbox::Mailbox;
use crate::backend::{Backend, Launch, Marker, RawStream, Shape, Transfer};
use crate::order::Failure;
use crate::{ErrorKind, Result};
use cudarc::driver::sys::{self, CUevent, CUresult, CUstream};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub(super) struct CudaStream {
    pub gpu: &'static Gpu,
    pub stream: CUstream,
    event: CUevent,
    pub mailbox: Arc<Mailbox>,
    /// Whether another library has had the handle.
    pub is_exposed: AtomicBool,
}

// SAFETY: any thread may use these handles once it has made their context current.
unsafe impl Send for CudaStream {}
// SAFETY: the driver synchronises calls on them, and the mailbox has its own lock.
unsafe impl Sync for CudaStream {}

impl CudaStream {
    pub fn new(gpu: &'static Gpu) -> Result<CudaStream> {
        CudaStream::legacy(gpu)?.with_new_handle()
    }

    /// A stream to capture in, whose kernels report to this one. The caller destroys its handle.
    pub fn twin(&self) -> Result<CudaStream> {
        self.gpu.bind()?;
        let twin = CudaStream {
            gpu: self.gpu,
            stream: ptr::null_mut(),
            event: ptr::null_mut(),
            mailbox: self.mailbox.clone(),
            is_exposed: AtomicBool::new(false),
        };
        twin.with_new_handle()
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

    /// Whether another library is capturing the stream.
    pub fn is_captured(&self) -> Result<bool> {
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

    fn with_new_handle(mut self) -> Result<CudaStream> {
        let non_blocking = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the context is current, and the pointer is valid.
        unsafe { call!(cuStreamCreate(&mut self.stream, non_blocking))? };
        Ok(self)
    }

    fn legacy(gpu: &'static Gpu) -> Result<CudaStream> {
        let untimed = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        gpu.bind()?;
        // SAFETY: the context is current, and stays so if a failure drops what has been made.
        unsafe {
            let (stream, event, mailbox) =
                (ptr::null_mut(), ptr::null_mut(), Arc::new(Mailbox::new()?));
            let mut made = CudaStream {
                gpu,
                stream,
                event,
                mailbox,
                is_exposed: AtomicBool::new(false),
            };
            call!(cuEventCreate(&mut made.event, untimed))?;
            Ok(made)
        }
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
        self.gpu
            .allow_shared(function, launch.shape.shared_bytes as usize)?;
        // SAFETY: the context is current, and the launch follows other uses of its variables.
        unsafe {
            if function.prints {
                self.mailbox.allow_printing()?;
            }
            let mut start = || match function.cooperative {
                true => self.gpu.launch_cooperatively(self.stream, launch),
                false => self.start(launch),
            };
            match &function.ties {
                None => start(),
                Some(ties) => super::foreign::mirrored(&ties.mirrors, self.stream, start),
            }
        }
    }

    fn reserve(&self, bytes: usize) -> Result<u64> {
        self.gpu.bind()?;
        let mut address = 0;
        // SAFETY: the context is current, and the pointer is valid.
        unsafe {
            if self.gpu.has_pools {
                call!(cuMemAllocAsync(&mut address, bytes, self.stream))?;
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

impl Gpu {
    /// A stream that another library has made.
    ///
    /// # Safety
    ///
    /// It is this GPU's, and live whenever the result is given work.
    pub unsafe fn stream_around(&'static self, stream: CUstream) -> Result<Box<dyn RawStream>> {
        let mut made = CudaStream::legacy(self)?;
        (made.stream, made.is_exposed) = (stream, AtomicBool::new(true));
        Ok(Box::new(made))
    }
}

impl RawStream for CudaStream {
    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<u64> {
        let address = match self.reserve(bytes) {
            // Dropped buffers may still be waiting for their streams.
            Err(error) if error.kind() == ErrorKind::OutOfMemory && self.gpu.has_pools => {
                self.gpu.synchronize()?;
                self.reserve(bytes)?
            }
            reserved => reserved?,
        };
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
        unsafe {
            let in_order = || {
                self.enter()
                    .and_then(|()| call!(cuMemFreeAsync(address, self.stream)))
            };
            if self.gpu.has_pools && in_order().is_ok() {
                return Ok(());
            }
            self.synchronize()?;
            call!(cuMemFree_v2(address))
        }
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
        let mut hidden = self.mailbox.parameter(function.id, launch.ticket);
        if let Some(slot) = launch.parameters.last_mut() {
            *slot = (&raw mut hidden).cast();
        }
        let is_special = function.prints || function.cooperative || function.ties.is_some();
        // SAFETY: the context is current, and the caller vouches for the rest.
        unsafe {
            match is_special || launch.shape.shared_bytes > 0 {
                true => self.start_with_extras(launch)?,
                false => self.start(launch)?,
            }
        }
        Ok(None)
    }

    fn mark(&self) -> Result<Marker> {
        self.enter()?;
        // SAFETY: both handles are live.
        unsafe { call!(cuEventRecord(self.event, self.stream))? };
        Ok(Marker(self.event.expose_provenance()))
    }

    fn wait_for(&self, marker: Marker) -> Result<()> {
        if marker == Marker::PASSED {
            return Ok(());
        }
        self.enter()?;
        let event = ptr::with_exposed_provenance_mut(marker.0);
        // SAFETY: a marker is a borrowed `Event`'s or a stream's, and streams are never dropped.
        unsafe { call!(cuStreamWaitEvent(self.stream, event, 0)) }
    }

    fn is_idle(&self) -> Result<bool> {
        if self.is_captured()? {
            return Ok(false);
        }
        self.gpu.bind()?;
        // SAFETY: the stream is live.
        match unsafe { api::cuStreamQuery(self.stream) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            result => check("cuStreamQuery", result).map(|()| true),
        }
    }

    fn synchronize(&self) -> Result<()> {
        self.enter()?;
        // SAFETY: the stream is live.
        unsafe { call!(cuStreamSynchronize(self.stream)) }
    }

    fn take_failures(&self, latest: &dyn Fn() -> u64) -> Result<Vec<Failure>> {
        self.mailbox.take(|| self.synchronize(), latest)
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
