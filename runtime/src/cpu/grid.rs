//! Shares a launch's blocks among workers.

use super::stacks::{self, Stacks};
use super::worker::{Native, Worker};
use super::{current, hook, pool};
use crate::backend::{Launch, Shape};
use crate::order::{Cause, Failure};
use crate::sync::lock;
use crate::{Kernel, Result};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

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
    blocks: u64,
    /// How many blocks a worker takes at a time.
    batch: u64,
    /// Blocks are taken in order, so a block that waits for an earlier one is never stuck.
    next: AtomicU64,
    /// The fault in the lowest block, so that the report does not depend on timing.
    fault: Mutex<Option<Fault>>,
}

pub(super) fn run(launch: &Launch<'_>) -> Result<Option<Box<Failure>>> {
    /// A batch has at most about this many threads, so that workers finish close together.
    const BATCH_THREADS: u64 = 1 << 15;
    const BATCHES_PER_WORKER: u64 = 8;

    let Launch {
        kernel,
        shape,
        native,
        ticket,
        ..
    } = *launch;
    let blocks: u64 = shape.grid.into_iter().map(u64::from).product();
    let threads: u32 = shape.block.into_iter().product();
    let workers = blocks.min(pool::cores() as u64);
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
    };

    hook::install();
    let helpers = workers as usize - 1;
    if launch.function.waits {
        // The launching thread can run every block, so only it must have stacks.
        let stacks = Stacks::take(threads as usize)?;
        let help = || {
            if let Some(stacks) = Stacks::take_if_plentiful(threads as usize) {
                Worker::new(&grid).run_fibers(stacks);
            }
        };
        pool::share(helpers, &help, || Worker::new(&grid).run_fibers(stacks));
    } else {
        let work = || Worker::new(&grid).run_loops();
        stacks::with_room(|| pool::share(helpers, &work, work))?;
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

impl Grid<'_> {
    /// Takes blocks until none are left, and runs each with the current position set to it.
    #[inline]
    pub fn for_each_block(&self, mut run: impl FnMut()) {
        let [width, height, _] = self.shape.grid.map(u64::from);
        loop {
            let first = self.next.fetch_add(self.batch, Relaxed);
            if first >= self.blocks {
                return;
            }
            let start = [
                first % width,
                first / width % height,
                first / width / height,
            ];
            let after = |&block: &[u32; 3]| current::next(block, self.shape.grid);
            let blocks = std::iter::successors(Some(start.map(|index| index as u32)), after);
            for block in blocks.take(self.batch as usize) {
                current::set_block(block);
                run();
            }
        }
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
