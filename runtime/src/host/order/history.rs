//! What has been done to one allocation, and on which queues.
//!
//! The borrow checker lets many threads read a buffer or one write it, and launches keep the
//! borrow until they have been noted here. That is why relaxed accesses are enough, and why only
//! the fields that readers change need read-modify-write operations. `memory::sharing` keeps to the
//! same rule where there is no borrow.

use super::{Queue, clock};
use crate::Result;
use crate::base::sync::GrowingMap;
use std::iter;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

pub(crate) struct History {
    /// By the number of the queue.
    visits: GrowingMap<Visit>,
    /// The start of a list of the visits since the latest write. No others cost anything.
    recent: AtomicUsize,
    /// Whether there are uses that the latest writer's queue does not follow.
    read_elsewhere: AtomicBool,
    /// Whether the latest writes are known to have finished.
    is_written: AtomicBool,
}

const END: usize = usize::MAX;

struct Visit {
    queue: &'static Queue,
    /// The stamp of the queue's latest use, or zero if it has had none since another queue wrote.
    used: AtomicU64,
    /// The stamp of the latest write, or zero if another queue made it.
    wrote: AtomicU64,
    /// Whether the queue follows every write.
    can_read: AtomicBool,
    is_recent: AtomicBool,
    /// The queue of the next recent visit.
    next: AtomicUsize,
}

impl Visit {
    #[inline]
    fn note_read(&self, stamp: u64) {
        // Usually equal, so threads that share an input do not fight over its cache line.
        if self.used.load(Relaxed) < stamp {
            self.used.fetch_max(stamp, Relaxed);
        }
    }
}

impl History {
    /// The stamp of work that another library is yet to submit: no marker made so far covers it.
    pub const UNSUBMITTED: u64 = u64::MAX;

    pub fn new() -> History {
        History {
            visits: GrowingMap::new(),
            recent: AtomicUsize::new(END),
            read_elsewhere: AtomicBool::new(false),
            is_written: AtomicBool::new(false),
        }
    }

    /// The queue's visit, which is then among the recent ones.
    fn visit(&self, queue: &'static Queue) -> &Visit {
        let visit = self.visits.get_or_insert(queue.number, || Visit {
            queue,
            used: AtomicU64::new(0),
            wrote: AtomicU64::new(0),
            can_read: AtomicBool::new(false),
            is_recent: AtomicBool::new(false),
            next: AtomicUsize::new(END),
        });
        if !visit.is_recent.load(Relaxed) && !visit.is_recent.swap(true, Relaxed) {
            self.recent.update(Release, Relaxed, |next| {
                visit.next.store(next, Relaxed);
                queue.number
            });
        }
        visit
    }

    fn recent(&self) -> impl Iterator<Item = &Visit> {
        let find = |link: &AtomicUsize| match link.load(Acquire) {
            END => None,
            queue => self.visits.get(queue),
        };
        iter::successors(find(&self.recent), move |visit| find(&visit.next))
    }

    /// Makes `queue` wait for the latest write, and before a write for the reads since then too.
    pub fn prepare(&self, queue: &'static Queue, writes: bool) -> Result<()> {
        if self.is_prepared(queue, writes) {
            return Ok(());
        }
        let own = self.visit(queue);
        clock::advance();
        if writes || !self.is_written.load(Acquire) {
            let mut has_finished = true;
            for (other, stamp) in self.conflicts(writes) {
                has_finished &= other.has_finished(stamp);
                if other.number != queue.number {
                    queue.follow(other, stamp)?;
                }
            }
            self.is_written.store(has_finished && !writes, Release);
        }
        if !writes {
            self.read_elsewhere.store(true, Relaxed);
            own.can_read.store(true, Release);
        }
        Ok(())
    }

    /// Whether [`prepare`](Self::prepare) has nothing to do.
    #[inline(always)]
    pub fn is_prepared(&self, queue: &Queue, writes: bool) -> bool {
        self.visits
            .get(queue.number)
            .is_some_and(|own| match writes {
                true => self.is_alone(own),
                false => own.can_read.load(Acquire),
            })
    }

    /// Notes a use for which the queue [was prepared](Self::is_prepared) already.
    #[inline(always)]
    pub fn note_prepared(&self, queue: &Queue, stamp: u64, writes: bool) {
        match self.visits.get(queue.number) {
            Some(own) if writes => {
                own.used.store(stamp, Relaxed);
                own.wrote.store(stamp, Relaxed);
            }
            Some(own) => own.note_read(stamp),
            None => {}
        }
    }

    /// Notes a use that follows all that it conflicts with.
    pub fn note(&self, queue: &'static Queue, stamp: u64, writes: bool) {
        let own = self.visit(queue);
        if writes && !self.is_alone(own) {
            self.forget_uses(own);
        }
        self.note_prepared(queue, stamp, writes);
    }

    /// Notes a use beside the others, so that there may be several latest writes.
    pub fn add(&self, queue: &'static Queue, stamp: u64, writes: bool) {
        self.add_stamps(queue, stamp, if writes { stamp } else { 0 });
        self.unprepare();
    }

    /// Adds other histories of the same memory, likewise.
    pub fn absorb<'a>(&self, others: impl Iterator<Item = &'a History>) {
        for theirs in others.flat_map(History::recent) {
            let (queue, used) = (theirs.queue, theirs.used.load(Relaxed));
            if !queue.has_finished(used) {
                self.add_stamps(queue, used, theirs.wrote.load(Relaxed));
            }
        }
        self.unprepare();
    }

    fn add_stamps(&self, queue: &'static Queue, used: u64, wrote: u64) {
        let own = self.visit(queue);
        own.used.fetch_max(used, Relaxed);
        own.wrote.fetch_max(wrote, Relaxed);
    }

    fn unprepare(&self) {
        (self.recent()).for_each(|visit| visit.can_read.store(false, Relaxed));
        self.read_elsewhere.store(true, Relaxed);
        self.is_written.store(false, Relaxed);
    }

    /// Whether the latest write and every read since were on this visit's queue.
    #[inline]
    fn is_alone(&self, visit: &Visit) -> bool {
        visit.wrote.load(Relaxed) != 0 && !self.read_elsewhere.load(Relaxed)
    }

    /// A write follows all earlier uses, so whatever follows the write follows them too.
    fn forget_uses(&self, own: &Visit) {
        for visit in self.recent() {
            let is_own = visit.queue.number == own.queue.number;
            visit.used.store(0, Relaxed);
            visit.wrote.store(0, Relaxed);
            visit.can_read.store(is_own, Relaxed);
            visit.is_recent.store(is_own, Relaxed);
        }
        own.next.store(END, Relaxed);
        self.recent.store(own.queue.number, Release);
        self.read_elsewhere.store(false, Relaxed);
        self.is_written.store(false, Relaxed);
    }

    /// The work that a read or a write must follow.
    fn conflicts(&self, writes: bool) -> impl Iterator<Item = (&'static Queue, u64)> {
        self.recent().filter_map(move |visit| {
            let stamp = if writes { &visit.used } else { &visit.wrote }.load(Relaxed);
            (stamp != 0).then_some((visit.queue, stamp))
        })
    }

    /// Blocks the host until it can read the memory, or write it.
    pub fn finish(&self, writes: bool) -> Result<()> {
        (self.conflicts(writes)).try_for_each(|(queue, stamp)| queue.reach(stamp))
    }

    /// The work in other queues than `own` that a read or a write must follow.
    pub fn beside(&self, own: &Queue, writes: bool) -> impl Iterator<Item = (&'static Queue, u64)> {
        self.conflicts(writes)
            .filter(|it| it.0.number != own.number)
    }

    /// A queue that made a latest write.
    pub fn writer(&self) -> Option<&'static Queue> {
        self.conflicts(false).next().map(|(queue, _)| queue)
    }
}

#[cfg(test)]
mod tests {
    use super::History;
    use crate::host::order::{Lease, Queues};
    use crate::{Device, Result};

    #[test]
    fn a_use_looks_only_at_the_queues_that_it_may_have_to_follow() -> Result<()> {
        let leases = (0..100).map(|_| Lease::new(Device::cpu(), false));
        let queues = Vec::from_iter(
            leases
                .collect::<Result<Vec<_>>>()?
                .iter()
                .map(|it| it.queue),
        );
        let (parts, whole) = ([(); 100].map(|()| History::new()), History::new());
        for (part, queue) in parts.iter().zip(&queues) {
            part.note(queue, History::UNSUBMITTED, true);
        }
        whole.absorb(parts.iter());
        assert_eq!(whole.conflicts(false).count(), 100);
        whole.note(queues[7], queues[7].stamp(), true);
        assert_eq!(whole.recent().count(), 1);
        whole.prepare(queues[99], false)?;
        assert!(whole.is_prepared(queues[99], false) && whole.recent().count() == 2);

        // What has finished is not even taken in.
        Queues::synchronize(Device::cpu())?;
        let later = History::new();
        later.absorb([&whole].into_iter());
        assert_eq!(later.recent().count(), 0);
        Ok(())
    }
}
