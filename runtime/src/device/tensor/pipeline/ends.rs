//! The protocol between the ends of a pipeline. A GPU's is in the compiler's `pipeline.cuh`.
//!
//! There a thread that leaves marks the turn that it will miss. The CPU asks its scheduler who has left.

use super::Roles;
use crate::backend::cpu::{self, common::has_left, common::map_shared};
use crate::device::marker::{intrinsic, on_device};
use crate::device::tensor::bulk::Mbarrier;
use crate::device::tensor::place::shared_address;
use crate::{cluster, thread_idx};
use std::cell::Cell;

/// A block's record of a pipeline on the CPU, which starts zeroed.
#[repr(C)]
pub(super) struct Header {
    /// Only their addresses are used.
    barriers: [u64; 32],
    /// The next turn that the producer would fill.
    produced: Cell<u32>,
    is_closed: Cell<bool>,
    consumers: [Progress; 1024],
}

/// How far a consumer has come.
struct Progress {
    /// The first turn that it has not given back, modulo `4 * STAGES`.
    turn: Cell<u8>,
    is_dropped: Cell<bool>,
}

/// One thread's view of a pipeline.
#[derive(Clone, Copy)]
pub(super) struct Ends<const STAGES: usize> {
    pub tiles: *mut u8,
    pub header: *mut u8,
    pub roles: Roles,
    /// The blocks that share it, which is one unless it has multicast.
    pub blocks: u32,
    /// It counts stages, modulo a multiple of `4 * STAGES`.
    pub turn: u32,
}

impl<const STAGES: usize> Ends<STAGES> {
    const COUNT: u32 = STAGES as u32;

    #[inline(always)]
    pub fn stage(&self) -> u32 {
        self.turn % Self::COUNT
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        let next = self.turn.wrapping_add(1);
        self.turn = if STAGES.is_power_of_two() || next < 4 * Self::COUNT {
            next
        } else {
            0
        };
    }

    /// The same at the turn before.
    #[inline(always)]
    pub fn previous(self) -> Self {
        let turn = self.turn.wrapping_add(4 * Self::COUNT - 1);
        Ends { turn, ..self }
    }

    /// Whether the stage is free. If not, it never will be.
    #[inline(always)]
    #[track_caller]
    pub fn await_room(&self) -> bool {
        if on_device() {
            return intrinsic!("await_room"(shared_address(self.header), Self::COUNT, self.turn) -> u32)
                != 0;
        }
        let (headers, round) = (self.headers(), 4 * Self::COUNT);
        let lacks_one = |&(block, header): &(usize, &Header)| {
            let mut consumers = 32 * self.roles.first..32 * self.roles.end;
            consumers.any(|thread| {
                let Progress { turn, is_dropped } = &header.consumers[thread];
                (u32::from(turn.get()) + Self::COUNT) % round == self.turn % round
                    && (is_dropped.get() || has_left(block, thread))
            })
        };
        let is_in_vain = || headers.iter().any(lacks_one);
        self.empty()
            .handle(None)
            .wait(!self.is_odd(), "a stage to be given back", &is_in_vain)
    }

    /// Takes the stage for loads of so many bytes, and gives the barrier that they report to.
    #[inline(always)]
    #[track_caller]
    pub fn fill<'a>(&mut self, bytes: u32) -> Mbarrier<'a> {
        let (full, turn) = (self.full(), self.turn);
        self.advance();
        if on_device() {
            intrinsic!("fill_stage"(
                shared_address(self.header),
                Self::COUNT,
                turn,
                self.turn,
                bytes
            ));
        } else {
            full.handle(None).arrive(Some(bytes));
            self.own_header().produced.set(self.turn);
        }
        full
    }

    #[inline(always)]
    #[track_caller]
    pub fn await_stage(&self) {
        let is_filled = match on_device() {
            true => {
                intrinsic!("await_stage"(shared_address(self.header), Self::COUNT, self.turn) -> u32)
                    != 0
            }
            false => self.await_natively(),
        };
        assert!(
            is_filled,
            "the producer of the pipeline has gone, and will never fill this stage"
        );
    }

    #[track_caller]
    fn await_natively(&self) -> bool {
        let headers = self.headers();
        let has_gone = |&(block, header): &(usize, &Header)| {
            header.produced.get() == self.turn
                && (header.is_closed.get() || has_left(block, self.roles.producer))
        };
        let is_in_vain = || headers.iter().any(has_gone);
        self.full()
            .handle(None)
            .wait(self.is_odd(), "a stage to be filled", &is_in_vain)
            || cpu::is_unwinding()
    }

    /// Gives the stage back for this thread. The compiler has one lane do that for a warp that is sure to be whole.
    /// The condition, which is the same for a warp, then joins the test of the lane and costs no branch.
    #[inline(always)]
    pub fn release_if(&self, is_due: bool) {
        if on_device() {
            intrinsic!("release_stage"(
                1u32,
                shared_address(self.header),
                Self::COUNT,
                self.turn,
                self.blocks,
                u32::from(is_due)
            ));
        } else if is_due {
            let next = self.turn.wrapping_add(1) % (4 * Self::COUNT);
            self.own_progress().turn.set(next as u8);
            (self.headers().iter())
                .for_each(|&(block, _)| self.empty().handle(Some(block)).arrive(None));
        }
    }

    /// Tells a GPU's thread which stage it owes, should it leave without dropping its end. A main loop would be
    /// slowed by that, so before one it says that the turn is not known.
    #[inline(always)]
    pub fn note_turn(&self, is_known: bool) {
        if on_device() {
            let round = 4 * Self::COUNT;
            let turn = if is_known { self.turn % round } else { round };
            intrinsic!("note_turn"(shared_address(self.header), Self::COUNT, turn));
        }
    }

    #[inline(always)]
    pub fn close(&self) {
        match on_device() {
            true => intrinsic!("close_pipeline"(
                shared_address(self.header),
                Self::COUNT,
                self.turn,
                self.blocks
            )),
            false => self.own_header().is_closed.set(true),
        }
    }

    #[inline(always)]
    pub fn retire(&self) {
        if on_device() {
            intrinsic!("retire_consumer"(
                shared_address(self.header),
                Self::COUNT,
                self.turn,
                self.blocks
            ));
        } else {
            self.own_progress().is_dropped.set(true);
        }
    }

    #[inline(always)]
    fn full<'a>(&self) -> Mbarrier<'a> {
        Mbarrier::new(self.header, self.stage(), 1)
    }

    fn empty(&self) -> Mbarrier<'_> {
        let threads = 32 * (self.roles.end - self.roles.first) as u32;
        Mbarrier::new(
            self.header,
            Self::COUNT + self.stage(),
            threads * self.blocks,
        )
    }

    fn is_odd(&self) -> bool {
        self.turn / Self::COUNT % 2 == 1
    }

    fn own_header(&self) -> &Header {
        // SAFETY: zeros are a header, and only the cluster's one host thread reaches it.
        unsafe { &*self.header.cast() }
    }

    fn own_progress(&self) -> &Progress {
        &self.own_header().consumers[thread_idx().x]
    }

    /// The rank and the header of each block that shares it.
    fn headers(&self) -> Vec<(usize, &Header)> {
        let first = if self.blocks == 1 { cluster::rank() } else { 0 };
        let header = |block| map_shared(self.header, block).expect("a header is in shared memory");
        // SAFETY: as above.
        Vec::from_iter(
            (first..first + self.blocks as usize)
                .map(|block| (block, unsafe { &*header(block).cast() })),
        )
    }
}
