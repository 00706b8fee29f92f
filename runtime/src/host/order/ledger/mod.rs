//! Follows failures through the journals, and keeps each until a wait that depends on it.
//!
//! A wait calls in here once its work has finished, and so does a queue before it reuses a page of
//! its journal. All that such work depends on has finished too, so its failures are there to be
//! fetched, and the entries that lead from them have not been overwritten.
//!
//! While no launch has failed or printed, all this comes to a lock and a look at each GPU's alarm.
//!
//! A failure is also filed by ticket and by thread, for the waits on streams, events and devices. Whichever wait
//! takes it first removes it for all.

mod follow;
mod pending;
mod ranges;
mod replayed;
mod tidy;

use super::{Queue, Report};
use crate::backend::{Backend, Failure};
use crate::base::error::warn;
use crate::base::sync::lock;
use pending::{Failed, Pending};
use ranges::Ranges;
use replayed::Replayed;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

struct Ledger {
    /// By their numbers.
    journals: Vec<Cursor>,
    /// Each device's index and backend.
    devices: Vec<(usize, &'static dyn Backend)>,
    /// The failures whose entries are yet to be followed, by queue and ticket.
    arrived: BTreeMap<(usize, u64), Vec<Failure>>,
    /// The next entry of each journal that is being followed: its time, queue and ticket, and where
    /// to stop. It has room for all, and is otherwise empty.
    merging: BinaryHeap<Reverse<(u64, usize, u64, u64)>>,
    pending: Pending,
    replayed: Replayed,
    /// What is to be printed once the lock has been let go.
    news: Vec<String>,
    dependencies: Dependencies,
    /// How many more failures and dependent buffers there can be before it is tidied.
    allowance: isize,
}

/// How far the ledger has come in one queue's journal.
struct Cursor {
    queue: &'static Queue,
    /// The first ticket that has not been overwritten.
    oldest: u64,
    /// The first that has not been followed.
    unseen: u64,
}

/// By the number of the buffer.
type Dependencies = BTreeMap<u64, Sources>;

/// What a read of a buffer has to bring to light.
#[derive(Clone, Default)]
struct Sources {
    /// By their numbers, some of which may have been reported.
    failures: Ranges,
    /// The queues in which it has passed through a kernel that prints, each with the ticket after
    /// the last such launch.
    printers: BTreeMap<usize, u64>,
}

impl Sources {
    fn is_empty(&self) -> bool {
        self.failures.is_empty() && self.printers.is_empty()
    }

    fn add(&mut self, other: &Sources) {
        self.failures.extend(other.failures.iter());
        (other.printers.iter()).for_each(|(&queue, &end)| self.add_printer(queue, end));
    }

    fn add_printer(&mut self, queue: usize, end: u64) {
        let known = self.printers.entry(queue).or_default();
        *known = end.max(*known);
    }
}

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger {
    journals: Vec::new(),
    devices: Vec::new(),
    arrived: BTreeMap::new(),
    merging: BinaryHeap::new(),
    pending: Pending::new(),
    replayed: Replayed::new(),
    news: Vec::new(),
    dependencies: BTreeMap::new(),
    allowance: tidy::LEAST_ALLOWANCE,
});

/// Whether an entry that prints may not have been followed.
static PRINTING: AtomicBool = AtomicBool::new(false);

/// Makes a queue, given its number.
pub(super) fn enrol(make: impl FnOnce(usize) -> Queue) -> &'static Queue {
    let mut ledger = lock(&LEDGER);
    let queue = &*Box::leak(Box::new(make(ledger.journals.len())));
    let (oldest, unseen) = (0, 0);
    ledger.journals.push(Cursor {
        queue,
        oldest,
        unseen,
    });
    ledger.merging.reserve(queue.number + 1);
    if ledger.devices.iter().all(|known| known.0 != queue.device) {
        ledger.devices.push((queue.device, queue.backend));
    }
    queue
}

pub(super) fn queues() -> Vec<&'static Queue> {
    lock(&LEDGER)
        .journals
        .iter()
        .map(|cursor| cursor.queue)
        .collect()
}

/// Comes after the entry has been written.
pub(super) fn note_printing() {
    PRINTING.store(true, Release);
}

/// Adds the failure of a launch that ran at once.
pub(super) fn add(queue: &Queue, ticket: u64, failure: Failure) {
    let mut ledger = lock(&LEDGER);
    (ledger.arrived.entry((queue.number, ticket)).or_default()).push(failure);
}

/// Lets the queue overwrite the entries before `ticket`, whose work has finished.
pub(super) fn release(queue: &Queue, ticket: u64) {
    up_to_date(|ledger| {
        let cursor = &mut ledger.journals[queue.number];
        (cursor.oldest, cursor.unseen) = (ticket, cursor.unseen.max(ticket));
    });
}

pub(super) fn take_for_buffers(buffers: &mut dyn Iterator<Item = u64>) -> Report {
    up_to_date(|ledger| {
        let mut sources = Sources::default();
        (buffers.filter_map(|buffer| ledger.dependencies.remove(&buffer)))
            .for_each(|each| sources.add(&each));
        let mut printers = Vec::new();
        for (number, end) in sources.printers {
            let queue = ledger.journals[number].queue;
            queue.finish_before(end);
            printers.extend((!queue.has_printed_before(end)).then_some(queue));
        }
        Report::new(
            ledger.take(ledger.pending.among(&sources.failures)),
            printers,
        )
    })
}

pub(super) fn take_for_tickets(queue: &Queue, tickets: Range<u64>) -> Vec<Failure> {
    up_to_date(|ledger| ledger.take(ledger.pending.with_tickets(queue, tickets)))
}

pub(super) fn take_for_thread(device: usize, thread: u64) -> Vec<Failure> {
    take_of_thread(device, thread, |_| true)
}

/// Only those that have reached adopted queues.
pub(super) fn take_adopted(device: usize, thread: u64) -> Vec<Failure> {
    take_of_thread(device, thread, |it| {
        it.is_adopted && it.ticket >= it.queue.first_ticket()
    })
}

/// A replay is no thread's own, so its failures go to whichever asks first.
fn take_of_thread(device: usize, thread: u64, is_wanted: fn(&Failed) -> bool) -> Vec<Failure> {
    up_to_date(|ledger| {
        let mut numbers = ledger.pending.of_thread(device, thread);
        numbers.retain(|&number| {
            ledger
                .pending
                .get_mut(number)
                .is_some_and(|it| is_wanted(it))
        });
        let mut failures = ledger.take(numbers);
        failures.extend(ledger.replayed.take(device));
        failures
    })
}

pub(super) fn take_replayed(device: usize) -> Vec<Failure> {
    up_to_date(|ledger| ledger.replayed.take(device))
}

/// Prints any new failures in adopted queues.
pub(super) fn look() {
    up_to_date(|_| ());
}

pub(super) fn take_all() -> Vec<Failure> {
    up_to_date(|ledger| {
        let mut all = ledger.take(ledger.pending.iter().map(|(number, _)| number).collect());
        all.extend(std::mem::take(&mut ledger.arrived).into_values().flatten());
        all
    })
}

/// Nothing in here waits for a device or writes to stderr while it has the lock.
fn up_to_date<R>(then: impl FnOnce(&mut Ledger) -> R) -> R {
    let mut ledger = lock(&LEDGER);
    let unreachable = ledger.update();
    let result = then(&mut ledger);
    let news = std::mem::take(&mut ledger.news);
    drop(ledger);
    news.into_iter().for_each(warn);
    drop(Report::new(unreachable, Vec::new()));
    result
}

impl Ledger {
    /// Gives the failures that no wait can ask for any more, if it has looked for them.
    fn update(&mut self) -> Vec<Failure> {
        self.fetch_failures();
        let is_printing = PRINTING.load(Acquire) && PRINTING.swap(false, AcqRel);
        let is_clear = self.pending.len() == 0 && self.dependencies.is_empty();
        if is_clear && self.arrived.is_empty() && !is_printing {
            return Vec::new();
        }
        // These can be in no entry but those that are about to be followed.
        let dropped = (self.allowance < 0).then(|| self.dropped_buffers());
        self.follow();
        dropped.map_or(Vec::new(), |dropped| self.tidy(dropped))
    }

    fn fetch_failures(&mut self) {
        for &(device, backend) in &self.devices {
            if !backend.has_new_failures() {
                continue;
            }
            let queues = self.journals.iter().map(|cursor| cursor.queue);
            for queue in queues.filter(|queue| queue.device == device) {
                for (ticket, failure) in queue.raw.take_failures(queue.journal.head()) {
                    self.news
                        .extend(queue.is_adopted().then(|| failure.to_string()));
                    (self.arrived.entry((queue.number, ticket)).or_default()).push(failure);
                }
            }
            for failure in backend.take_replayed_failures() {
                self.news.push(format!("in a replay of a graph, {failure}"));
                self.replayed.add(device, failure);
            }
        }
    }

    fn take(&mut self, numbers: Vec<u64>) -> Vec<Failure> {
        let taken = self.pending.take(numbers);
        if !taken.is_empty() && self.pending.len() == 0 {
            self.forget_reported();
        }
        taken
    }
}
