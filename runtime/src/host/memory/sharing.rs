//! Allocations whose uses the borrow checker does not keep apart.
//!
//! A [`History`](crate::host::order::History) allows many readers or one writer. Two things go beyond
//! that. The halves of a split buffer are written at once, so each is a *part* with a history of
//! its own, which rejoins the whole at the whole's next use. A graph uses memory
//! without borrowing it, so it *shares* the allocation, whose uses then take a lock and all go to
//! the history of the whole. Each part still has its own lineage. Nothing depends on a view's destructor, which may never run.

use super::allocation::Allocation;
use super::argument::Use;
use crate::base::sync::lock;
use crate::host::interop::{self, Borrow};
use crate::{Error, ErrorKind, Result};
use std::ops::Deref;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

/// A use, with the name that an error gives it.
pub type Named<'a> = (&'static str, Use<'a>);

const IS_PART: u8 = 1;
const HAS_PARTS: u8 = 2;
/// Only a whole has this. It outlasts the last sharer until the whole is next used, since until
/// then parts may be in use whose own histories are out of date.
const IS_SHARED: u8 = 4;
/// It keeps a launch off the fast path, which would not look for the memory's own stream.
const IS_BORROWED: u8 = 8;
/// Only a whole has this: another library's graph uses it, at times that no history knows of.
const IS_CAPTURED: u8 = 16;

pub(super) struct Sharing {
    flags: AtomicU8,
    /// The allocation that owns the memory, which may be this one.
    whole: Weak<Allocation>,
    /// Held through each use of a shared allocation.
    gate: Mutex<()>,
    sharers: AtomicUsize,
    parts: Mutex<Option<Parts>>,
}

#[derive(Clone)]
struct Parts {
    /// The addresses of the start, the cut and the end.
    bounds: [u64; 3],
    halves: [Arc<Allocation>; 2],
}

impl Sharing {
    pub fn of_whole(whole: Weak<Allocation>, is_borrowed: bool) -> Sharing {
        Sharing {
            flags: AtomicU8::new(IS_BORROWED * u8::from(is_borrowed)),
            whole,
            gate: Mutex::new(()),
            sharers: AtomicUsize::new(0),
            parts: Mutex::new(None),
        }
    }

    pub fn of_part(&self) -> Sharing {
        Sharing {
            flags: AtomicU8::new(IS_PART),
            ..Sharing::of_whole(self.whole.clone(), false)
        }
    }

    #[inline]
    fn has(&self, flag: u8) -> bool {
        self.flags.load(Acquire) & flag != 0
    }
}

/// Keeps an allocation alive, and lets its holder use it without a borrow.
pub(crate) struct Shared(Arc<Allocation>);

impl Shared {
    /// A use that is not a borrow, and so does not show that the parts are over.
    ///
    /// # Safety
    ///
    /// `self` outlives it.
    pub unsafe fn to_use(&self, writes: bool) -> Use<'static> {
        // SAFETY: as the caller promises.
        let allocation = unsafe { &*Arc::as_ptr(&self.0) };
        Use {
            is_borrow: false,
            ..Use::new(allocation, writes)
        }
    }
}

impl Deref for Shared {
    type Target = Allocation;

    fn deref(&self) -> &Allocation {
        &self.0
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.0.sharing.sharers.fetch_sub(1, Release);
    }
}

impl Allocation {
    /// Whether a borrow is all that a use needs.
    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.sharing.has(!0)
    }

    fn is_captured(&self) -> bool {
        self.whole().sharing.has(IS_CAPTURED)
    }

    /// Makes every use that is [settled](settle) from now on an error.
    pub fn note_captured(&self) {
        self.whole().sharing.flags.fetch_or(IS_CAPTURED, Release);
    }

    /// The allocation that owns the memory.
    pub fn whole(&self) -> &Allocation {
        // SAFETY: a part is reached only through a borrow of its whole.
        unsafe { &*self.sharing.whole.as_ptr() }
    }

    /// Shares the whole. The caller may write without a borrow only what it can write now.
    pub fn share(&self) -> Shared {
        let whole = self.sharing.whole.upgrade().expect("it is borrowed");
        let gate = lock(&whole.sharing.gate);
        self.rejoin();
        whole.sharing.sharers.fetch_add(1, Relaxed);
        whole.sharing.flags.fetch_or(IS_SHARED, Release);
        drop(gate);
        Shared(whole)
    }

    /// Two parts, which are those of the last split if the bounds are the same.
    ///
    /// # Safety
    ///
    /// The caller borrows this exclusively, and keeps that borrow as long as it uses the parts.
    pub(super) unsafe fn split(&self, bounds: [u64; 3]) -> [&Allocation; 2] {
        let whole = &self.whole().sharing;
        let _gate = whole.has(IS_SHARED).then(|| lock(&whole.gate));
        let is_stale = |parts: &Parts| parts.bounds != bounds;
        if lock(&self.sharing.parts).as_ref().is_some_and(is_stale) {
            self.rejoin();
        }
        let mut parts = lock(&self.sharing.parts);
        let parts = parts.get_or_insert_with(|| Parts {
            bounds,
            halves: [self.new_part(), self.new_part()],
        });
        self.sharing.flags.fetch_or(HAS_PARTS, Release);
        // SAFETY: parts are dropped by the next use of this allocation, which ends the borrow.
        (parts.halves.each_ref()).map(|half| unsafe { &*Arc::as_ptr(half) })
    }

    /// Takes in the histories of the parts, which a borrow of this allocation shows to be over.
    pub(super) fn rejoin(&self) {
        if !self.sharing.has(HAS_PARTS) {
            return;
        }
        let mut parts = lock(&self.sharing.parts);
        let ended = descendants(parts.take(), |part| lock(&part.sharing.parts).take());
        self.history.absorb(ended.iter().map(|part| &part.history));
        self.lineage.rejoin(ended.iter().map(|part| &part.lineage));
        self.sharing.flags.fetch_and(!HAS_PARTS, Release);
    }

    /// The parts, and the parts of those, which may still be in use.
    pub(super) fn parts(&self) -> Vec<Arc<Allocation>> {
        let of = |whole: &Allocation| lock(&whole.sharing.parts).clone();
        match self.sharing.has(HAS_PARTS) {
            true => descendants(of(self), of),
            false => Vec::new(),
        }
    }
}

/// A loop rather than recursion: splitting off one chunk after another nests deeply.
fn descendants(
    first: Option<Parts>,
    parts_of: impl Fn(&Allocation) -> Option<Parts>,
) -> Vec<Arc<Allocation>> {
    let (mut all, mut done) = (
        Vec::from_iter(first.into_iter().flat_map(|it| it.halves)),
        0,
    );
    while let Some(part) = all.get(done) {
        all.extend(parts_of(part).into_iter().flat_map(|it| it.halves));
        done += 1;
    }
    all
}

/// Runs `work` with `uses` as they are to be ordered and noted, and with conflicting uses kept
/// out.
#[inline]
pub(crate) fn settle(
    uses: &[Named<'_>],
    mut work: impl FnMut(&[Named<'_>]) -> Result<()>,
) -> Result<()> {
    if uses.iter().all(|(_, used)| used.allocation.is_plain()) {
        return work(uses);
    }
    settle_slowly(uses, &mut work)
}

type Gate<'a> = Option<MutexGuard<'a, ()>>;
type Work<'a> = &'a mut dyn FnMut(&[Named<'_>]) -> Result<()>;

#[inline(never)]
fn settle_slowly(uses: &[Named<'_>], work: Work<'_>) -> Result<()> {
    match uses.len() {
        ..=4 => settle_on_stack::<4>(uses, work),
        5..=32 => settle_on_stack::<32>(uses, work),
        _ => {
            let mut gates = Vec::from_iter(uses.iter().map(|_| None));
            settle_in_place(&mut uses.to_vec(), &mut gates, work)
        }
    }
}

#[inline(never)]
fn settle_on_stack<const N: usize>(uses: &[Named<'_>], work: Work<'_>) -> Result<()> {
    let settled = &mut [uses[0]; N][..uses.len()];
    settled.copy_from_slice(uses);
    settle_in_place(settled, &mut [const { None }; N], work)
}

fn settle_in_place<'a>(
    uses: &mut [Named<'a>],
    gates: &mut [Gate<'a>],
    work: Work<'_>,
) -> Result<()> {
    // With one order for the locks, two threads cannot hold each other up.
    let whole = |(_, used): &Named<'_>| ptr::from_ref(used.allocation.whole());
    uses.sort_unstable_by_key(whole);
    for (same, gate) in uses.chunk_by_mut(|a, b| whole(a) == whole(b)).zip(gates) {
        *gate = settle_one_whole(same)?;
    }
    interop::across(uses, &mut || work(uses))
}

fn settle_one_whole<'a>(uses: &mut [Named<'a>]) -> Result<Gate<'a>> {
    let whole = uses[0].1.allocation.whole();
    let sharing = &whole.sharing;
    if whole.is_captured() && !uses[0].1.is_captured {
        let message = "the buffer is in another library's graph, whose replays its uses could not follow: drop it, and borrow the memory again";
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let gate = sharing.has(IS_SHARED).then(|| lock(&sharing.gate));
    let (mut borrow, writes) = (Borrow::None, uses.iter().any(|(_, used)| used.writes));
    for (_, used) in uses.iter().filter(|(_, used)| used.is_borrow) {
        used.allocation.rejoin();
        borrow = match ptr::eq(used.allocation, whole) {
            true => Borrow::Whole { writes },
            false => Borrow::Part { writes },
        };
    }
    // Another reader may have ended the sharing while this one waited.
    if gate.is_none() || !sharing.has(IS_SHARED) {
        return Ok(gate);
    }
    let parts = whole.parts();
    if !parts.is_empty() {
        whole.history.absorb(parts.iter().map(|part| &part.history));
    }
    whole.loans.settle(whole, borrow)?;
    let is_held = sharing.sharers.load(Acquire) > 0 || !whole.loans.is_empty();
    if matches!(borrow, Borrow::Whole { .. }) && !is_held {
        sharing.flags.fetch_and(!IS_SHARED, Release);
    } else {
        uses.iter_mut().for_each(|(_, used)| used.is_shared = true);
    }
    Ok(gate)
}
