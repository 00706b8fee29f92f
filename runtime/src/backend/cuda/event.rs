//! A CUDA event that keeps time.

use super::Gpu;
use super::driver::{api, call, check};
use crate::Result;
use crate::backend::{Marker, RawEvent};
use cudarc::driver::sys::{CUevent, CUevent_record_flags, CUresult, CUstream};
use std::any::Any;
use std::ptr;
use std::time::Duration;

pub(super) struct TimedEvent {
    gpu: &'static Gpu,
    event: CUevent,
}

// SAFETY: any thread may use an event once it has made its context current.
unsafe impl Send for TimedEvent {}
// SAFETY: the driver synchronises calls on it.
unsafe impl Sync for TimedEvent {}

impl TimedEvent {
    /// In a stream that is capturing a graph, it is recorded by each replay.
    ///
    /// # Safety
    ///
    /// `stream` is a live stream of this GPU.
    pub unsafe fn record(
        gpu: &'static Gpu,
        stream: CUstream,
        is_capturing: bool,
    ) -> Result<TimedEvent> {
        let external = CUevent_record_flags::CU_EVENT_RECORD_EXTERNAL as u32;
        gpu.bind()?;
        let mut event = ptr::null_mut();
        // SAFETY: the context is current, and the handles are live.
        unsafe {
            call!(cuEventCreate(&mut event, 0))?;
            let made = TimedEvent { gpu, event };
            match is_capturing {
                true => call!(cuEventRecordWithFlags(event, stream, external))?,
                false => call!(cuEventRecord(event, stream))?,
            }
            Ok(made)
        }
    }
}

/// Whether an event that keeps time has been recorded yet.
///
/// # Safety
///
/// The event is live, and its context is current.
pub(crate) unsafe fn has_been_recorded(event: CUevent) -> bool {
    // SAFETY: as the caller promises.
    let timed = unsafe { (api().cuEventElapsedTime)(&mut 0.0, event, event) };
    timed != CUresult::CUDA_ERROR_INVALID_HANDLE
}

impl RawEvent for TimedEvent {
    fn marker(&self) -> Marker {
        Marker(self.event.expose_provenance())
    }

    fn is_complete(&self) -> Result<bool> {
        self.gpu.bind()?;
        // SAFETY: the event is live.
        match unsafe { (api().cuEventQuery)(self.event) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            result => check("cuEventQuery", result).map(|()| true),
        }
    }

    fn synchronize(&self) -> Result<()> {
        self.gpu.bind()?;
        // SAFETY: the event is live.
        unsafe { call!(cuEventSynchronize(self.event)) }
    }

    fn since(&self, earlier: &dyn RawEvent) -> Result<Duration> {
        let earlier: &TimedEvent = (earlier as &dyn Any)
            .downcast_ref()
            .expect("one device has one kind of event");
        self.gpu.bind()?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are live.
        unsafe {
            call!(cuEventElapsedTime(
                &mut milliseconds,
                earlier.event,
                self.event
            ))?
        };
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1000.0).unwrap_or_default())
    }
}

impl Drop for TimedEvent {
    fn drop(&mut self) {
        // SAFETY: the event is live, and the driver keeps it for the streams that wait for it.
        let _ = (self.gpu.bind()).and_then(|()| unsafe { call!(cuEventDestroy_v2(self.event)) });
    }
}
