//! Pointers that cudarc holds to memory that a graph can use.
//!
//! A borrow keeps every other use away from memory while cudarc has its pointer, but a replay is no
//! borrow. So each such pointer is a *loan*. cudarc's guard can do only one thing when it is
//! dropped, which is to record an event, so a loan has a new event, and lasts until that is recorded.
//!
//! If either side writes, a replay waits for another thread to drop its guard. A guard that is the replaying
//! thread's own, or is over a second old, may never be dropped. The host then waits for the GPU before the
//! replay and for the replay after it, so that it still falls between cudarc's earlier and later work.

use super::bridge::Bridge;
use super::context::{Context, failed};
use crate::Result;
use crate::backend::{Marker, cuda};
use crate::base::sync::lock;
use crate::host::memory::{Allocation, Named};
use crate::host::order::{Queue, thread};
use cudarc::driver::sys::CUevent_flags;
use cudarc::driver::{CudaContext, CudaEvent, SyncOnDrop};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// cudarc's calls keep a guard for microseconds. A replay does not wait for one that is older than
/// this, which may have been forgotten, or be held by a thread that is waiting for the replay.
const PATIENCE: Duration = Duration::from_secs(1);
/// How long a replay waits with its locks held, which keeps new loans from opening.
const PATIENCE_WITH_LOCKS: Duration = Duration::from_millis(1);

/// An allocation's loans. All who use them hold its lock.
#[derive(Default)]
pub(crate) struct Loans(Mutex<Vec<Loan>>);

struct Loan {
    writes: bool,
    context: Arc<CudaContext>,
    /// With none, the guard waits for its stream instead, and nothing tells when that has been.
    watch: Option<Watch>,
    thread: u64,
    opened: Instant,
}

struct Watch {
    event: Arc<CudaEvent>,
    /// The queue that follows the event, and then stands for it.
    follower: &'static Queue,
}

/// What a use has borrowed of an allocation.
#[derive(Clone, Copy)]
pub(crate) enum Borrow {
    None,
    Part { writes: bool },
    Whole { writes: bool },
}

impl Loan {
    fn conflicts(&self, writes: bool) -> bool {
        self.writes || writes
    }

    /// A queue that follows cudarc's work, once the guard has been dropped.
    fn end(&self) -> Result<Option<&'static Queue>> {
        let Some(Watch { event, follower }) = &self.watch else {
            return Ok(None);
        };
        let event = event.cu_event();
        self.context.bind_to_thread().map_err(failed)?;
        // SAFETY: the event is live and keeps time, and its context is current.
        if !unsafe { cuda::has_been_recorded(event) } {
            return Ok(None);
        }
        follower.raw.wait_for(Marker(event.expose_provenance()))?;
        Ok(Some(follower))
    }

    /// Waits for whatever cudarc has submitted so far. Its stream may have been destroyed.
    fn wait(&self) -> Result<()> {
        match Context::like(&self.context) {
            // Unlike cudarc's call, this one spoils no other thread's capture.
            Ok(primary) => primary.device.backend().synchronize(),
            Err(_) => self.context.synchronize().map_err(failed),
        }
    }

    /// Another thread may still be returning from the call that recorded the event, so that is kept
    /// for a while.
    fn close(self) {
        static KEPT: Mutex<VecDeque<(Instant, Arc<CudaEvent>)>> = Mutex::new(VecDeque::new());
        let mut kept = lock(&KEPT);
        while (kept.pop_front_if(|(since, _)| since.elapsed() > PATIENCE)).is_some() {}
        if self.thread != thread::number() {
            kept.extend(self.watch.map(|watch| (Instant::now(), watch.event)));
        }
    }
}

impl Loans {
    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    fn add(&self, writes: bool, context: &Arc<CudaContext>, watch: Option<Watch>) {
        lock(&self.0).push(Loan {
            writes,
            context: context.clone(),
            watch,
            thread: thread::number(),
            opened: Instant::now(),
        });
    }

    /// Opens a loan to the bridge's stream, and gives the guard that ends it.
    pub(super) fn open(&self, writes: bool, bridge: &'static Bridge) -> Result<SyncOnDrop<'_>> {
        let (stream, follower) = (&*bridge.stream, bridge.follower()?);
        let timed = Some(CUevent_flags::CU_EVENT_DEFAULT);
        let event = Arc::new(stream.context().new_event(timed).map_err(failed)?);
        // SAFETY: the loan keeps the event until after the driver has recorded it, which is the
        // guard's last use of it, or until a borrow shows that the guard is gone.
        let record = Some((unsafe { &*Arc::as_ptr(&event) }, stream));
        self.add(writes, stream.context(), Some(Watch { event, follower }));
        Ok(SyncOnDrop::Record(record))
    }

    /// Opens a loan that lasts until a borrow shows it to be over.
    pub(super) fn open_unwatched(&self, writes: bool, context: &Arc<CudaContext>) {
        let is_same =
            |loan: &Loan| loan.watch.is_none() && (loan.writes, &loan.context) == (writes, context);
        if !lock(&self.0).iter().any(is_same) {
            self.add(writes, context, None);
        }
    }

    /// Moves the loans that have ended into the history of `whole`, which these are the loans of.
    /// Waits for the others that the borrow conflicts with, whose guards were forgotten or are of
    /// other parts.
    pub fn settle(&self, whole: &Allocation, borrow: Borrow) -> Result<()> {
        let (mut loans, mut next) = (lock(&self.0), 0);
        while let Some(loan) = loans.get(next) {
            let is_over = match (loan.end()?, borrow) {
                (Some(queue), _) => {
                    whole.history.add(queue, queue.stamp(), loan.writes);
                    true
                }
                (None, Borrow::Whole { writes } | Borrow::Part { writes })
                    if loan.conflicts(writes) =>
                {
                    loan.wait()?;
                    matches!(borrow, Borrow::Whole { .. })
                }
                (None, _) => false,
            };
            match is_over {
                true => loans.swap_remove(next).close(),
                false => next += 1,
            }
        }
        Ok(())
    }
}

/// Calls `visit` with each open loan that one of these uses conflicts with.
fn conflicts(uses: &[Named<'_>], mut visit: impl FnMut(&Loan) -> Result<()>) -> Result<()> {
    for (_, used) in uses.iter().filter(|(_, used)| used.is_shared) {
        let loans = lock(&used.allocation.whole().loans.0);
        (loans.iter().filter(|loan| loan.conflicts(used.writes))).try_for_each(&mut visit)?;
    }
    Ok(())
}

/// Has `replay` submitted to `queue`, after cudarc's work on the memory so far and before any that
/// it goes on to submit. The uses have been settled. Gives `false`, having done nothing, if the
/// caller should let go of its locks and try again.
pub(crate) fn between_loans(
    queue: &Queue,
    uses: &[Named<'_>],
    replay: &mut dyn FnMut() -> Result<()>,
) -> Result<bool> {
    let mut since = None;
    loop {
        let (mut any, mut is_ending) = (false, false);
        conflicts(uses, |loan| {
            let is_watched = loan.watch.is_some() && loan.thread != thread::number();
            (any, is_ending) = (
                true,
                is_ending || is_watched && loan.opened.elapsed() < PATIENCE,
            );
            Ok(())
        })?;
        if !any {
            return replay().map(|()| true);
        }
        if !is_ending {
            break;
        }
        if since.get_or_insert_with(Instant::now).elapsed() > PATIENCE_WITH_LOCKS {
            return Ok(false);
        }
        std::thread::yield_now();
        for whole in uses.iter().map(|(_, used)| used.allocation.whole()) {
            whole.loans.settle(whole, Borrow::None)?;
        }
    }
    // Nothing can make their streams wait, so the host does.
    conflicts(uses, Loan::wait)?;
    let outcome = replay();
    let finished = queue.wait_with(|raw| raw.synchronize());
    outcome.and(finished).map(|_| true)
}
