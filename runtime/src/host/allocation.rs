//! Untyped device memory that knows its own history.

use crate::order::thread::default_queue;
use crate::order::{History, Report, Span};
use crate::{Device, Error, ErrorKind, Result};
use std::alloc::Layout;

pub(crate) struct Allocation {
    pub device: Device,
    /// The first element. It is aligned and not null, even if there are no bytes.
    pub address: u64,
    /// What the backend gave, with the padding for alignment.
    whole: Option<(u64, usize)>,
    pub history: History,
}

impl Allocation {
    /// What CUDA promises, so that alignment is the same on every device.
    const MIN_ALIGNMENT: usize = 256;

    /// Allocates `len` elements on the current device.
    pub fn new(element: Layout, name: &str, len: usize, zeroed: bool) -> Result<Box<Allocation>> {
        let device = Device::current()?;
        let failed = |error: Error| {
            let size = element.size() as u128 * len as u128;
            error.context(format_args!(
                "cannot allocate {len} elements of `{name}` ({size} bytes) on {device}"
            ))
        };
        let alignment = element.align().max(Self::MIN_ALIGNMENT);
        let padding = alignment.saturating_sub(device.limits().alignment);
        let bytes = (element.size().checked_mul(len))
            .and_then(|bytes| bytes.checked_add(padding))
            .filter(|&bytes| isize::try_from(bytes).is_ok())
            .ok_or_else(|| failed(Error::new(ErrorKind::OutOfMemory, "the size overflows")))?;

        let mut allocation = Box::new(Allocation {
            device,
            address: alignment as u64,
            whole: None,
            history: History::new(),
        });
        if bytes > padding {
            let queue = default_queue(device).map_err(failed)?;
            let base = queue.raw.allocate(bytes, zeroed).map_err(failed)?;
            allocation.address = base.next_multiple_of(alignment as u64);
            allocation.whole = Some((base, bytes));
            allocation
                .history
                .note_write(queue, queue.stamp(), Span::EMPTY);
        }
        Ok(allocation)
    }

    /// Copies from the host, after all earlier uses, and waits.
    ///
    /// # Safety
    ///
    /// `from` is readable, `to` is within the allocation, and the caller borrows it exclusively.
    pub unsafe fn write(&self, from: *const u8, to: u64, bytes: usize) -> Result<()> {
        let queue = default_queue(self.device)?;
        self.history.prepare(queue, true)?;
        // SAFETY: the caller vouches for the ranges, and the queue now follows every other use.
        let stamp = queue.wait_with(|raw| unsafe { raw.upload(from, to, bytes) })?;
        self.history.note_write(queue, stamp, Span::EMPTY);
        Ok(())
    }

    /// Copies to the host, after the latest write, and reports the panics that led to it.
    ///
    /// # Safety
    ///
    /// `from` is within the allocation, `to` is writable, and nobody borrows it exclusively.
    pub unsafe fn read(&self, from: u64, to: *mut u8, bytes: usize) -> Result<()> {
        let queue = default_queue(self.device)?;
        self.history.prepare(queue, false)?;
        // SAFETY: the caller vouches for the ranges, and the queue now follows the latest write.
        let stamp = queue.wait_with(|raw| unsafe { raw.download(from, to, bytes) })?;
        self.history.note_read(queue, stamp);
        let mut report = Report::default();
        self.history.collect(&mut report)?;
        report.deliver()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // The writer's queue serves rather than this thread's, which may be gone already.
        let (Some((base, bytes)), Some(queue)) = (self.whole, self.history.writer()) else {
            return;
        };
        let ordered = self.history.prepare(queue, true).map(drop);
        // If even waiting fails, the device is beyond use, and leaking is the safe course.
        if ordered
            .or_else(|_| self.device.backend().synchronize())
            .is_ok()
        {
            // SAFETY: every use has finished or comes earlier in this queue, and no more can start.
            let _ = unsafe { queue.raw.free(base, bytes) };
        }
    }
}
