//! The failures that no wait has reported, by each of the ways in which one can ask for them.

use super::ranges::Ranges;
use crate::backend::Failure;
use crate::host::order::Queue;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub(super) struct Failed {
    pub queue: &'static Queue,
    pub ticket: u64,
    pub time: u64,
    /// The host thread that launched it.
    pub thread: u64,
    pub failure: Failure,
    /// Whether it was in an adopted queue, or has reached one through a buffer.
    pub is_adopted: bool,
}

/// Each has a number, which is never used again.
pub(super) struct Pending {
    next: u64,
    all: BTreeMap<u64, Failed>,
    /// By queue, ticket and number.
    by_ticket: BTreeSet<(usize, u64, u64)>,
    /// By device, thread and number.
    by_thread: BTreeSet<(usize, u64, u64)>,
}

impl Pending {
    pub const fn new() -> Pending {
        Pending {
            next: 0,
            all: BTreeMap::new(),
            by_ticket: BTreeSet::new(),
            by_thread: BTreeSet::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &Failed)> {
        self.all.iter().map(|(&number, failed)| (number, failed))
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut Failed> {
        self.all.get_mut(&number)
    }

    pub fn add(&mut self, failed: Failed) -> u64 {
        let (number, queue) = (self.next, failed.queue);
        self.next += 1;
        self.by_ticket.insert((queue.number, failed.ticket, number));
        self.by_thread.insert((queue.device, failed.thread, number));
        self.all.insert(number, failed);
        number
    }

    pub fn has_any(&self, numbers: Range<u64>) -> bool {
        self.all.range(numbers).next().is_some()
    }

    pub fn among(&self, numbers: &Ranges) -> Vec<u64> {
        let found = numbers.iter().flat_map(|range| self.all.range(range));
        found.map(|(&number, _)| number).collect()
    }

    pub fn with_tickets(&self, queue: &Queue, tickets: Range<u64>) -> Vec<u64> {
        let range = (queue.number, tickets.start, 0)..(queue.number, tickets.end, 0);
        self.by_ticket.range(range).map(|key| key.2).collect()
    }

    pub fn of_thread(&self, device: usize, thread: u64) -> Vec<u64> {
        let range = (device, thread, 0)..(device, thread + 1, 0);
        self.by_thread.range(range).map(|key| key.2).collect()
    }

    /// Gives them with the earliest launch first.
    pub fn take(&mut self, numbers: Vec<u64>) -> Vec<Failure> {
        let mut taken = BTreeMap::new();
        for number in numbers {
            if let Some(failed) = self.all.remove(&number) {
                let queue = failed.queue;
                self.by_ticket
                    .remove(&(queue.number, failed.ticket, number));
                self.by_thread
                    .remove(&(queue.device, failed.thread, number));
                taken.insert((failed.time, number), failed.failure);
            }
        }
        if self.all.is_empty() {
            *self = Pending {
                next: self.next,
                ..Pending::new()
            };
        }
        taken.into_values().collect()
    }
}
