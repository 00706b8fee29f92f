//! Happens-before: which earlier accesses the running thread is ordered after.
//!
//! One thread runs at a time, so one counter dates everything. What a thread follows is then all
//! that was done before some time: by the grid and by its block, which their barriers say, and by
//! other blocks and single threads, which [`Clock`]s say. A kernel that has only block and grid
//! barriers never makes a clock.

mod release;

pub(super) use release::Reach;

use super::clock::Clock;
use crate::WARP_SIZE;
use crate::backend::Shape;
use crate::backend::cpu::current::Position;
use release::{Released, ThreadClocks};
use std::collections::{BTreeMap, HashMap};
use std::mem;

/// Times are multiples of this, which leaves room below for the number of a source location.
pub(super) const TICK: u64 = 1 << 24;

/// A thread's block above these bits, and its place in the block in them.
const THREAD_BITS: u32 = 10;

/// From this bit on, a number makes an [agent](super::background) of a thread, in a block that no grid has.
const AGENT_BITS: u32 = 60;

/// A thread of the launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Thread(u64);

impl Thread {
    pub fn first_of(block: u64) -> Thread {
        Thread(block << THREAD_BITS)
    }

    pub fn first_lane(self) -> Thread {
        Thread(self.0 - self.lane() as u64)
    }

    /// `number` is not zero.
    pub fn agent(self, number: u64) -> Thread {
        Thread(number << AGENT_BITS | self.0)
    }

    /// The inverse of [`agent`](Self::agent).
    pub fn as_agent(self) -> Option<(u64, Thread)> {
        Some((self.0 >> AGENT_BITS, Thread(self.0 % (1 << AGENT_BITS)))).filter(|it| it.0 != 0)
    }

    pub fn block(self) -> u64 {
        self.0 >> THREAD_BITS
    }

    /// A number that no other warp of the launch has.
    pub fn warp(self) -> u64 {
        self.0 / WARP_SIZE as u64
    }

    fn rank(self) -> usize {
        (self.0 % (1 << THREAD_BITS)) as usize
    }

    fn lane(self) -> usize {
        self.rank() % WARP_SIZE
    }

    /// The block's index and the thread's.
    pub fn indices(self, shape: Shape) -> [[u32; 3]; 2] {
        [
            (self.block(), shape.grid),
            (self.rank() as u64, shape.block),
        ]
        .map(|(rank, dims)| {
            let [width, height, _] = dims.map(u64::from);
            [rank % width, rank / width % height, rank / width / height].map(|index| index as u32)
        })
    }
}

/// Who made an access, when, and from which line.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Access {
    pub thread: Thread,
    /// The time plus the number of the location.
    pub stamp: u64,
}

impl Access {
    /// Comes before everything.
    pub const NONE: Access = Access {
        thread: Thread(u64::MAX),
        stamp: 0,
    };
    /// Comes before nothing, and stands for the write that uninitialised memory is waiting for.
    pub const AWAITED: Access = Access {
        thread: Thread(u64::MAX),
        stamp: u64::MAX,
    };
}

struct Block {
    index: [u32; 3],
    number: u64,
    /// The time of its latest barrier.
    barrier: u64,
    /// What all its threads follow.
    follows: Clock,
    /// By rank, and only as long as is needed.
    threads: Vec<ThreadClocks>,
}

impl Block {
    /// An index that no grid has.
    const NONE: [u32; 3] = [u32::MAX; 3];

    fn new(index: [u32; 3], number: u64, barrier: u64) -> Block {
        let (follows, threads) = Default::default();
        Block {
            index,
            number,
            barrier,
            follows,
            threads,
        }
    }

    fn thread(&mut self, rank: usize) -> &mut ThreadClocks {
        if self.threads.len() <= rank {
            self.threads.resize_with(rank + 1, Default::default);
        }
        &mut self.threads[rank]
    }
}

/// The key of the row for a warp, and that of the row whose first time is for a whole block.
fn warp_key(warp: u64) -> u64 {
    warp * 2
}

fn block_key(block: u64) -> u64 {
    warp_key(Thread::first_of(block).warp()) + 1
}

pub(super) struct Order {
    pub me: Thread,
    pub now: u64,
    /// The time of the latest grid barrier.
    grid_barrier: u64,
    block: Block,
    /// The other blocks that have begun and not ended.
    parked: HashMap<u64, Block>,
    /// By address.
    released: BTreeMap<usize, Released>,
}

impl Order {
    pub fn new() -> Order {
        Order {
            me: Thread(0),
            now: TICK,
            grid_barrier: TICK,
            block: Block::new(Block::NONE, 0, TICK),
            parked: HashMap::new(),
            released: BTreeMap::new(),
        }
    }

    /// Makes a thread of the running block the running one.
    #[inline(always)]
    pub fn move_to(&mut self, position: Position) {
        let ([x, y, z], [width, height, _]) = (position.thread, position.block_dim);
        let rank = (z * height + y) * width + x;
        self.me = Thread(self.block.number << THREAD_BITS | u64::from(rank));
    }

    /// Makes a block the running one, and begins a new time.
    pub fn enter_block(&mut self, index: [u32; 3], dims: [u32; 3]) {
        self.tick();
        if index == self.block.index {
            return;
        }
        let ([x, y, z], [width, height, _]) = (index.map(u64::from), dims.map(u64::from));
        let number = (z * height + y) * width + x;
        let mut next = (self.parked.remove(&number)).unwrap_or(Block::new(index, number, 0));
        next.barrier = next.barrier.max(self.grid_barrier);
        let last = mem::replace(&mut self.block, next);
        if last.index != Block::NONE {
            self.parked.insert(last.number, last);
        }
    }

    pub fn end_block(&mut self) {
        self.block = Block::new(Block::NONE, 0, 0);
    }

    /// Whether a block or grid barrier came between `access` and now.
    #[inline(always)]
    pub fn barrier_since(&self, access: Access) -> bool {
        let same_block = access.thread.block() == self.block.number;
        access.stamp
            < if same_block {
                self.block.barrier
            } else {
                self.grid_barrier
            }
    }

    #[inline(always)]
    pub fn grid_barrier_since(&self, access: Access) -> bool {
        access.stamp < self.grid_barrier
    }

    /// Whether `access` happens before what the running thread does now.
    #[inline(always)]
    pub fn follows(&self, access: Access) -> bool {
        self.barrier_since(access)
            || access.thread == self.me
            || !self.block.threads.is_empty() && self.clocks_cover(access)
    }

    fn clocks_cover(&self, Access { thread, stamp }: Access) -> bool {
        let covers = |clock: &Clock| {
            stamp < clock.time(warp_key(thread.warp()), thread.lane())
                || stamp < clock.time(block_key(thread.block()), 0)
        };
        let own = self.block.threads.get(self.me.rank());
        own.is_some_and(|own| covers(&own.follows)) || covers(&self.block.follows)
    }

    /// Ends the present time, and returns one that all accesses so far come before.
    pub fn tick(&mut self) -> u64 {
        self.now += TICK;
        self.now
    }

    /// Threads that have exited count as having arrived, here and at the other barriers.
    pub fn block_barrier(&mut self) {
        self.block.barrier = self.tick();
        for thread in &mut self.block.threads {
            self.block.follows.join(&mem::take(&mut thread.follows));
        }
    }

    /// The running block is at `rank` among the `blocks` of its cluster.
    pub fn cluster_barrier(&mut self, rank: u64, blocks: u64) {
        let (first, now, mut all) = (self.block.number - rank, self.tick(), Clock::default());
        (first..first + blocks).for_each(|number| all.raise(block_key(number), 1, now));
        let others = self
            .parked
            .values_mut()
            .filter(|it| (first..first + blocks).contains(&it.number));
        let mut members = Vec::from_iter(others.chain([&mut self.block]));
        for block in &mut members {
            all.join(&block.follows);
            block.thread(0);
            block
                .threads
                .iter_mut()
                .for_each(|it| all.join(&mem::take(&mut it.follows)));
        }
        members
            .into_iter()
            .for_each(|block| (block.barrier, block.follows) = (now, all.clone()));
    }

    /// Makes the running thread follow what an agent did before a time.
    pub fn follow(&mut self, agent: Thread, time: u64) {
        let own = self.block.thread(self.me.rank());
        own.follows
            .raise(warp_key(agent.warp()), 1 << agent.lane(), time);
    }

    pub fn grid_barrier(&mut self) {
        self.grid_barrier = self.tick();
        self.block.barrier = self.grid_barrier;
    }

    /// A barrier for some lanes of the running thread's warp.
    pub fn warp_barrier(&mut self, lanes: u32) {
        let first = self.me.rank() - self.me.lane();
        let ranks = (0..WARP_SIZE).filter(|lane| lanes >> lane & 1 == 1);
        let ranks = ranks.map(|lane| first + lane);
        let mut all = Clock::default();
        for rank in ranks.clone() {
            all.join(&self.block.thread(rank).follows);
        }
        all.raise(warp_key(self.me.warp()), lanes, self.tick());
        ranks.for_each(|rank| self.block.threads[rank].follows = all.clone());
    }
}
