//! The barriers of groups other than a block: warpgroups, named barriers and the cluster.

use super::common::Common;
use super::fibers::Site;
use super::waits::{self, Obstacle};
use super::{check, current};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::Location;
use std::rc::Rc;

/// A block's rank, and the number of one of its barriers. After the 16 come those of its 8 warpgroups, and its own.
type Key = (usize, u32);

#[derive(Default)]
pub(super) struct Meetings {
    of_blocks: RefCell<BTreeMap<Key, Rc<Meeting>>>,
    of_cluster: Meeting,
}

#[derive(Default)]
struct Meeting {
    arrivals: Cell<u32>,
    rounds: Cell<u64>,
    /// Where the first thread of this round is, and what it has brought.
    first: Cell<Option<(Site, u64)>>,
    /// Whether all the others have matched that, in the even round and in the odd.
    agreed: [Cell<bool>; 2],
}

impl Meetings {
    fn get(&self, key: Key) -> Rc<Meeting> {
        let fresh = || {
            let meeting = Rc::<Meeting>::default();
            check::forget_signals(meeting.signal(0)..meeting.signal(1) + 1);
            meeting
        };
        self.of_blocks
            .borrow_mut()
            .entry(key)
            .or_insert_with(fresh)
            .clone()
    }
}

impl Meeting {
    /// Names a round for the checked device.
    fn signal(&self, round: u64) -> usize {
        std::ptr::from_ref(self).addr() + round as usize % 2
    }

    /// Counts the running thread, and gives the round that it is in.
    fn arrive(&self, threads: u32) -> u64 {
        let round = self.rounds.get();
        self.arrivals.set(self.arrivals.get() + 1);
        self.end_round(threads);
        round
    }

    fn end_round(&self, threads: u32) -> bool {
        let is_full = self.arrivals.get() >= threads;
        if is_full {
            self.arrivals.set(0);
            self.first.set(None);
            self.rounds.set(self.rounds.get() + 1);
        }
        is_full
    }
}

/// Waits for the rest of the warpgroup, and says whether all of it has come here with this `value`.
#[track_caller]
pub(crate) fn roll_call(value: u64) -> bool {
    let common = Common::current();
    let (block, group) = (common.rank(), current::position().thread[0] / 128);
    let (meeting, own) = (
        common.meetings.get((block, 16 + group)),
        (Location::caller(), value),
    );
    let agreed = &meeting.agreed[meeting.rounds.get() as usize % 2];
    match meeting.first.get() {
        Some(first) => agreed.set(agreed.get() && first == own),
        None => _ = (meeting.first.set(Some(own)), agreed.set(true)),
    }
    let round = meeting.arrive(128);
    let is_short = || common.live.borrow()[block][4 * group as usize..][..4] != [u32::MAX; 4];
    let obstacle = || Obstacle::Awaiting("for the rest of a warpgroup".into());
    waits::until(&|| meeting.rounds.get() != round || is_short(), &obstacle);
    meeting.rounds.get() != round && agreed.get()
}

/// Whether the first of the block's `threads` to come in this round has brought `value` too. A barrier follows.
pub(crate) fn agrees_with_block(value: u64, threads: u32) -> bool {
    let common = Common::current();
    let meeting = common.meetings.get((common.rank(), 24));
    let first = meeting.first.get().unwrap_or((Location::caller(), value));
    meeting.first.set(Some(first));
    meeting.arrive(threads);
    first.1 == value
}

/// Comes to one of the block's barriers, which `threads` do in all.
#[track_caller]
pub(crate) fn named_barrier(id: u32, threads: u32, waits: bool) {
    let common = Common::current();
    let meeting = common.meetings.get((common.rank(), id));
    check::signal(meeting.signal(meeting.rounds.get()));
    let round = meeting.arrive(threads);
    if waits {
        let come = || meeting.arrivals.get();
        let obstacle = || {
            Obstacle::Awaiting(format!(
                "for barrier {id}, which has {} of {threads} threads,",
                come()
            ))
        };
        waits::until(&|| meeting.rounds.get() != round, &obstacle);
        check::receive(meeting.signal(round));
    }
}

/// Waits for the live threads of the cluster.
#[track_caller]
pub(crate) fn cluster_barrier() {
    let common = Common::current();
    let meeting = &common.meetings.of_cluster;
    let round = meeting.arrive(u32::MAX);
    let is_over = || {
        let live = || {
            common
                .live
                .borrow()
                .iter()
                .flatten()
                .map(|lanes| lanes.count_ones())
                .sum()
        };
        if meeting.rounds.get() == round && meeting.end_round(live()) {
            check::cluster_barrier(common.rank(), common.memories.len());
        }
        meeting.rounds.get() != round
    };
    waits::until(&is_over, &|| {
        Obstacle::Awaiting("for the rest of a cluster".into())
    });
}
