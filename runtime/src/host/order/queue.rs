//! A backend's stream, with the counters that ordering needs.

use super::journal::Journal;
use super::{Report, ledger, sentry, thread};
use crate::backend::{Backend, Failure, Marker, RawStream};
use crate::base::sync::lock;
use crate::{Device, Result};
use std::any::Any;
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, Weak};

/// Who can reach a queue's stream.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Any thread, at any time.
    Ordinary,
    /// Only the thread that holds it, so that thread moves the marker past each use.
    PerThread,
    /// Only a thread that has borrowed it from another library, which moves this marker past each use.
    Relay(Marker),
}

/// Queues are reused and never destroyed, so a buffer can name one without keeping a count.
/// The alignment keeps two threads' queues off each other's cache lines.
#[repr(align(128))]
pub(crate) struct Queue {
    pub raw: Box<dyn RawStream>,
    /// No other queue has it, on any device.
    pub number: usize,
    /// Its device's index.
    pub(super) device: usize,
    pub(super) backend: &'static dyn Backend,
    pub kind: Kind,
    /// Work is stamped with the epoch *after* it is submitted, and a wait ends the epoch *before*
    /// it starts. So the wait covers all work with that stamp, even if other threads submit more.
    epoch: AtomicU64,
    /// All work with a stamp up to this one has finished.
    finished: AtomicU64,
    /// The marker, and the last stamp that it covers.
    marker: Mutex<Option<(Marker, u64)>>,
    pub(super) journal: Journal,
    pub(super) turns: Mutex<()>,
    /// Whether only one thread gives it work, and so needs no lock for its turn.
    is_private: AtomicBool,
    /// Whether its stream is another library's, whose waits report no panic.
    is_adopted: AtomicBool,
    /// The work with earlier tickets was that of earlier holders.
    first_ticket: AtomicU64,
    /// All work with a ticket before this one has finished.
    finished_tickets: AtomicU64,
    /// What that work printed has been written out, up to this ticket.
    printed_tickets: AtomicU64,
    /// How many [`Launched`] there are.
    events: AtomicUsize,
    /// Other libraries' handles to the stream.
    outsiders: Mutex<Vec<Weak<dyn Any + Send + Sync>>>,
}

/// All that a queue had been given at some moment.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    stamp: u64,
    ticket: u64,
}

impl Queue {
    pub fn new(device: Device, raw: Box<dyn RawStream>, kind: Kind) -> &'static Queue {
        let marker = match kind {
            Kind::Relay(marker) => Some((marker, u64::MAX)),
            Kind::Ordinary | Kind::PerThread => None,
        };
        ledger::enrol(|number| Queue {
            raw,
            number,
            device: device.index(),
            backend: device.backend(),
            kind,
            epoch: AtomicU64::new(1),
            finished: AtomicU64::new(0),
            marker: Mutex::new(marker),
            journal: Journal::new(),
            turns: Mutex::new(()),
            is_private: AtomicBool::new(false),
            is_adopted: AtomicBool::new(false),
            first_ticket: AtomicU64::new(0),
            finished_tickets: AtomicU64::new(0),
            printed_tickets: AtomicU64::new(0),
            events: AtomicUsize::new(0),
            outsiders: Mutex::default(),
        })
    }

    /// Keeps the queue from being reused while `outsider` lives.
    pub fn reserve_for(&self, outsider: Weak<dyn Any + Send + Sync>) {
        let mut outsiders = lock(&self.outsiders);
        outsiders.retain(|earlier| earlier.strong_count() > 0);
        outsiders.push(outsider);
    }

    pub(super) fn is_reserved(&self) -> bool {
        (lock(&self.outsiders).iter()).any(|outsider| outsider.strong_count() > 0)
    }

    /// Gives the queue to a new holder, who hears nothing of earlier ones' failures.
    pub(super) fn change_holder(&self, is_private: bool) -> Result<()> {
        // The new holder's stream is another one, and a later marker has to cover earlier work.
        if let (Kind::PerThread, Some((marker, _))) = (self.kind, *lock(&self.marker)) {
            self.raw.wait_for(marker)?;
        }
        self.is_private.store(is_private, Relaxed);
        self.is_adopted.store(false, Relaxed);
        self.first_ticket.store(self.journal.head(), Relaxed);
        Ok(())
    }

    #[inline]
    pub(super) fn is_private(&self) -> bool {
        self.is_private.load(Relaxed)
    }

    /// Has its panics printed, and reported by launches, for as long as its holder has it.
    pub fn adopt(&'static self) -> Result<&'static Queue> {
        if !self.is_adopted() && self.backend.capabilities().native.is_none() {
            sentry::start()?;
        }
        self.is_adopted.store(true, Relaxed);
        Ok(self)
    }

    #[inline]
    pub fn is_adopted(&self) -> bool {
        self.is_adopted.load(Relaxed)
    }

    /// The failures that are known of this thread's launches in the device's adopted queues, and of other
    /// libraries' graphs. Another thread's are left for it, as its waits would otherwise miss them.
    pub fn take_news(&self) -> Report {
        Report::new(
            ledger::take_adopted(self.device, thread::number()),
            Vec::new(),
        )
    }

    pub(super) fn first_ticket(&self) -> u64 {
        self.first_ticket.load(Relaxed)
    }

    pub(super) fn has_events(&self) -> bool {
        self.events.load(Relaxed) != 0
    }

    /// Whether any thread can give work to both queues, on the same device.
    pub fn is_beside(&self, other: &Queue) -> bool {
        self.device == other.device && (self.kind, other.kind) == (Kind::Ordinary, Kind::Ordinary)
    }

    /// The stamp for work that has just been submitted. It is never zero.
    #[inline]
    pub fn stamp(&self) -> u64 {
        let stamp = self.epoch.load(Acquire);
        if let Kind::PerThread = self.kind {
            self.cover(stamp);
        }
        stamp
    }

    /// Lets other threads wait for this stamp without the stream.
    #[cold]
    fn cover(&self, stamp: u64) {
        if self.marker_after(stamp).is_err() {
            // If this fails too, the device is beyond use, and they will be told so.
            let _ = self.wait_with(|raw| raw.synchronize());
        }
    }

    #[inline]
    pub(super) fn has_finished(&self, stamp: u64) -> bool {
        self.finished.load(Acquire) >= stamp
    }

    /// Whether all work with an earlier ticket is known to have finished.
    pub(super) fn has_finished_before(&self, ticket: u64) -> bool {
        self.finished_tickets.load(Relaxed) >= ticket
    }

    pub(super) fn finish_before(&self, ticket: u64) {
        self.finished_tickets.fetch_max(ticket, Release);
    }

    /// Whether all work has finished. That is remembered, so that an exit need not ask again.
    pub fn is_idle(&self) -> Result<bool> {
        let head = self.journal.head();
        let is_idle = self.raw.is_idle()?;
        if is_idle {
            self.finish_before(head);
        }
        Ok(is_idle)
    }

    /// Comes before a wait for the whole stream.
    pub(super) fn end_epoch(&self) -> Progress {
        Progress {
            ticket: self.journal.head(),
            stamp: self.epoch.fetch_add(1, AcqRel),
        }
    }

    /// Comes after that wait.
    pub(super) fn finish(&self, progress: Progress) {
        self.finished.fetch_max(progress.stamp, Release);
        self.finish_before(progress.ticket);
    }

    /// Runs a call that waits for the whole stream, and returns a stamp that has finished.
    pub fn wait_with(&self, wait: impl FnOnce(&dyn RawStream) -> Result<()>) -> Result<u64> {
        let progress = self.end_epoch();
        wait(&*self.raw)?;
        self.finish(progress);
        Ok(progress.stamp)
    }

    /// Makes later work in this queue wait for the work in `other` that has this stamp.
    pub(super) fn follow(&self, other: &Queue, stamp: u64) -> Result<()> {
        if other.has_finished(stamp) || !self.backend.is_like(other.backend) {
            return other.reach(stamp);
        }
        self.raw.wait_for(other.marker_after(stamp)?.0)
    }

    /// Blocks the host until the work with this stamp has finished.
    pub fn reach(&self, stamp: u64) -> Result<()> {
        if self.has_finished(stamp) {
            return Ok(());
        }
        let (marker, covered) = self.marker_after(stamp)?;
        self.raw.reach(marker)?;
        // A relay's marker moves on without ending an epoch.
        if !matches!(self.kind, Kind::Relay(_)) {
            self.finished.fetch_max(covered, Release);
        }
        Ok(())
    }

    /// Blocks the host until the marker has been reached, which needs no stream.
    pub(super) fn reach_marker(&self) -> Result<()> {
        let marker = *lock(&self.marker);
        marker.map_or(Ok(()), |(marker, _)| self.raw.reach(marker))
    }

    /// A marker that follows the work with this stamp, and the last stamp that it covers. Another
    /// thread may move it, but only further on.
    fn marker_after(&self, stamp: u64) -> Result<(Marker, u64)> {
        let mut latest = lock(&self.marker);
        match *latest {
            Some((marker, covered)) if covered >= stamp => Ok((marker, covered)),
            _ => {
                let covered = self.end_epoch().stamp;
                Ok(*latest.insert((self.raw.move_marker()?, covered)))
            }
        }
    }

    /// Keeps the failure of a launch that ran at once.
    #[cold]
    pub fn fail(&self, ticket: u64, failure: Failure) {
        ledger::add(self, ticket, failure);
    }

    pub(super) fn write_printed(&self) -> Result<()> {
        let finished = self.finished_tickets.load(Acquire);
        if self.kind == Kind::PerThread {
            // Between turns, the marker is past every launch.
            let _no_launch = lock(&self.turns);
            self.raw.write_printed(&|| self.reach_marker())?;
        } else {
            self.raw.write_printed(&|| self.raw.synchronize())?;
        }
        self.printed_tickets.fetch_max(finished, Release);
        Ok(())
    }

    pub(super) fn has_printed_before(&self, ticket: u64) -> bool {
        self.printed_tickets.load(Acquire) >= ticket
    }

    /// The holder's work so far.
    pub fn launched(&'static self) -> Launched {
        self.events.fetch_add(1, Relaxed);
        Launched {
            queue: self,
            tickets: self.first_ticket()..self.journal.head(),
        }
    }
}

/// Some of a queue's work, whose failures can be asked for apart from those of later work.
pub(crate) struct Launched {
    queue: &'static Queue,
    tickets: Range<u64>,
}

impl Launched {
    /// The work must have finished.
    pub fn take_failures(&self) -> Report {
        let mut failures = ledger::take_for_tickets(self.queue, self.tickets.clone());
        if self.queue.is_adopted() {
            failures.extend(ledger::take_replayed(self.queue.device));
        }
        Report::new(failures, vec![self.queue])
    }
}

impl Drop for Launched {
    fn drop(&mut self) {
        self.queue.events.fetch_sub(1, Relaxed);
    }
}
