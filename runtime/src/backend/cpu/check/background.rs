//! The hooks of copies and products that go on in the background, and of the barriers that they use.
//!
//! Each such access is checked as the thread's that starts it, and recorded as that of an *agent*. An
//! agent passes no barrier, so a thread follows it only through a wait.

use super::checker::Checker;
use super::order::{Reach, Thread};
use super::shadow::Action;
use super::{Site, as_thread, is_active, on_event};
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::panic::Location;
use std::sync::atomic::Ordering::{Acquire, Release};

/// What makes an access in the background.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    /// A thread's `cp.async`.
    Copy,
    /// A warp's `wgmma`.
    Wgmma,
    /// A thread's bulk store, as it reads shared memory.
    StoreSource,
    /// The same, as it writes global memory.
    StoreTarget,
    /// A bulk load that reports to the barrier at this address.
    Load(usize),
}

const UNITS: [Unit; 5] = [
    Unit::Copy,
    Unit::Wgmma,
    Unit::StoreSource,
    Unit::StoreTarget,
    Unit::Load(0),
];

#[derive(Default)]
pub(super) struct Agents {
    /// The one that is making the present access.
    pub acting: Option<Thread>,
    /// The times at which each thread has committed the groups that it has yet to wait for, by unit.
    groups: HashMap<Thread, VecDeque<u64>>,
    /// The number of each barrier's agent, by its address.
    barriers: HashMap<usize, usize>,
    /// The thread that last started a load of each of those.
    issuers: Vec<Thread>,
}

fn number(unit: Unit) -> u64 {
    1 + UNITS
        .iter()
        .position(|&it| it == unit)
        .unwrap_or(UNITS.len() - 1) as u64
}

impl Agents {
    fn of(&mut self, unit: Unit, me: Thread) -> Thread {
        let owner = match unit {
            Unit::Wgmma => me.first_lane(),
            Unit::Load(barrier) => {
                let index = *self.barriers.entry(barrier).or_insert(self.issuers.len());
                self.issuers.resize(self.issuers.len().max(index + 1), me);
                self.issuers[index] = me;
                Thread::first_of(index as u64)
            }
            _ => me,
        };
        owner.agent(number(unit))
    }

    /// If `thread` is an agent, its unit and the thread that it works for.
    pub fn unmask(&self, thread: Thread) -> Option<(Unit, Thread)> {
        let (number, owner) = thread.as_agent()?;
        Some(match *UNITS.get(number as usize - 1)? {
            unit @ Unit::Load(_) => (unit, self.issuers[owner.block() as usize]),
            unit => (unit, owner),
        })
    }

    pub fn end_block(&mut self, block: u64) {
        self.groups
            .retain(|key, _| key.as_agent().is_some_and(|it| it.1.block() != block));
    }
}

/// The running thread reads part of a tile.
#[track_caller]
pub(crate) fn tile_read(start: *const u8, bytes: usize) {
    access(
        None,
        Action::Read,
        start.addr()..start.addr() + bytes,
        Location::caller(),
    );
}

/// It has a unit read or write some memory.
#[track_caller]
pub(crate) fn in_background(unit: Unit, start: *const u8, bytes: usize) {
    let action = match unit {
        Unit::Wgmma | Unit::StoreSource => Action::Read,
        Unit::Copy | Unit::StoreTarget | Unit::Load(_) => Action::Write,
    };
    access(
        Some(unit),
        action,
        start.addr()..start.addr() + bytes,
        Location::caller(),
    );
}

fn access(unit: Option<Unit>, action: Action, bytes: Range<usize>, site: Site) {
    if is_active() {
        as_thread(|checker| {
            checker.agents.acting = unit.map(|unit| checker.agents.of(unit, checker.order.me));
            let outcome = checker.access(bytes, action, site, |_, _| false);
            checker.agents.acting = None;
            outcome
        });
    }
}

fn groups(checker: &mut Checker, unit: Unit) -> &mut VecDeque<u64> {
    checker
        .agents
        .groups
        .entry(checker.order.me.agent(number(unit)))
        .or_default()
}

/// It closes a group of a unit's work.
pub(crate) fn commit(unit: Unit) {
    on_event(|checker| {
        let time = checker.order.tick();
        groups(checker, unit).push_back(time);
    });
}

/// It waits for all but the latest so many groups.
pub(crate) fn finish(unit: Unit, pending: usize) {
    on_event(|checker| {
        let groups = groups(checker, unit);
        let latest = groups
            .drain(..groups.len().saturating_sub(pending))
            .next_back();
        if let Some(time) = latest {
            let agent = checker.agents.of(unit, checker.order.me);
            checker.order.follow(agent, time);
        }
    });
}

/// Whoever [receives](receive) this signal later follows all that the running thread has done.
pub(crate) fn signal(signal: usize) {
    on_event(|checker| checker.order.publish(signal, Release, Reach::Grid));
}

/// Likewise, and also the loads so far of the barrier at an address.
pub(crate) fn signal_load(barrier: usize, signal: usize) {
    on_event(|checker| {
        let agent = checker.agents.of(Unit::Load(barrier), checker.order.me);
        checker.order.publish_agent(signal, agent);
    });
}

pub(crate) fn receive(signal: usize) {
    on_event(|checker| checker.order.observe(signal, Acquire, Reach::Grid));
}

pub(crate) fn forget_signals(signals: Range<usize>) {
    on_event(|checker| checker.order.overwrite(signals));
}

/// The barrier of the running block's cluster lets its threads go.
pub(crate) fn cluster_barrier(rank: usize, blocks: usize) {
    on_event(|checker| checker.order.cluster_barrier(rank as u64, blocks as u64));
}
