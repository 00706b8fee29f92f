//! Runs the blocks of one cluster in turns. A kernel without clusters has one block in each.

use super::block::{Activity, Block, Pause};
use super::common::Common;
use super::worker::Worker;
use super::{check, current, waits};
use crate::{Result, WARP_SIZE};

/// The room for a cluster, which serves one after another.
#[derive(Default)]
pub(super) struct Cluster {
    blocks: Vec<(Block, Pause)>,
    /// Only if the kernel has clusters, tiles or warpgroups.
    common: Option<Box<Common>>,
}

impl Cluster {
    /// `place` counts whole clusters along `x`.
    #[inline]
    pub fn assign(&mut self, [x, y, z]: [u32; 3], worker: &Worker<'_>) {
        let needs = &worker.grid.kernel.program.needs;
        self.blocks.resize_with(needs.cluster as usize, || {
            (Block::default(), Pause::Finished)
        });
        for ((block, pause), rank) in self.blocks.iter_mut().zip(0..) {
            block.assign([x * needs.cluster + rank, y, z], worker);
            *pause = Pause::Spinning;
        }
        self.common = needs.in_groups.then(|| self.fresh_common(worker));
    }

    fn fresh_common(&self, worker: &Worker<'_>) -> Box<Common> {
        let threads: u32 = worker.grid.shape.block.iter().product();
        let lanes = |warp: usize| {
            threads
                .saturating_sub((warp * WARP_SIZE) as u32)
                .min(WARP_SIZE as u32)
        };
        let live = std::array::from_fn(|warp| ((1u64 << lanes(warp)) - 1) as u32);
        Box::new(Common {
            memories: self.blocks.iter().map(|it| it.0.shared.clone()).collect(),
            live: vec![live; self.blocks.len()].into(),
            ..Common::default()
        })
    }

    /// # Safety
    ///
    /// The cluster is cleared before the worker goes.
    #[inline]
    pub unsafe fn run(&mut self, worker: &Worker<'_>, activity: &mut Activity) -> Result<Pause> {
        let Cluster { blocks, common } = self;
        // SAFETY: the contract is the same.
        unsafe {
            match common {
                None => run_block(&mut blocks[0], worker, activity).map(|()| blocks[0].1),
                Some(common) => common.provide(|| take_turns(blocks, common, worker, activity)),
            }
        }
    }

    /// Releases the grid's barrier.
    pub fn open_barrier(&mut self) {
        for (block, pause) in self
            .blocks
            .iter_mut()
            .filter(|it| it.1 == Pause::AtGridBarrier)
        {
            block.open_barrier();
            *pause = Pause::Spinning;
        }
    }

    /// Ends its threads where they are.
    pub fn stop_threads(&mut self) {
        self.blocks.iter_mut().for_each(|it| it.0.stop_threads());
    }

    /// Lets go of everything that belongs to the launch.
    pub fn clear(&mut self) {
        self.blocks.iter_mut().for_each(|it| it.0.clear());
        self.common = None;
    }
}

/// It has the contract of [`Cluster::run`], as the next has.
#[inline]
unsafe fn run_block(
    (block, pause): &mut (Block, Pause),
    worker: &Worker<'_>,
    activity: &mut Activity,
) -> Result<()> {
    // SAFETY: the contract is the same.
    *pause = unsafe { block.run(worker, activity)? };
    if *pause == Pause::Finished {
        Common::note_live(std::iter::empty());
        check::end_block();
    }
    Ok(())
}

unsafe fn take_turns(
    blocks: &mut [(Block, Pause)],
    common: &Common,
    worker: &Worker<'_>,
    activity: &mut Activity,
) -> Result<Pause> {
    loop {
        let (woken, mut has_moved) = (activity.woken, false);
        for room in blocks
            .iter_mut()
            .filter(|it| matches!(it.1, Pause::Spinning | Pause::Blocked))
        {
            has_moved |= room.1 == Pause::Spinning;
            // SAFETY: the contract is the same.
            unsafe { run_block(room, worker, activity)? };
        }
        let any = |pause| blocks.iter().any(|it| it.1 == pause);
        let fault = if any(Pause::Spinning) {
            return Ok(Pause::Spinning);
        } else if !any(Pause::Blocked) && any(Pause::AtGridBarrier) {
            return Ok(Pause::AtGridBarrier);
        } else if !any(Pause::Blocked) {
            common
                .mbarriers
                .borrow()
                .values()
                .find_map(|it| it.abandoned())
        } else if has_moved || activity.woken != woken {
            continue;
        } else {
            Some(waits::deadlock(
                blocks.iter().flat_map(|it| it.0.waiting(worker)),
            ))
        };
        if let Some((at, cause)) = fault {
            current::set_block(at.block);
            worker.fault(at.thread, || cause);
            blocks.iter_mut().for_each(|it| it.0.stop_threads());
        }
        return Ok(Pause::Finished);
    }
}
