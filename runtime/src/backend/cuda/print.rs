//! The host's side of the ring of printed pieces that `print.cuh` declares.

use super::mailbox::kernel_of;
use super::slab::Mapped;
use crate::Result;
use crate::backend::print::{self, CAPACITY, Piece};
use chevrons_compiler::ir::Message;
use std::sync::atomic::{AtomicU64, Ordering, fence};

#[repr(C)]
struct Record {
    number: u64,
    launch: u64,
    block: u64,
    thread: u32,
    message: u32,
    words: [u64; Message::MOST_WORDS],
}

#[repr(C)]
struct Ring {
    has_dropped: AtomicU64,
    /// Keeps what the host writes off the device's cache line.
    gap: [u64; 15],
    read: u64,
    records: [Record; CAPACITY],
}

const _: () = assert!(CAPACITY == 16384, "print.cuh has the same number");

/// One stream's ring, which is made when a kernel that prints is first launched there.
pub(super) struct Printed(Mapped);

impl Printed {
    /// # Safety
    ///
    /// The GPU's context is current.
    pub unsafe fn new() -> Result<Printed> {
        // SAFETY: a context is current, and the memory is as large as a ring.
        unsafe {
            let ring = Mapped::allocate(size_of::<Ring>())?;
            ring.pointer::<Ring>().write_bytes(0, 1);
            Ok(Printed(ring))
        }
    }

    pub fn on_device(&self) -> u64 {
        self.0.on_device
    }

    /// Writes out what has been printed. `synchronize` waits for the stream, and `attempts` gives
    /// the device's count of pieces.
    pub fn drain(
        &mut self,
        synchronize: impl Fn() -> Result<()>,
        attempts: impl FnOnce() -> Result<u64>,
    ) -> Result<()> {
        let ring = self.0.pointer::<Ring>();
        // SAFETY: the ring is live, and only this method writes `read`.
        let (has_dropped, read) = unsafe { (&(*ring).has_dropped, (*ring).read) };
        let is_begun = |&number: &u64| {
            // SAFETY: the ring is live. The device writes the word, so it is read as volatile.
            unsafe {
                let record = &raw const (*ring).records[number as usize % CAPACITY];
                (&raw const (*record).number).read_volatile() == number + 1
            }
        };
        let keep_mark = |_: &_| has_dropped.store(1, Ordering::SeqCst);
        let attempts = if has_dropped.load(Ordering::SeqCst) == 0 {
            read + (read..).take_while(is_begun).count() as u64
        } else {
            // A launch sets this only once, so it has to end before its pieces are counted.
            has_dropped.store(0, Ordering::SeqCst);
            (synchronize().and_then(|()| attempts())).inspect_err(keep_mark)?
        };
        if attempts == read {
            return Ok(());
        }
        // The newest records may belong to a launch that is still writing them.
        synchronize().inspect_err(keep_mark)?;
        let pieces = (read..attempts).take(CAPACITY).filter_map(|number| {
            let slot = number as usize % CAPACITY;
            // SAFETY: its launch has finished, and no other writes here until `read` moves.
            let record = unsafe { &(*ring).records[slot] };
            // A launch on another thread may have found the ring full while it was last emptied.
            let kernel = kernel_of(record.launch).filter(|_| record.number == number + 1)?;
            let (stderr, text) = kernel.program.printed(record.message, &record.words)?;
            let author = (record.launch, record.block, record.thread);
            Some(Piece {
                author,
                stderr,
                text,
            })
        });
        let pieces = Vec::from_iter(pieces);
        fence(Ordering::Release);
        // SAFETY: the ring is live, and only this method writes the word.
        unsafe { (&raw mut (*ring).read).write_volatile(attempts) };
        let dropped = attempts.wrapping_sub(read) - pieces.len() as u64;
        print::write(pieces, dropped);
        Ok(())
    }
}
