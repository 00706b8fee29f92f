//! The host's side of the ring of panic records that `launch.cuh` declares.
//!
//! A panicking thread writes its launch's ticket there, and then sets its GPU's alarm. Both are in host memory, so
//! threads first contend at the stream's [`Desk`], in device memory, and only one of a launch goes on.
//!
//! A thread that may be waiting for one that has panicked looks for its launch at the desk now and then. The
//! first to find it leaves a deadline there, so blocks that begin late do not each wait for as long again.

use super::Gpu;
use super::print::Printed;
use super::slab::Mapped;
use crate::Result;
use crate::backend::limits::{FAILURE_WORDS, FAILURES_IN_A_REPLAY};
use crate::backend::{Cause, Description, Failure, Whereabouts};
use crate::base::sync::lock;
use chevrons_compiler::Program;
use chevrons_compiler::ir::Message;
use std::mem::offset_of;
use std::sync::Mutex;
use std::sync::atomic::{Ordering, fence};

/// A launch's id is its ticket's low bits, below [`IN_A_GRAPH`], its kernel's number and [`QUICK`].
const TICKET_BITS: u32 = 45;
pub(super) const IN_A_GRAPH: u64 = 1 << TICKET_BITS;
const KERNEL_SHIFT: u32 = TICKET_BITS + 1;
pub(super) const QUICK: u64 = 1 << 63;

const RECORD_WORDS: usize = size_of::<Record>() / 8;
/// More replays than can be under way, as each takes over two words of a journal. Being a power of
/// two, it lets their numbers wrap.
const REPLAYS: usize = FAILURE_WORDS / 2;

#[repr(C)]
struct Record {
    launch: u64,
    site: u32,
    count: u32,
    replay: u32,
    unlisted: u32,
    block: [u32; 3],
    /// The high halves are the block's size.
    thread: [u32; 3],
}

#[repr(C)]
pub(super) struct Ring {
    written: u64,
    unlisted: u64,
    /// Set before the first launch that prints.
    printed: u64,
    alarm: u64,
    words: [u64; FAILURE_WORDS + RECORD_WORDS + Message::MOST_WORDS],
}

const _: () = assert!(
    size_of::<Ring>() == 8 * (4 + 8192 + 70) && FAILURES_IN_A_REPLAY == 16,
    "launch.cuh has the same numbers"
);

/// What all of a launch's threads may contend for, in the device's memory.
#[repr(C)]
#[derive(Default)]
pub(super) struct Desk {
    /// The launches that have panicked and printed. Each replay clears all up to its own number.
    latest: [u64; 3],
    listed: u32,
    replay: u32,
    /// Only the device uses these.
    counts: [u64; 5],
    mailbox: u64,
}

impl Desk {
    /// Where the number of the running replay is.
    pub const REPLAY: usize = offset_of!(Desk, replay);
    /// The words of 32 bits that name the latest launches, from its start.
    pub const LATEST_WORDS: usize = offset_of!(Desk, listed) / 4;

    pub fn of(ring: Mapped) -> Desk {
        Desk {
            mailbox: ring.on_device,
            ..Desk::default()
        }
    }
}

/// The hidden last parameter of every kernel.
#[repr(C)]
pub(super) struct Hidden {
    desk: u64,
    id: u64,
}

static KERNELS: Mutex<Vec<&'static Description>> = Mutex::new(Vec::new());

/// Gives a loaded kernel the number that its records carry. It is never zero, as those of a new [`Desk`] are.
pub(super) fn enrol(kernel: &'static Description) -> u32 {
    let mut kernels = lock(&KERNELS);
    kernels.push(kernel);
    kernels.len() as u32
}

pub(super) fn kernel_of(launch: u64) -> Option<&'static Description> {
    let index = (((launch & !QUICK) >> KERNEL_SHIFT) as usize).wrapping_sub(1);
    lock(&KERNELS).get(index).copied()
}

/// The most of the ring that a launch of this program can fill.
pub(super) fn words_for(program: &Program) -> usize {
    (program.needs.panic_words).map_or(0, |words| RECORD_WORDS + words.max(2))
}

/// One stream's ring, in host memory that the device can write.
pub(super) struct Mailbox {
    ring: Mapped,
    /// The address of its [`Desk`].
    pub desk: u64,
    read: Mutex<Read>,
    replays: Mutex<Replays>,
    printed: Mutex<Option<Printed>>,
}

/// How far the host has read.
#[derive(Default)]
struct Read {
    written: u64,
    unlisted: u32,
    /// That of the latest record, whose replay any panics that are only counted belong to.
    ticket: u64,
}

/// A graph's launches have the same ids in every replay, so the device numbers the replays.
#[derive(Default)]
struct Replays {
    started: u32,
    /// By the low bits of their numbers.
    tickets: Vec<u64>,
}

impl Mailbox {
    /// # Safety
    ///
    /// The GPU's context is current.
    pub unsafe fn new(gpu: &Gpu) -> Result<&'static Mailbox> {
        // SAFETY: the context is current, and the memory is as large as a ring.
        let (ring, desk) = unsafe {
            let (ring, desk, alarm) = gpu.beside_captures(|| gpu.slabs.take_ring())?;
            (ring.pointer::<u8>()).write_bytes(0, offset_of!(Ring, words));
            (*ring.pointer::<Ring>()).alarm = alarm;
            (ring, desk)
        };
        Ok(Box::leak(Box::new(Mailbox {
            ring,
            desk,
            read: Mutex::default(),
            replays: Mutex::default(),
            printed: Mutex::default(),
        })))
    }

    /// `flags` may have [`IN_A_GRAPH`] and [`QUICK`].
    #[inline]
    pub fn parameter(&self, kernel: u32, flags: u64, ticket: u64) -> Hidden {
        Hidden {
            desk: self.desk,
            id: u64::from(kernel) << KERNEL_SHIFT | flags | ticket & (IN_A_GRAPH - 1),
        }
    }

    /// Prepares for a graph, and gives the address of the [`Desk`].
    pub fn expect_replays(&self) -> u64 {
        lock(&self.replays).tickets.resize(REPLAYS, 0);
        self.desk
    }

    /// Calls `start` with the next replay's number. Only one thread at a time may call this.
    pub fn replay(&self, ticket: u64, start: impl FnOnce(u32) -> Result<()>) -> Result<()> {
        let number = {
            let mut replays = lock(&self.replays);
            let number = replays.started.wrapping_add(1);
            replays.tickets[number as usize % REPLAYS] = ticket;
            number
        };
        start(number)?;
        lock(&self.replays).started = number;
        Ok(())
    }

    /// # Safety
    ///
    /// The GPU's context is current.
    #[cold]
    pub unsafe fn allow_printing(&self) -> Result<()> {
        let mut printed = lock(&self.printed);
        if printed.is_none() {
            // SAFETY: the context is current, the ring is live, and no launch reads the word yet.
            unsafe {
                let address = printed.insert(Printed::new()?).on_device();
                (&raw mut (*self.ring.pointer::<Ring>()).printed).write_volatile(address);
            }
        }
        Ok(())
    }

    pub fn write_printed(&self, wait: &dyn Fn() -> Result<()>) -> Result<()> {
        (lock(&self.printed).as_mut()).map_or(Ok(()), |printed| printed.drain(wait))
    }

    /// Empties the ring. Each launch that is in it has a ticket close to `recent`.
    pub fn take(&self, recent: u64) -> Vec<(u64, Failure)> {
        let (ring, mut read) = (self.ring.pointer::<Ring>(), lock(&self.read));
        // SAFETY: the ring is live. These words are written by the device, so are read as volatile.
        let (unlisted, written) = unsafe {
            let unlisted = (&raw const (*ring).unlisted).read_volatile();
            fence(Ordering::Acquire);
            (unlisted, (&raw const (*ring).written).read_volatile())
        };
        fence(Ordering::Acquire);
        let mut failures = Vec::new();
        // Only a stray write by an unsafe kernel can put more in the ring than it holds.
        let end = written.min(read.written + FAILURE_WORDS as u64);
        while read.written < end {
            // SAFETY: the record is within the ring, and whole. Its room is not given to another
            // launch until this has returned.
            let (record, words) = unsafe {
                let words = (&raw const (*ring).words).cast::<u64>();
                let start = words.add(read.written as usize % FAILURE_WORDS);
                let record = start.cast::<Record>().read_volatile();
                let count = Message::MOST_WORDS.min(record.count as usize);
                let word = |index| start.add(RECORD_WORDS + index).read_volatile();
                (record, Vec::from_iter((0..count).map(word)))
            };
            failures.extend(read.count_up_to(record.unlisted));
            read.written += (RECORD_WORDS + words.len()) as u64;
            read.ticket = self.ticket_of(&record, recent);
            failures.push((read.ticket, record.decode(&words)));
        }
        failures.extend(read.count_up_to(unlisted as u32));
        failures
    }

    fn ticket_of(&self, record: &Record, recent: u64) -> u64 {
        if record.launch & IN_A_GRAPH != 0 {
            let tickets = &lock(&self.replays).tickets;
            return *tickets
                .get(record.replay as usize % REPLAYS)
                .unwrap_or(&recent);
        }
        let unused = u64::BITS - TICKET_BITS;
        let distance = (record.launch.wrapping_sub(recent) << unused).cast_signed() >> unused;
        recent.saturating_add_signed(distance)
    }
}

impl Read {
    fn count_up_to(&mut self, unlisted: u32) -> Option<(u64, Failure)> {
        let more = unlisted.wrapping_sub(self.unlisted).cast_signed();
        (more > 0).then(|| {
            self.unlisted = unlisted;
            (self.ticket, Failure::Unlisted(more as u64))
        })
    }
}

impl Record {
    fn decode(&self, words: &[u64]) -> Failure {
        let Some(kernel) = kernel_of(self.launch) else {
            // Only a stray write by an unsafe kernel can lead here.
            return Failure::Unlisted(1);
        };
        let unknown = || (format!("unknown panic site {}", self.site), None);
        let (message, location) = kernel
            .program
            .panic(self.site, words)
            .unwrap_or_else(unknown);
        let location = location.map_or_else(|| kernel.location.to_string(), |at| at.to_string());
        let block_dim = self.thread.map(|both| both >> 16);
        let at = Whereabouts {
            block: match kernel.is_over() {
                true => chevrons_compiler::over::swap(block_dim, self.block),
                false => self.block,
            },
            thread: self.thread.map(|both| both & 0xffff),
            block_dim,
        };
        Failure::Thread {
            kernel,
            at,
            cause: Cause::Panic { message, location },
        }
    }
}
