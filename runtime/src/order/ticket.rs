//! Names for launches, and for sets of them.
//!
//! A ticket is a launch's number in its queue, above two small marks: that of the first buffer it
//! writes, and that of the host thread that made it. A set is a range of tickets and the marks
//! seen in it, so it has a fixed size and still leaves out unrelated launches within the range.
//! Marks are reused, so a set may hold too much, but never too little.

use std::cell::Cell;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

const MARK_BITS: u32 = 6;
const MARKS: u8 = 1 << MARK_BITS;

/// Tells one buffer from most others.
#[derive(Clone, Copy)]
pub(crate) struct Mark(u8);

impl Mark {
    /// For a launch that writes nothing. No buffer has it.
    pub const NONE: Mark = Mark(MARKS - 1);

    pub(super) fn next() -> Mark {
        /// Spreads out the places where threads start.
        const STRIDE: u32 = 23;
        thread_local!(static MADE: Cell<u32> = const { Cell::new(0) });
        let made = MADE.replace(MADE.get().wrapping_add(1));
        let number = made.wrapping_add(u32::from(thread_mark()) * STRIDE);
        Mark((number % u32::from(Mark::NONE.0)) as u8)
    }
}

#[inline]
fn thread_mark() -> u8 {
    static NEXT: AtomicU8 = AtomicU8::new(0);
    thread_local!(static MARK: u8 = NEXT.fetch_add(1, Relaxed) % MARKS);
    MARK.with(|mark| *mark)
}

/// The ticket of a launch by this thread.
#[inline]
pub(super) fn issue(number: u64, output: Mark) -> u64 {
    (number << MARK_BITS | u64::from(thread_mark())) << MARK_BITS | u64::from(output.0)
}

/// The highest ticket that a launch with this number can have.
pub(super) fn highest(number: u64) -> u64 {
    ((number + 1) << (2 * MARK_BITS)) - 1
}

/// The launches of one queue within an inclusive range that have any of these marks.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub first: u64,
    pub last: u64,
    /// A bit for each buffer's mark.
    pub outputs: u64,
    /// A bit for each thread's mark.
    pub threads: u64,
}

impl Span {
    pub const EMPTY: Span = Span {
        first: u64::MAX,
        last: 0,
        outputs: 0,
        threads: 0,
    };
    pub const ALL: Span = Span {
        first: 0,
        last: u64::MAX,
        outputs: u64::MAX,
        threads: u64::MAX,
    };

    #[inline]
    pub fn of(ticket: u64) -> Span {
        Span {
            first: ticket,
            last: ticket,
            outputs: 1 << (ticket % u64::from(MARKS)),
            threads: 1 << ((ticket >> MARK_BITS) % u64::from(MARKS)),
        }
    }

    /// This thread's launches in a range.
    pub(super) fn of_this_thread(first: u64, last: u64) -> Span {
        Span {
            first,
            last,
            outputs: 0,
            threads: 1 << thread_mark(),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.first > self.last
    }

    /// The smallest span that holds both.
    #[inline]
    pub fn join(self, other: Span) -> Span {
        Span {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            outputs: self.outputs | other.outputs,
            threads: self.threads | other.threads,
        }
    }

    pub(super) fn overlaps(self, other: Span) -> bool {
        self.first.max(other.first) <= self.last.min(other.last)
            && (self.outputs & other.outputs != 0 || self.threads & other.threads != 0)
    }
}
