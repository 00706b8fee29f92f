//! Decides which blocks one worker keeps resident.
//!
//! That is one at a time, unless threads seem to wait for a block that has not begun. Then more
//! begin beside it, up to [`RESIDENT_THREADS`], and take turns. The blocks of a cluster count as one.

use super::block::{Activity, Pause};
use super::check;
use super::cluster::Cluster;
use super::grid::Positions;
use super::stacks::Reservation;
use super::worker::Worker;
use crate::{Result, WARP_SIZE};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The most threads of a grid that are sure to run at the same time.
const RESIDENT_THREADS: usize = 8192;
/// More blocks begin after this many rounds of polling, or preemptions, in which no thread ended.
const POLLING_ROUNDS: usize = 8;
const PREEMPTIONS: usize = 256;
/// How long threads may spin, with none ending, once the launch has failed. They may be waiting for
/// a thread that panicked, or for a write that they have raced with.
const GRACE: Duration = Duration::from_secs(1);

/// The most blocks of `threads` threads that are sure to run at the same time.
pub(super) fn resident_blocks(threads: u32) -> usize {
    RESIDENT_THREADS / (threads as usize).next_multiple_of(WARP_SIZE)
}

thread_local! {
    /// Kept so that a launch need not allocate.
    static ROOMS: Cell<Vec<(Cluster, Pause)>> = const { Cell::new(Vec::new()) };
}

pub(super) struct Scheduler<'a> {
    worker: &'a Worker<'a>,
    positions: Positions<'a>,
    /// The first `resident` hold blocks, oldest first.
    rooms: Vec<(Cluster, Pause)>,
    resident: usize,
    stacks: Reservation,
}

/// The time since a thread last ended or more blocks began.
#[derive(Default)]
struct Stall {
    polling_rounds: usize,
    preemptions: usize,
    since_failure: Option<Instant>,
}

impl<'a> Scheduler<'a> {
    pub fn new(worker: &'a Worker<'a>, stacks: Reservation) -> Scheduler<'a> {
        Scheduler {
            worker,
            positions: worker.grid.positions(),
            rooms: ROOMS.try_with(Cell::take).unwrap_or_default(),
            resident: 0,
            stacks,
        }
    }

    /// Runs blocks until the grid has no more.
    #[inline]
    pub fn run(mut self) -> Result<()> {
        let mut stall = Stall::default();
        while self.resident > 0 || self.admit() {
            let activity = self.round()?;
            let blocks = &mut self.rooms[..self.resident];
            if blocks.iter().any(|room| room.1 == Pause::Spinning) {
                // In a launch that is sure to fail, a slow chain of waits is not worth following.
                match activity.exited && !(activity.polled && check::has_fault()) {
                    true => stall = Stall::default(),
                    false => self.stalled(&mut stall, &activity),
                }
            } else {
                // Threads may wait for one that has panicked in a loop around the grid's barrier.
                if activity.exited || !self.worker.grid.has_failed() {
                    stall = Stall::default();
                }
                if self.resident > 0 {
                    self.at_grid_barrier();
                }
            }
        }
        Ok(())
    }

    /// Gives each resident block that can run a turn.
    fn round(&mut self) -> Result<Activity> {
        let (mut activity, mut kept) = (Activity::default(), 0);
        for index in 0..self.resident {
            let (block, pause) = &mut self.rooms[index];
            while *pause == Pause::Spinning {
                // SAFETY: dropping the scheduler clears the block.
                *pause = unsafe { block.run(self.worker, &mut activity)? };
                if *pause != Pause::Finished {
                    break;
                }
                activity.exited = true;
                // The checked device has one worker, so what the earlier blocks await is further on.
                if kept > 0
                    && check::is_active()
                    && let Some(position) = self.positions.next()
                {
                    block.assign(position, self.worker);
                    *pause = Pause::Spinning;
                }
            }
            if *pause != Pause::Finished {
                self.rooms.swap(kept, index);
                kept += 1;
            }
        }
        self.resident = kept;
        Ok(activity)
    }

    /// Begins the next block, if there is one.
    fn admit(&mut self) -> bool {
        let position = self.positions.next();
        position.map(|position| self.begin(position)).is_some()
    }

    #[inline]
    fn begin(&mut self, position: [u32; 3]) {
        if self.resident == self.rooms.len() {
            self.rooms.push((Cluster::default(), Pause::Finished));
        }
        let (block, pause) = &mut self.rooms[self.resident];
        block.assign(position, self.worker);
        *pause = Pause::Spinning;
        self.resident += 1;
    }

    /// Every resident block is at the barrier. One worker has the whole of such a grid.
    fn at_grid_barrier(&mut self) {
        if self.admit() {
            let threads = self.worker.grid.threads() as usize;
            self.stacks.raise_to(self.resident * threads, true);
            return;
        }
        check::grid_barrier();
        for (block, pause) in &mut self.rooms[..self.resident] {
            block.open_barrier();
            *pause = Pause::Spinning;
        }
    }

    #[cold]
    fn stalled(&mut self, stall: &mut Stall, activity: &Activity) {
        stall.polling_rounds += usize::from(activity.polled);
        stall.preemptions += activity.preemptions;
        if stall.polling_rounds < POLLING_ROUNDS && stall.preemptions < PREEMPTIONS {
            return;
        }
        let grid = self.worker.grid;
        let (limit, before) = (resident_blocks(grid.threads()), self.resident);
        let whole_grid_fits = grid.blocks <= limit as u64;
        while self.resident < limit.min(2 * before)
            && (self.stacks).raise_to(
                (self.resident + 1) * grid.threads() as usize,
                whole_grid_fits,
            )
            && self.admit()
        {}
        // With every room taken, the checked device tries the likeliest block to be awaited, so
        // that a race with it is found.
        if check::is_active()
            && stall.polling_rounds > 0
            && (before, self.resident) == (limit, limit)
            && (self.stacks).raise_to((limit + 1) * grid.threads() as usize, false)
            && let Some(position) = self.positions.take_last()
        {
            self.begin(position);
        }
        // A wait need not look like polling: it may read two atomics, or count its attempts.
        let in_vain = self.resident == before
            && (grid.has_failed() || stall.polling_rounds > 0 && check::has_fault());
        *stall = Stall {
            since_failure: in_vain.then(|| stall.since_failure.unwrap_or_else(Instant::now)),
            ..Stall::default()
        };
        if stall.since_failure.is_some_and(|t| t.elapsed() > GRACE) {
            self.abandon();
        }
        // Another worker may have the block that is awaited.
        if !check::is_active() {
            std::thread::yield_now();
        }
    }

    /// Gives up the rest of this worker's share.
    fn abandon(&mut self) {
        self.rooms.iter_mut().for_each(|room| room.0.stop_threads());
        self.resident = 0;
        self.positions.close();
    }
}

impl Drop for Scheduler<'_> {
    fn drop(&mut self) {
        self.rooms.iter_mut().for_each(|room| room.0.clear());
        self.rooms.truncate(1);
        let _ = ROOMS.try_with(|rooms| rooms.set(std::mem::take(&mut self.rooms)));
    }
}
