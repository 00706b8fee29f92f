//! Carries failures from their launches' entries to the buffers that depend on them.
//!
//! A launch can come here to turn its journal's page, so this allocates only when a failure or a
//! printer reaches somewhere new.

use super::pending::Failed;
use super::{Cursor, Dependencies, Ledger, Sources};
use crate::host::order::journal::Entry;
use crate::host::order::{Queue, clock};
use std::cmp::Reverse;
use std::mem;
use std::ops::Range;

impl Cursor {
    /// It lasts until the ledger releases it, which that cannot do while it is following it.
    fn first_of(&self, tickets: Range<u64>) -> Option<Entry<'static>> {
        // SAFETY: each range starts at `oldest`, `unseen` or an entry's end, and ends by the head.
        unsafe { self.queue.journal.first_of(tickets) }
    }
}

impl Ledger {
    /// Follows every entry that has been written so far.
    pub(super) fn follow(&mut self) {
        let now = clock::advance();
        if self.arrived.keys().any(|launch| self.is_late(launch)) {
            // The buffers have moved on since, so these failures are followed on their own.
            let mut late = Dependencies::new();
            self.in_order(now, |it| it.oldest..it.unseen, &mut late);
            for (buffer, sources) in late {
                self.dependencies.entry(buffer).or_default().add(&sources);
            }
            self.keep_strays();
        }
        let mut dependencies = mem::take(&mut self.dependencies);
        self.in_order(
            now,
            |it| it.unseen..it.queue.journal.head(),
            &mut dependencies,
        );
        self.dependencies = dependencies;
    }

    /// Whether a launch's entry was followed before its failure arrived.
    fn is_late(&self, &(queue, ticket): &(usize, u64)) -> bool {
        ticket < self.journals[queue].unseen
    }

    /// Keeps the failures that match no entry, as a stray write by an unsafe kernel can make them.
    fn keep_strays(&mut self) {
        for (launch, failures) in mem::take(&mut self.arrived) {
            if !self.is_late(&launch) {
                self.arrived.insert(launch, failures);
                continue;
            }
            let (queue, ticket, time, thread) = (self.journals[launch.0].queue, launch.1, 0, 0);
            for failure in failures {
                self.pending.add(Failed {
                    queue,
                    ticket,
                    time,
                    thread,
                    failure,
                    is_adopted: queue.is_adopted(),
                });
            }
        }
    }

    /// Merges some entries of each journal by their times. One that is later than `now` is left, as
    /// it may depend on another that was written after its journal was looked at.
    fn in_order(&mut self, now: u64, tickets: fn(&Cursor) -> Range<u64>, to: &mut Dependencies) {
        let known = self.pending.len() + to.len();
        let next = |cursor: &Cursor, tickets: Range<u64>| {
            let entry = cursor
                .first_of(tickets.clone())
                .filter(|it| it.time <= now)?;
            Some(Reverse((
                entry.time,
                cursor.queue.number,
                entry.ticket,
                tickets.end,
            )))
        };
        (self.merging).extend(self.journals.iter().filter_map(|it| next(it, tickets(it))));
        while let Some(Reverse((_, number, start, end))) = self.merging.pop() {
            let cursor = &mut self.journals[number];
            let entry = cursor.first_of(start..end).expect("it was there just now");
            let (queue, is_new) = (cursor.queue, entry.end > cursor.unseen);
            cursor.unseen = cursor.unseen.max(entry.end);
            self.merging.extend(next(cursor, entry.end..end));
            self.carry(queue, &entry, is_new, to);
        }
        self.allowance -= (self.pending.len() + to.len() - known) as isize;
    }

    fn carry(
        &mut self,
        queue: &'static Queue,
        entry: &Entry<'_>,
        is_new: bool,
        to: &mut Dependencies,
    ) {
        let mut outputs = (entry.flows.iter())
            .filter(|flow| flow.writes())
            .map(|flow| flow.buffer());
        let first = outputs.next();
        // A buffer that keeps failing has a long list, which is not copied.
        let mut sources = first
            .and_then(|first| to.get_mut(&first))
            .map_or_else(Sources::default, mem::take);
        let &Entry {
            ticket,
            time,
            thread,
            ..
        } = entry;
        let is_adopted = queue.is_adopted() && ticket >= queue.first_ticket();
        for failure in self
            .arrived
            .remove(&(queue.number, ticket))
            .unwrap_or_default()
        {
            let failed = Failed {
                queue,
                ticket,
                time,
                thread,
                failure,
                is_adopted,
            };
            sources.failures.insert(self.pending.add(failed));
        }
        let Some(first) = first else {
            return;
        };
        if entry.prints && is_new {
            sources.add_printer(queue.number, entry.end);
        }
        for input in entry.flows.iter().filter_map(|flow| to.get(&flow.buffer())) {
            sources.add(input);
        }
        if is_adopted {
            self.adopt(&sources);
        }
        if !sources.is_empty() {
            outputs.for_each(|output| to.entry(output).or_default().add(&sources));
            to.insert(first, sources);
        }
    }

    /// Another library is about to use what these failures have spoilt, and none of its waits will report them.
    fn adopt(&mut self, sources: &Sources) {
        for number in self.pending.among(&sources.failures) {
            let failed = self.pending.get_mut(number).expect("it is pending");
            if !mem::replace(&mut failed.is_adopted, true) {
                self.news.push(failed.failure.to_string());
            }
        }
    }
}
