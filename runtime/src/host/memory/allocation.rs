//! Untyped memory that knows its own history.

use super::argument::Use;
use super::pinned::Borrows;
use super::sharing::{Sharing, settle};
use super::work::in_order;
use crate::backend::RawStream;
use crate::backend::limits::ATOMIC_WORD_BYTES;
use crate::host::graph::capture;
use crate::host::interop::{Borrow, Loans};
use crate::host::order::thread::{default_queue, own_queue};
use crate::host::order::{History, Kind, Lineage, Queue, Report};
use crate::{Device, Error, ErrorKind, Result};
use std::alloc::Layout;
use std::any::Any;
use std::sync::{Arc, LazyLock};

pub(crate) struct Allocation {
    pub device: Device,
    /// The first element. It is aligned and not null, even if there are no bytes.
    pub address: u64,
    pub history: History,
    pub lineage: Lineage,
    pub(super) sharing: Sharing,
    pub loans: Loans,
    pub borrows: Borrows,
    owned: Owned,
}

/// The kinds of memory to allocate.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Memory {
    Unset,
    Zeroed,
    /// On the host, and zeroed.
    Pinned,
}

/// What to release after the last use. A block includes the padding for alignment.
enum Owned {
    Nothing,
    OnDevice {
        base: u64,
        bytes: usize,
        made_in: &'static Queue,
    },
    Pinned {
        base: u64,
        bytes: usize,
    },
    Other(Box<dyn Any + Send + Sync>),
    /// Another library's, whose uses of it are in `home`.
    Borrowed {
        home: &'static Queue,
        bytes: usize,
        owner: Box<dyn Any + Send + Sync>,
    },
}

impl Allocation {
    /// What CUDA promises, so that alignment is the same on every device.
    pub const MIN_ALIGNMENT: usize = 256;

    /// Allocates `len` elements.
    pub fn new(
        device: Device,
        element: Layout,
        name: &str,
        len: usize,
        memory: Memory,
    ) -> Result<Arc<Allocation>> {
        let failed = |error: Error| {
            let size = element.size() as u128 * len as u128;
            let place = match memory {
                Memory::Pinned => "of pinned memory for",
                _ => "on",
            };
            error.context(format_args!(
                "cannot allocate {len} elements of `{name}` ({size} bytes) {place} {device}"
            ))
        };
        let alignment = element.align().max(Self::MIN_ALIGNMENT);
        let padding = match memory {
            Memory::Pinned => alignment,
            _ => alignment.saturating_sub(device.capabilities().alignment),
        };
        let bytes = (element.size().checked_mul(len))
            .and_then(|bytes| bytes.checked_next_multiple_of(ATOMIC_WORD_BYTES))
            .and_then(|bytes| bytes.checked_add(padding))
            .filter(|&bytes| isize::try_from(bytes).is_ok())
            .ok_or_else(|| failed(Error::new(ErrorKind::OutOfMemory, "the size overflows")))?;
        let at = |base: u64, owned| {
            Allocation::of(device, base.next_multiple_of(alignment as u64), owned)
        };

        if bytes == padding {
            return Ok(at(1, Owned::Nothing));
        }
        if memory == Memory::Pinned {
            let base = device.backend().allocate_pinned(bytes).map_err(failed)?;
            return Ok(at(base, Owned::Pinned { base, bytes }));
        }
        // Any thread may come to free it there.
        let made_in = match default_queue(device).map_err(failed)? {
            queue if queue.kind == Kind::Ordinary => queue,
            _ => own_queue(device).map_err(failed)?,
        };
        let base = (made_in.raw.allocate(bytes, memory == Memory::Zeroed)).map_err(failed)?;
        let allocation = at(
            base,
            Owned::OnDevice {
                base,
                bytes,
                made_in,
            },
        );
        (allocation.history).note(made_in, made_in.stamp(), true);
        Ok(allocation)
    }

    /// Orders the uses of memory that lasts as long as the process.
    pub fn adopt(device: Device, address: u64) -> Arc<Allocation> {
        Allocation::of(device, address, Owned::Nothing)
    }

    /// For a view whose flaw keeps it from being used.
    pub fn nowhere() -> &'static Allocation {
        static NOWHERE: LazyLock<Arc<Allocation>> =
            LazyLock::new(|| Allocation::adopt(Device::cpu(), 1));
        &NOWHERE
    }

    /// Orders the uses of what `owner` holds. Dropping it waits for them, and then drops `owner`.
    pub fn owning(device: Device, owner: Box<dyn Any + Send + Sync>) -> Arc<Allocation> {
        Allocation::of(device, Self::MIN_ALIGNMENT as u64, Owned::Other(owner))
    }

    /// Orders the uses of another library's memory, after all that is in `home` and before all that is put
    /// there once it has been dropped.
    pub fn borrow(
        device: Device,
        address: u64,
        bytes: usize,
        home: &'static Queue,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Arc<Allocation> {
        let allocation = Allocation::of(device, address, Owned::Borrowed { home, bytes, owner });
        allocation.history.note(home, home.stamp(), true);
        allocation
    }

    fn of(device: Device, address: u64, owned: Owned) -> Arc<Allocation> {
        Arc::new_cyclic(|whole| Allocation {
            device,
            address,
            history: History::new(),
            lineage: Lineage::new(),
            sharing: Sharing::of_whole(whole.clone(), matches!(owned, Owned::Borrowed { .. })),
            loans: Loans::default(),
            borrows: Borrows::default(),
            owned,
        })
    }

    /// The same memory, with a copy of the history so far.
    pub(super) fn new_part(&self) -> Arc<Allocation> {
        let history = History::new();
        history.absorb([&self.history].into_iter());
        Arc::new(Allocation {
            device: self.device,
            address: self.address,
            history,
            lineage: self.lineage.of_part(),
            sharing: self.sharing.of_part(),
            loans: Loans::default(),
            borrows: Borrows::default(),
            owned: Owned::Nothing,
        })
    }

    pub fn is_pinned(&self) -> bool {
        matches!(self.whole().owned, Owned::Pinned { .. })
    }

    /// The queue in which it was borrowed, if it was.
    pub fn home(&self) -> Option<&'static Queue> {
        match self.whole().owned {
            Owned::Borrowed { home, .. } => Some(home),
            _ => None,
        }
    }

    /// Whether its last bytes share a word of a GPU's with bytes that may not be allocated.
    pub fn ends_within_word(&self) -> bool {
        let Owned::Borrowed { bytes, .. } = self.whole().owned else {
            return false;
        };
        !self.device.is_native()
            && !(self.address as usize + bytes).is_multiple_of(ATOMIC_WORD_BYTES)
    }

    /// Copies from the host, after all earlier uses, and waits.
    ///
    /// # Safety
    ///
    /// `from` is readable, `to` is within the allocation, and the caller borrows it exclusively.
    pub unsafe fn write(&self, from: *const u8, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges, and the stream follows every other use.
        self.write_with(|raw| unsafe { raw.upload(from, to, bytes) })
    }

    /// Like [`write`](Self::write), with a `copy` that waits for its stream.
    pub fn write_with(&self, copy: impl Fn(&dyn RawStream) -> Result<()>) -> Result<()> {
        capture::refuse("copy from the host")?;
        let queue = default_queue(self.device)?;
        in_order(queue, &[("to", Use::new(self, true))], || {
            queue.wait_with(&copy)
        })
    }

    /// Copies to the host, after the latest write, and reports the panics that led to it.
    ///
    /// # Safety
    ///
    /// `from` is within the allocation, `to` is writable, and nobody borrows it exclusively.
    pub unsafe fn read(&self, from: u64, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges, and the stream follows the latest write.
        self.read_with(|raw| unsafe { raw.download(from, to, bytes) })
    }

    /// Like [`read`](Self::read), with a `copy` that waits for its stream.
    pub fn read_with(&self, copy: impl Fn(&dyn RawStream) -> Result<()>) -> Result<()> {
        capture::refuse("copy to the host")?;
        let mut report = Report::default();
        self.read_then(copy, || report = self.lineage.take_failures())?;
        report.deliver()?;
        // Its owner's stream may have had any work on it, such as a replay.
        self.home()
            .map_or(Ok(()), |home| home.take_news().deliver())
    }

    /// Copies, and calls `then` before anything else can write.
    pub fn read_then(
        &self,
        copy: impl Fn(&dyn RawStream) -> Result<()>,
        mut then: impl FnMut(),
    ) -> Result<()> {
        let queue = default_queue(self.device)?;
        settle(&[("from", Use::new(self, false))], |uses| {
            let history = uses[0].1.history();
            history.prepare(queue, false)?;
            let stamp = queue.wait_with(&copy)?;
            history.note(queue, stamp, false);
            then();
            Ok(())
        })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.rejoin();
        let returned = self.loans.settle(self, Borrow::Whole { writes: true });
        match std::mem::replace(&mut self.owned, Owned::Nothing) {
            Owned::Nothing => {}
            Owned::OnDevice {
                base,
                bytes,
                made_in,
            } => {
                // The writer's queue serves rather than this thread's, which may be gone already.
                let writer = self.history.writer();
                let queue = writer
                    .filter(|queue| queue.is_beside(made_in))
                    .unwrap_or(made_in);
                if have_ended(returned.and_then(|()| self.history.prepare(queue, true))) {
                    // SAFETY: every use has finished or comes earlier in this queue.
                    let _ = unsafe { queue.raw.free(base, bytes) };
                }
            }
            Owned::Borrowed { home, owner, .. } => {
                // A stream that is being captured cannot wait for another.
                let wait = |_| {
                    (self.history.beside(home, true))
                        .try_for_each(|(queue, stamp)| queue.reach(stamp))
                };
                if !have_ended(
                    returned.and_then(|()| self.history.prepare(home, true).or_else(wait)),
                ) {
                    std::mem::forget(owner)
                } else if self.history.beside(home, false).next().is_some() {
                    // If this fails, a panic is still printed at exit.
                    let _ = self.lineage.hand_to(home);
                }
            }
            owned if !have_ended(returned.and_then(|()| self.history.finish(true))) => {
                std::mem::forget(owned)
            }
            Owned::Pinned { base, bytes } => {
                // SAFETY: every use has finished, and no more can start.
                let _ = unsafe { self.device.backend().free_pinned(base, bytes) };
            }
            Owned::Other(owner) => drop(owner),
        }
    }
}

/// Whether memory may be released, given an attempt to follow its uses. If even waiting for every
/// device fails, one is beyond use, and leaking is the safe course.
fn have_ended(uses: Result<()>) -> bool {
    let is_idle = |device: &Device| device.backend().synchronize().is_ok();
    uses.is_ok() || Device::opened().iter().all(is_idle)
}
