//! Shares a launch's blocks among workers.

use super::stacks::{self, Reservation};
use super::worker::Worker;
use super::{check, current, hook, pool, scheduler};
use crate::backend::limits::check_resident;
use crate::backend::{Cause, Description, Failure, Launch, Native, Shape, Whereabouts};
use crate::base::sync::lock;
use crate::{Error, Result};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

/// A thread that did not run to its end.
pub(super) struct Fault {
    pub at: Whereabouts,
    pub cause: Cause,
}

pub(super) struct Grid<'a> {
    pub kernel: &'static Description,
    pub shape: Shape,
    /// The threads along each axis. The last blocks of a launch `over` an extent are not full.
    pub extent: [u64; 3],
    pub native: &'a dyn Native,
    /// The blocks along each axis, and in all. Here and below, those of a cluster count as one.
    places: [u32; 3],
    pub blocks: u64,
    /// How many stacks it is likely to need at once.
    pub stacks: usize,
    /// How many blocks a worker takes at a time.
    batch: u64,
    /// Blocks are taken in order, so a block that waits for an earlier one is never stuck.
    next: AtomicU64,
    has_one_worker: bool,
    /// The fault in the lowest block, so that the report does not depend on timing.
    fault: Mutex<Option<Fault>>,
    /// Why a worker could not go on.
    error: OnceLock<Error>,
}

pub(super) fn run(launch: &Launch<'_>) -> Result<Option<Box<Failure>>> {
    /// A batch has at most about this many threads, so that workers finish close together.
    const BATCH_THREADS: u64 = 1 << 15;
    const BATCHES_PER_WORKER: u64 = 8;

    let (kernel, shape, native) = (launch.function.kernel, *launch.shape, launch.native);
    let (cluster, [width, height, depth]) = (kernel.program.needs.cluster, shape.grid);
    let places = [
        if cluster > 1 { width / cluster } else { width },
        height,
        depth,
    ];
    let blocks: u64 = places.into_iter().map(u64::from).product();
    let threads = shape.block.into_iter().product::<u32>() * cluster;
    let cores = if check::is_active() { 1 } else { pool::cores() };
    let mut workers = blocks.min(cores as u64);
    if kernel.cooperative {
        check_resident(shape, scheduler::resident_blocks(threads))?;
        workers = 1;
    }
    let batch = match workers {
        1 => blocks,
        _ => (blocks / (workers * BATCHES_PER_WORKER)).clamp(1, BATCH_THREADS / u64::from(threads)),
    };
    let stacks = match (kernel.cooperative, kernel.program.needs.waits) {
        (true, _) => blocks * u64::from(threads),
        (_, true) => workers * u64::from(threads),
        _ => workers,
    } as usize;
    let (next, fault) = (AtomicU64::new(0), Mutex::new(None));
    let grid = Grid {
        kernel,
        shape,
        extent: super::extent::of(launch),
        native,
        places,
        blocks,
        stacks,
        batch,
        next,
        has_one_worker: workers == 1,
        fault,
        error: OnceLock::new(),
    };

    hook::install();
    // The launching thread can run every block, so only it must have stacks.
    let work = |essential| {
        let mut stacks = Reservation::default();
        if !kernel.program.needs.waits || stacks.raise_to(threads as usize, essential) {
            Worker::run(&grid, stacks);
        }
    };
    pool::share(workers as usize - 1, &|| work(false), || work(true));
    stacks::trim(grid.error.get().is_some());

    if let Some(error) = grid.error.into_inner() {
        return Err(error);
    }
    let fault = grid.fault.into_inner().ok().flatten();
    Ok(fault.map(|Fault { at, cause }| Box::new(Failure::Thread { kernel, at, cause })))
}

/// The blocks that one worker takes.
pub(super) struct Positions<'a> {
    grid: &'a Grid<'a>,
    upcoming: [u32; 3],
    left_in_batch: u64,
    /// The blocks from this one on have been taken out of turn.
    end: u64,
}

impl Positions<'_> {
    /// Leaves the blocks that have not begun undone.
    pub fn close(&mut self) {
        self.left_in_batch = 0;
        self.grid.next.fetch_max(self.grid.blocks, Relaxed);
    }

    /// The last block that has not begun. The grid must have only one worker.
    pub fn take_last(&mut self) -> Option<[u32; 3]> {
        let batched = self.grid.next.load(Relaxed).min(self.end);
        if batched == self.end {
            self.left_in_batch = self.left_in_batch.checked_sub(1)?;
        }
        self.end -= 1;
        Some(self.grid.position_of(self.end))
    }
}

impl Iterator for Positions<'_> {
    type Item = [u32; 3];

    fn next(&mut self) -> Option<[u32; 3]> {
        let grid = self.grid;
        if self.left_in_batch == 0 {
            let first = grid.take_batch();
            if first >= self.end {
                return None;
            }
            self.upcoming = grid.position_of(first);
            self.left_in_batch = grid.batch.min(self.end - first);
        }
        self.left_in_batch -= 1;
        let after = current::next(self.upcoming, grid.places).unwrap_or_default();
        Some(std::mem::replace(&mut self.upcoming, after))
    }
}

impl Grid<'_> {
    pub fn positions(&self) -> Positions<'_> {
        Positions {
            grid: self,
            upcoming: [0; 3],
            left_in_batch: 0,
            end: self.blocks,
        }
    }

    #[inline]
    fn position_of(&self, block: u64) -> [u32; 3] {
        let [width, height, _] = self.places.map(u64::from);
        match block < width {
            true => [block as u32, 0, 0],
            false => [
                block % width,
                block / width % height,
                block / width / height,
            ]
            .map(|index| index as u32),
        }
    }

    /// The first of the next blocks. A locked instruction is a good part of a small launch's time.
    fn take_batch(&self) -> u64 {
        if !self.has_one_worker {
            return self.next.fetch_add(self.batch, Relaxed);
        }
        let first = self.next.load(Relaxed);
        self.next.store(first + self.batch, Relaxed);
        first
    }

    /// The threads in a block.
    pub fn threads(&self) -> u32 {
        self.shape.block.into_iter().product::<u32>() * self.kernel.program.needs.cluster
    }

    /// What orders the faults of blocks. Within a cluster the earliest is the cause of the rest.
    pub fn order_of(&self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        [z, y, x / self.kernel.program.needs.cluster]
    }

    pub fn give_up(&self, error: Error) {
        let _ = self.error.set(error);
        self.positions().close();
    }

    pub fn has_failed(&self) -> bool {
        self.error.get().is_some() || lock(&self.fault).is_some()
    }

    pub fn report(&self, fault: Fault) {
        let order = |fault: &Fault| self.order_of(fault.at.block);
        let mut first = lock(&self.fault);
        if first
            .as_ref()
            .is_none_or(|first| order(&fault) < order(first))
        {
            *first = Some(fault);
        }
    }
}
