//! Calls that the lanes of a warp make together.
//!
//! Each lane stops with a slot on its stack. Once all have come, the scheduler runs one lane's
//! function over all the slots, and then lets the lanes go on.

use super::block::{Divergence, Thread, same_site};
use super::fibers::{self, Site, State};
use super::{check, current};
use crate::WARP_SIZE;
use crate::base::type_ref::type_ref_of;
use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::panic::Location;
use std::ptr;

type Slots = [*mut (); WARP_SIZE];

pub(super) struct Call<'a> {
    site: Site,
    mask: u32,
    /// The type of `resolve`, which fixes that of the slot. Generic code has several at one site.
    kind: TypeId,
    slot: *mut (),
    resolve: &'a dyn Fn(u32, &Slots),
}

/// The slots of the lanes in a call, by lane.
pub(crate) struct Lanes<'a, T> {
    members: u32,
    slots: &'a Slots,
    values: PhantomData<&'a mut T>,
}

impl<T> Lanes<'_, T> {
    pub fn has(&self, lane: usize) -> bool {
        lane < WARP_SIZE && self.members >> lane & 1 == 1
    }

    pub fn each(&self) -> impl Iterator<Item = usize> + use<T> {
        set_bits(self.members)
    }

    /// The mask of the lanes whose slot passes `test`.
    pub fn ballot(&self, test: impl Fn(&T) -> bool) -> u32 {
        let votes = self.each().map(|lane| u32::from(test(&self[lane])) << lane);
        votes.sum()
    }

    fn slot(&self, lane: usize) -> *mut T {
        assert!(self.has(lane));
        self.slots[lane].cast()
    }
}

impl<T> Index<usize> for Lanes<'_, T> {
    type Output = T;

    fn index(&self, lane: usize) -> &T {
        // SAFETY: a member is stopped in a call of the same kind, so it lends a `T`.
        unsafe { &*self.slot(lane) }
    }
}

impl<T> IndexMut<usize> for Lanes<'_, T> {
    fn index_mut(&mut self, lane: usize) -> &mut T {
        // SAFETY: as above.
        unsafe { &mut *self.slot(lane) }
    }
}

#[inline]
fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// Waits for the live lanes of `mask`, which has the caller, and returns `value` as `resolve` left
/// it. That runs once for all the lanes, and must neither panic nor wait.
#[inline]
#[track_caller]
pub(crate) fn exchange<T>(mask: u32, mut value: T, resolve: impl Fn(&mut Lanes<'_, T>)) -> T {
    let call = Call {
        site: Location::caller(),
        mask,
        kind: type_ref_of(&resolve).id,
        slot: (&raw mut value).cast(),
        resolve: &|members, slots| {
            let values = PhantomData;
            resolve(&mut Lanes {
                members,
                slots,
                values,
            });
        },
    };
    fibers::stop(State::InWarpCall((&raw const call).cast()));
    value
}

/// Waits for the live lanes of `mask`, and orders their accesses to memory.
#[track_caller]
pub(crate) fn warp_barrier(mask: u32) {
    let member = current::position();
    exchange(mask, (), |_| check::warp_barrier(member, mask));
}

fn call_of<'a>(state: State) -> Option<&'a Call<'a>> {
    match state {
        // SAFETY: the thread's frame stays as it is until the thread is resumed.
        State::InWarpCall(call) => Some(unsafe { &*call }),
        _ => None,
    }
}

pub(super) fn site(state: State) -> Option<Site> {
    call_of(state).map(|call| call.site)
}

/// Completes the calls that all their lanes have reached. `threads` are the live ones, by rank.
pub(super) fn release(threads: &mut [Thread], others_can_run: bool) -> Result<(), Divergence> {
    let warp_of = |thread: &Thread| thread.rank / WARP_SIZE as u32;
    let (mut released, mut held_up) = (others_can_run, None);
    for warp in threads.chunk_by_mut(|a, b| warp_of(a) == warp_of(b)) {
        let mut warp = Warp::new(warp);
        let mut unseen = warp.live;
        while let Some(lane) = set_bits(unseen).next() {
            unseen &= !(1 << lane);
            match warp.attempt(lane)? {
                Attempt::NoCall => {}
                Attempt::Completed(members) => (released, unseen) = (true, unseen & !members),
                Attempt::Lacks(_) if released || held_up.is_some() => {}
                Attempt::Lacks(other) => {
                    held_up = Some(Divergence::between(warp.thread(lane), warp.thread(other)));
                }
            }
        }
    }
    // Masked calls can wait for each other in a ring.
    held_up.filter(|_| !released).map_or(Ok(()), Err)
}

enum Attempt {
    NoCall,
    Completed(u32),
    /// This lane has yet to come.
    Lacks(usize),
}

struct Warp<'a> {
    threads: &'a mut [Thread],
    live: u32,
    /// Where each live lane is in `threads`.
    positions: [u8; WARP_SIZE],
}

impl<'a> Warp<'a> {
    fn new(threads: &'a mut [Thread]) -> Warp<'a> {
        let (mut live, mut positions) = (0, [0; WARP_SIZE]);
        for (position, thread) in threads.iter().enumerate() {
            let lane = thread.rank as usize % WARP_SIZE;
            (live, positions[lane]) = (live | 1 << lane, position as u8);
        }
        Warp {
            threads,
            live,
            positions,
        }
    }

    fn thread(&self, lane: usize) -> &Thread {
        &self.threads[usize::from(self.positions[lane])]
    }

    /// Completes the call that `lane` is in, if it can.
    fn attempt(&mut self, lane: usize) -> Result<Attempt, Divergence> {
        let Some(call) = call_of(self.thread(lane).state) else {
            return Ok(Attempt::NoCall);
        };
        let (members, mut slots) = (call.mask & self.live, [ptr::null_mut(); WARP_SIZE]);
        for other in set_bits(members) {
            let state = self.thread(other).state;
            let needs_this_lane = match (call_of(state), state) {
                (Some(theirs), _)
                    if (theirs.mask, theirs.kind) == (call.mask, call.kind)
                        && same_site(theirs.site, call.site) =>
                {
                    slots[other] = theirs.slot;
                    continue;
                }
                (Some(theirs), _) => theirs.mask >> lane & 1 == 1,
                (None, State::Ready | State::Polling | State::Preempted | State::Blocked(_)) => {
                    false
                }
                (None, _) => true,
            };
            return match needs_this_lane {
                true => Err(Divergence::between(self.thread(lane), self.thread(other))),
                false => Ok(Attempt::Lacks(other)),
            };
        }
        (call.resolve)(members, &slots);
        for member in set_bits(members) {
            self.threads[usize::from(self.positions[member])].state = State::Ready;
        }
        Ok(Attempt::Completed(members))
    }
}
