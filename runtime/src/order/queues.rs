//! A device's queues, and who holds them.

use super::{Queue, Report, Span};
use crate::Result;
use crate::backend::Backend;
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::{Mutex, OnceLock};

#[derive(Default)]
pub(crate) struct Queues {
    all: Mutex<Vec<&'static Queue>>,
    free: Mutex<VecDeque<&'static Queue>>,
    spare: OnceLock<Lease>,
}

/// The use of a queue, by a `Stream` or as a thread's default. Giving it up calls no driver.
pub(crate) struct Lease {
    pub queue: &'static Queue,
    home: &'static Queues,
}

impl Queues {
    /// Takes an idle queue or makes one. Only one thread may launch on a `private` lease.
    pub fn lease(&'static self, backend: &'static dyn Backend, private: bool) -> Result<Lease> {
        let lease = match self.reuse()? {
            Some(lease) => lease,
            None => {
                let raw = backend.new_stream()?;
                let mut all = lock(&self.all);
                let queue = &*Box::leak(Box::new(Queue::new(raw, all.len())));
                all.push(queue);
                Lease { queue, home: self }
            }
        };
        lease.queue.set_private(private);
        Ok(lease)
    }

    /// A queue that is busy would make its new holder wait for a stranger's work, and one with
    /// unreported failures would show them to a stranger, so both are passed over.
    fn reuse(&'static self) -> Result<Option<Lease>> {
        const TRIES: usize = 4;
        /// With this many queues set aside, their failures go to stderr instead.
        const SET_ASIDE: usize = 256;
        let tries = lock(&self.free).len().min(TRIES);
        for _ in 0..tries {
            let Some(queue) = lock(&self.free).pop_front() else {
                break;
            };
            let lease = Lease { queue, home: self };
            if !queue.raw.is_idle()? {
                continue;
            }
            queue.collect(Span::EMPTY, &mut Report::default())?;
            if queue.has_failures() && lock(&self.free).len() < SET_ASIDE {
                continue;
            }
            drop(queue.abandon());
            return Ok(Some(lease));
        }
        Ok(None)
    }

    /// The default queue of all threads that are running their thread-local destructors.
    pub(super) fn spare(&'static self, backend: &'static dyn Backend) -> Result<&'static Queue> {
        if let Some(lease) = self.spare.get() {
            return Ok(lease.queue);
        }
        let lease = self.lease(backend, false)?;
        Ok(self.spare.get_or_init(|| lease).queue)
    }

    pub(super) fn all(&self) -> Vec<&'static Queue> {
        lock(&self.all).clone()
    }

    /// Waits for all work on the device.
    pub fn synchronize(&self, backend: &dyn Backend) -> Result<()> {
        let queues = self.all();
        let stamps: Vec<u64> = queues.iter().map(|queue| queue.end_epoch()).collect();
        backend.synchronize()?;
        for (queue, stamp) in queues.into_iter().zip(stamps) {
            queue.finish(stamp);
        }
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.home.free).push_back(self.queue);
    }
}
