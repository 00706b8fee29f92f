//! The order that atomics and fences give, as in PTX's memory model.

use super::{Clock, Order, Thread, block_key, warp_key};
use crate::Scope;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Release, SeqCst};

/// The threads that an atomic or a fence synchronises with.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Block,
    /// A launch has no threads beyond its grid, so this is both device and system scope.
    Grid,
}

impl Reach {
    pub fn of(scope: Scope) -> Reach {
        match scope {
            Scope::Block => Reach::Block,
            Scope::Device | Scope::System => Reach::Grid,
        }
    }
}

/// What a release has made known, within the releasing block and beyond it.
#[derive(Clone, Default)]
struct Known {
    near: Clock,
    far: Clock,
}

#[derive(Clone, Default)]
pub(super) struct ThreadClocks {
    /// What it follows, apart from what its block does.
    pub follows: Clock,
    /// What its release fences have made ready for its later atomic writes.
    fenced: Known,
    /// What its atomic reads have seen, for its later acquire fences.
    seen: Known,
}

/// The release sequences that a location's value belongs to.
#[derive(Default)]
pub(super) struct Released {
    near: Vec<(u64, Clock)>,
    far: Clock,
}

impl Order {
    fn own(&mut self) -> &mut ThreadClocks {
        self.block.thread(self.me.rank())
    }

    /// Everything that the running thread has done or follows.
    fn past(&mut self) -> Clock {
        let mut past = self.own().follows.clone();
        past.join(&self.block.follows);
        if self.block.barrier > self.grid_barrier {
            past.raise(block_key(self.block.number), 1, self.block.barrier);
        }
        past.raise(warp_key(self.me.warp()), 1 << self.me.lane(), self.tick());
        past
    }

    pub fn fence(&mut self, ordering: Ordering, reach: Reach) {
        if acquires(ordering) {
            let own = self.own();
            own.follows.join(&own.seen.near);
            if reach == Reach::Grid {
                own.follows.join(&own.seen.far);
            }
        }
        if releases(ordering) {
            let past = self.past();
            let fenced = &mut self.own().fenced;
            if reach == Reach::Grid {
                fenced.far = past.clone();
            }
            fenced.near = past;
        }
    }

    /// The running thread has read the value at `address` atomically.
    pub fn observe(&mut self, address: usize, ordering: Ordering, reach: Reach) {
        let Some(released) = self.released.get(&address) else {
            return;
        };
        let near = released
            .near
            .iter()
            .find(|near| near.0 == self.block.number);
        let ThreadClocks { follows, seen, .. } = self.block.thread(self.me.rank());
        let far = Some(&released.far).filter(|_| reach == Reach::Grid);
        for (clock, seen) in [
            (near.map(|near| &near.1), &mut seen.near),
            (far, &mut seen.far),
        ] {
            let into = if acquires(ordering) {
                &mut *follows
            } else {
                seen
            };
            clock.inspect(|clock| into.join(clock));
        }
    }

    /// The running thread has written atomically. Unless [`overwrite`](Self::overwrite) came
    /// first, the write continues the release sequences of the last.
    pub fn publish(&mut self, address: usize, ordering: Ordering, reach: Reach) {
        let known = if releases(ordering) {
            let near = self.past();
            let far = near.clone();
            Known { near, far }
        } else {
            match self.block.threads.get(self.me.rank()) {
                Some(own) if !own.fenced.near.is_empty() => own.fenced.clone(),
                _ => return,
            }
        };
        let (released, number) = (self.released.entry(address).or_default(), self.block.number);
        if reach == Reach::Grid {
            released.far.join(&known.far);
        }
        match released.near.iter_mut().find(|near| near.0 == number) {
            Some((_, clock)) => clock.join(&known.near),
            None => {
                released
                    .near
                    .retain(|near| self.parked.contains_key(&near.0));
                released.near.push((number, known.near));
            }
        }
    }

    /// Releases what the running thread has done, and what an agent has.
    pub fn publish_agent(&mut self, address: usize, agent: Thread) {
        let mut known = self.past();
        known.raise(warp_key(agent.warp()), 1 << agent.lane(), self.now);
        self.released.entry(address).or_default().far.join(&known);
    }

    /// Ends the release sequences of the locations in a range.
    pub fn overwrite(&mut self, range: std::ops::Range<usize>) {
        self.released.extract_if(range, |_, _| true).for_each(drop);
    }
}

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Acquire | AcqRel | SeqCst)
}

fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Release | AcqRel | SeqCst)
}
