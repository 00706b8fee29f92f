//! Shares a launch's blocks among workers.

use super::stacks::Reservation;
use super::worker::{Native, Worker};
use super::{check, current, hook, pool, scheduler};
use crate::backend::{Launch, Shape};
use crate::launch::residency::check_resident;
use crate::order::{Cause, Failure};
use crate::sync::lock;
use crate::{Error, Kernel, Result};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

/// A thread that did not run to its end.
pub(super) struct Fault {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub cause: Cause,
}

pub(super) struct Grid<'a> {
    pub kernel: &'static Kernel,
    pub shape: Shape,
    pub native: &'a dyn Native,
    pub blocks: u64,
    /// How many blocks a worker takes at a time.
    batch: u64,
    /// Blocks are taken in order, so a block that waits for an earlier one is never stuck.
    next: AtomicU64,
    /// The fault in the lowest block, so that the report does not depend on timing.
    fault: Mutex<Option<Fault>>,
    /// Why a worker could not go on.
    error: OnceLock<Error>,
}

pub(super) fn run(launch: &Launch<'_>) -> Result<Option<Box<Failure>>> {
    /// A batch has at most about this many threads, so that workers finish close together.
    const BATCH_THREADS: u64 = 1 << 15;
    const BATCHES_PER_WORKER: u64 = 8;

    let Launch {
        kernel,
        shape: &shape,
        native,
        ticket,
        ..
    } = *launch;
    let blocks: u64 = shape.grid.into_iter().map(u64::from).product();
    let threads: u32 = shape.block.into_iter().product();
    let cores = if check::is_active() { 1 } else { pool::cores() };
    let mut workers = blocks.min(cores as u64);
    if launch.function.cooperative {
        check_resident(shape, scheduler::resident_blocks(threads))?;
        workers = 1;
    }
    let batch =
        (blocks / (workers * BATCHES_PER_WORKER)).clamp(1, BATCH_THREADS / u64::from(threads));
    let (next, fault) = (AtomicU64::new(0), Mutex::new(None));
    let grid = Grid {
        kernel,
        shape,
        native,
        blocks,
        batch,
        next,
        fault,
        error: OnceLock::new(),
    };

    hook::install();
    // The launching thread can run every block, so only it must have stacks.
    let work = |essential| {
        let mut stacks = Reservation::default();
        if !launch.function.waits || stacks.raise_to(threads as usize, essential) {
            Worker::run(&grid, stacks);
        }
    };
    pool::share(workers as usize - 1, &|| work(false), || work(true));

    if let Some(error) = grid.error.into_inner() {
        return Err(error);
    }
    let fault = grid.fault.into_inner().ok().flatten();
    Ok(fault.map(
        |Fault {
             block,
             thread,
             cause,
         }| {
            Box::new(Failure::Thread {
                ticket,
                kernel,
                block,
                thread,
                cause,
            })
        },
    ))
}

/// The blocks that one worker takes.
pub(super) struct Positions<'a> {
    grid: &'a Grid<'a>,
    upcoming: [u32; 3],
    left_in_batch: u64,
}

impl Positions<'_> {
    /// Leaves the blocks that have not begun undone.
    pub fn close(&mut self) {
        self.left_in_batch = 0;
        self.grid.next.fetch_max(self.grid.blocks, Relaxed);
    }
}

impl Iterator for Positions<'_> {
    type Item = [u32; 3];

    fn next(&mut self) -> Option<[u32; 3]> {
        let grid = self.grid;
        if self.left_in_batch == 0 {
            let first = grid.next.fetch_add(grid.batch, Relaxed);
            if first >= grid.blocks {
                return None;
            }
            let [width, height, _] = grid.shape.grid.map(u64::from);
            let (row, x) = (first / width, first % width);
            self.upcoming = [x, row % height, row / height].map(|index| index as u32);
            self.left_in_batch = grid.batch.min(grid.blocks - first);
        }
        self.left_in_batch -= 1;
        let after = current::next(self.upcoming, grid.shape.grid).unwrap_or_default();
        Some(std::mem::replace(&mut self.upcoming, after))
    }
}

impl Grid<'_> {
    pub fn positions(&self) -> Positions<'_> {
        Positions {
            grid: self,
            upcoming: [0; 3],
            left_in_batch: 0,
        }
    }

    /// The threads in a block.
    pub fn threads(&self) -> u32 {
        self.shape.block.into_iter().product()
    }

    pub fn give_up(&self, error: Error) {
        let _ = self.error.set(error);
        self.positions().close();
    }

    pub fn has_failed(&self) -> bool {
        self.error.get().is_some() || lock(&self.fault).is_some()
    }

    pub fn report(&self, fault: Fault) {
        let order = |fault: &Fault| [fault.block[2], fault.block[1], fault.block[0]];
        let mut first = lock(&self.fault);
        if first
            .as_ref()
            .is_none_or(|first| order(&fault) < order(first))
        {
            *first = Some(fault);
        }
    }
}
