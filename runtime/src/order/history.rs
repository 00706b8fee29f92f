//! What has been done to one allocation, and on which queues.
//!
//! The borrow checker lets many threads read a buffer or one write it, and launches keep the
//! borrow until they have been noted here. That is why relaxed accesses are enough, and why only
//! the fields that readers change need read-modify-write operations.

use super::{Queue, Report, Span};
use crate::Result;
use crate::sync::GrowingList;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct History(GrowingList<Visit>);

struct Visit {
    queue: &'static Queue,
    /// The stamp of the queue's latest use, or zero if it has had none since another queue wrote.
    used: AtomicU64,
    /// The stamp of the latest write, or zero if another queue made it.
    wrote: AtomicU64,
    /// The queue's launches that the contents may have come from.
    first_source: AtomicU64,
    last_source: AtomicU64,
}

impl Visit {
    #[inline]
    fn is_on(&self, queue: &Queue) -> bool {
        ptr::eq(self.queue, queue)
    }

    #[inline]
    fn sources(&self) -> Span {
        Span {
            first: self.first_source.load(Relaxed),
            last: self.last_source.load(Relaxed),
        }
    }

    #[inline]
    fn set_sources(&self, sources: Span) {
        self.first_source.store(sources.first, Relaxed);
        self.last_source.store(sources.last, Relaxed);
    }
}

impl History {
    pub fn new() -> History {
        History(GrowingList::new())
    }

    #[inline]
    fn visit(&self, queue: &'static Queue) -> &Visit {
        let first_visit = || Visit {
            queue,
            used: AtomicU64::new(0),
            wrote: AtomicU64::new(0),
            first_source: AtomicU64::new(Span::EMPTY.first),
            last_source: AtomicU64::new(Span::EMPTY.last),
        };
        self.0.find_or_push(|visit| visit.is_on(queue), first_visit)
    }

    /// Makes `queue` wait for the latest write.
    #[inline]
    pub fn before_read(&self, queue: &'static Queue) -> Result<()> {
        if self.visit(queue).used.load(Relaxed) != 0 {
            return Ok(());
        }
        self.follow_others(queue, |visit| &visit.wrote)
    }

    /// Makes `queue` wait for every use.
    #[inline]
    pub fn before_write(&self, queue: &Queue) -> Result<()> {
        self.follow_others(queue, |visit| &visit.used)
    }

    #[inline]
    fn follow_others(&self, queue: &Queue, stamp: impl Fn(&Visit) -> &AtomicU64) -> Result<()> {
        for visit in self.0.iter() {
            let stamp = stamp(visit).load(Relaxed);
            if stamp != 0 && !visit.is_on(queue) {
                queue.follow(visit.queue, stamp)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn after_read(&self, queue: &'static Queue, stamp: u64) {
        let used = &self.visit(queue).used;
        // Usually equal, so threads that share an input do not fight over its cache line.
        if used.load(Relaxed) < stamp {
            used.fetch_max(stamp, Relaxed);
        }
    }

    /// Notes a write by the launches in `sources`, or by the host if that is empty.
    #[inline]
    pub fn after_write(&self, queue: &'static Queue, stamp: u64, sources: Span) {
        let own = self.visit(queue);
        if own.wrote.load(Relaxed) == 0 || self.0.iter().nth(1).is_some() {
            for visit in self.0.iter() {
                visit.used.store(0, Relaxed);
                visit.wrote.store(0, Relaxed);
            }
        }
        own.used.store(stamp, Relaxed);
        own.wrote.store(stamp, Relaxed);
        own.set_sources(own.sources().join(sources));
    }

    /// The launches on `queue` that the contents may have come from, and whether other queues
    /// have such launches too.
    #[inline]
    pub fn sources(&self, queue: &Queue) -> (Span, bool) {
        let (mut own, mut elsewhere) = (Span::EMPTY, false);
        for visit in self.0.iter() {
            if visit.is_on(queue) {
                own = visit.sources();
            } else {
                elsewhere |= !visit.sources().is_empty();
            }
        }
        (own, elsewhere)
    }

    /// Notes that the contents have been computed from those of `input`.
    pub fn derive_from(&self, input: &History) {
        for source in input.0.iter() {
            let sources = source.sources();
            if !sources.is_empty() {
                let visit = self.visit(source.queue);
                visit.set_sources(visit.sources().join(sources));
            }
        }
    }

    /// Takes the failures that the contents may have come from, once the host has waited for them.
    pub fn collect(&self, report: &mut Report) -> Result<()> {
        for visit in self.0.iter() {
            let sources = visit.sources();
            if !sources.is_empty() {
                visit.queue.collect(sources, report)?;
                visit.set_sources(Span::EMPTY);
            }
        }
        Ok(())
    }

    /// The queue that made the latest write.
    pub fn writer(&self) -> Option<&'static Queue> {
        let wrote = |visit: &&Visit| visit.wrote.load(Relaxed) != 0;
        self.0.iter().find(wrote).map(|visit| visit.queue)
    }
}
