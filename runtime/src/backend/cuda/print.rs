//! The host's side of the ring of printed pieces that `print.cuh` declares.

use super::mailbox::kernel_of;
use super::slab::Mapped;
use crate::Result;
use crate::backend::print::{self, CAPACITY, Piece};
use chevrons_compiler::ir::Message;
use std::sync::atomic::{Ordering, fence};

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
    attempts: u64,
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

    /// Writes out what has been printed. `synchronize` waits for the stream.
    pub fn drain(&mut self, synchronize: impl FnOnce() -> Result<()>) -> Result<()> {
        let ring = self.0.pointer::<Ring>();
        // SAFETY: the ring is live. The device writes the first word, so it is read as volatile.
        let (attempts, read) =
            unsafe { ((&raw const (*ring).attempts).read_volatile(), (*ring).read) };
        if attempts == read {
            return Ok(());
        }
        // The newest records may belong to a launch that is still writing them.
        synchronize()?;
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
