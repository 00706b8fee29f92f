//! Launches within a capture that another library has begun.
//!
//! That library replays its graph when and where it likes. So each capture has a mailbox of its own,
//! which lists its first panics and counts the rest, and so never fills.

use super::Gpu;
use super::driver::call;
use super::mailbox::{Desk, Mailbox};
use super::stream::CudaStream;
use crate::Result;
use crate::backend::{Failure, Launch, RawStream};
use crate::base::sync::lock;
use cudarc::driver::sys::{CUstreamCaptureMode, CUstreamCaptureStatus};
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

/// Those of a GPU. They are kept for good, as nothing tells when a graph has been destroyed.
#[derive(Default)]
pub(super) struct Captures(Mutex<Vec<Capture>>);

struct Capture {
    /// The driver's number for it, and the stream's. Two streams of one capture may run at once.
    key: (u64, usize),
    mailbox: &'static Mailbox,
    launches: u64,
}

impl Captures {
    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    /// What replays have reported since the last call.
    pub fn take_failures(&self) -> Vec<Failure> {
        let captures = lock(&self.0);
        let failures = captures.iter().flat_map(|it| it.mailbox.take(0));
        failures.map(|(_, failure)| failure).collect()
    }
}

impl CudaStream {
    /// # Safety
    ///
    /// That of [`RawStream::join_capture`].
    pub(super) unsafe fn join(&self, launch: &mut Launch<'_>) -> Result<()> {
        // A kernel that cannot panic never looks at its mailbox.
        let (mailbox, ticket) = match launch.function.failure_words {
            0 => (self.mailbox(), 0),
            _ => self.mailbox_of_capture()?,
        };
        launch.ticket = ticket;
        // SAFETY: the caller vouches for the launch.
        unsafe { self.in_a_graph(self.stream, mailbox).launch(launch) }.map(drop)
    }

    /// The mailbox, and a ticket that no other launch has there.
    fn mailbox_of_capture(&self) -> Result<(&'static Mailbox, u64)> {
        let (mut status, mut id) = (CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE, 0);
        let none = ptr::null_mut();
        self.gpu.bind()?;
        // SAFETY: the stream is live, and the pointers are valid or may be null.
        unsafe {
            call!(cuStreamGetCaptureInfo_v2(
                self.stream,
                &mut status,
                &mut id,
                none,
                none,
                none
            ))?
        };
        let key = (id, ptr::from_ref(self).addr());
        let known = |captures: &mut [Capture]| {
            let capture = captures.iter_mut().rfind(|it| it.key == key)?;
            capture.launches += 1;
            Some((capture.mailbox, capture.launches))
        };
        if let Some(known) = known(&mut lock(&self.gpu.joined.0)) {
            return Ok(known);
        }
        // SAFETY: the context is current, and a desk is never freed.
        let mailbox = unsafe {
            let mailbox = Mailbox::new(self.gpu)?;
            // A launch has the same id in each replay, and would seem to have reported its panic already.
            call!(cuMemsetD32Async(
                mailbox.desk,
                0,
                Desk::LATEST_WORDS,
                self.stream
            ))?;
            mailbox
        };
        let launches = 0;
        lock(&self.gpu.joined.0).push(Capture {
            key,
            mailbox,
            launches,
        });
        Ok((mailbox, launches))
    }
}

impl Gpu {
    /// Makes calls that touch no captured stream, but that another library's capture would forbid and be
    /// spoilt by.
    pub(super) fn beside_captures<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.has_other_streams.load(Relaxed) {
            return work();
        }
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the pointer is valid.
        let mut exchange = || unsafe { call!(cuThreadExchangeStreamCaptureMode(&mut mode)) };
        exchange()?;
        let outcome = work();
        exchange().and(outcome)
    }
}
