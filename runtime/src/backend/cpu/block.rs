//! Runs one block, and releases its barriers and warp calls.
//!
//! A fiber runs one thread after another, as a plain loop, until a thread stops. That thread keeps
//! the fiber, and another takes over the loop. So only threads that wait cost a stack. Stopped
//! threads are resumed in a fixed order, and runs repeat exactly.

use super::common::Common;
use super::fibers::{self, Brief, Fiber, Site, State};
use super::shared::SharedMemory;
use super::worker::Worker;
use super::{check, current, overflow, waits, warp};
use crate::Result;
use crate::backend::{Cause, Whereabouts};
use std::ptr;
use std::rc::Rc;

pub(super) struct Thread {
    pub index: [u32; 3],
    /// Its number in the block, with `x` fastest.
    pub rank: u32,
    pub state: State,
    fiber: Fiber,
}

impl Thread {
    #[inline(always)]
    fn resume(&mut self, count: u32) -> Brief {
        current::set_thread(self.index);
        self.fiber.resume(count)
    }

    /// An overflow ends the launch at once, since each other thread would fill its stack too.
    #[inline(always)]
    fn check_stack(&self, worker: &Worker<'_>) -> Result<()> {
        match self.state {
            State::OutOfStack => Err(overflow::error(
                worker.grid.kernel,
                self.fiber.stack_bytes(),
            )),
            _ => Ok(()),
        }
    }
}

/// Why a block has given way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    Finished,
    AtGridBarrier,
    /// Some threads may be waiting for another block.
    Spinning,
    /// No thread can go on, unless another block of the cluster does something.
    Blocked,
}

/// What the threads of a worker's blocks have done lately.
#[derive(Default)]
pub(super) struct Activity {
    pub exited: bool,
    pub polled: bool,
    pub preemptions: usize,
    /// The blocked threads whose waits have ended.
    pub woken: usize,
}

/// Two threads, of which the first can never go on because of where the second waits.
pub(super) struct Divergence([([u32; 3], String); 2]);

impl Divergence {
    #[cold]
    pub fn between(first: &Thread, second: &Thread) -> Divergence {
        Divergence([first, second].map(|thread| {
            let site = site(thread.state);
            (
                thread.index,
                site.map_or(String::new(), ToString::to_string),
            )
        }))
    }
}

/// Makes the blocked threads ready whose waits are over, and says whether any thread is ready.
fn wake(threads: &mut [Thread], activity: &mut Activity) -> bool {
    for thread in &mut *threads {
        if waits::of(thread.state).is_some_and(|wait| (wait.is_over)()) {
            (thread.state, activity.woken) = (State::Ready, activity.woken + 1);
        }
    }
    threads
        .iter()
        .any(|thread| matches!(thread.state, State::Ready))
}

fn site(state: State) -> Option<Site> {
    match state {
        State::AtBarrier(site) | State::Counted(site) | State::AtGridBarrier(site) => Some(site),
        _ => waits::of(state)
            .map(|wait| wait.site)
            .or_else(|| warp::site(state)),
    }
}

pub(super) fn same_site(a: Site, b: Site) -> bool {
    ptr::eq(a, b) || a == b
}

/// The room for a block. Its fibers and shared memory serve block after block.
#[derive(Default)]
pub(super) struct Block {
    position: [u32; 3],
    started: bool,
    /// The first `live` are the threads that have stopped, by rank. The rest are idle fibers.
    threads: Vec<Thread>,
    live: usize,
    /// The result of the latest barrier.
    count: u32,
    pub shared: Rc<SharedMemory>,
}

impl Block {
    pub fn assign(&mut self, position: [u32; 3], worker: &Worker<'_>) {
        (self.position, self.started) = (position, false);
        self.shared.renew(worker.grid.shape.shared_bytes as usize);
    }

    /// Ends its threads where they are.
    pub fn stop_threads(&mut self) {
        fibers::discard(self.threads.drain(..).map(|thread| thread.fiber));
        self.live = 0;
    }

    /// Lets go of everything that belongs to the launch.
    pub fn clear(&mut self) {
        self.stop_threads();
        self.shared.free();
    }

    /// # Safety
    ///
    /// The block is cleared before the worker goes.
    pub unsafe fn run(&mut self, worker: &Worker<'_>, activity: &mut Activity) -> Result<Pause> {
        current::set_block(self.position);
        check::enter_block();
        self.shared.clone().provide(|| {
            if !std::mem::replace(&mut self.started, true) {
                // SAFETY: the contract is the same.
                unsafe { self.start_threads(worker)? };
            } else {
                self.resume_ready(worker)?;
            }
            loop {
                match self.release(activity) {
                    Ok(Some(pause)) => return Ok(pause),
                    Ok(None) => self.resume_ready(worker)?,
                    Err(divergence) => {
                        self.report(worker, divergence);
                        return Ok(Pause::Finished);
                    }
                }
            }
        })
    }

    /// Runs each thread until it first stops, with the contract of [`Self::run`].
    unsafe fn start_threads(&mut self, worker: &Worker<'_>) -> Result<()> {
        let dims = worker.grid.shape.block;
        let mut next = Some([0; 3]);
        current::set_running_on(true);
        while let Some(first) = next {
            if self.live == self.threads.len() {
                self.threads.push(Thread {
                    index: first,
                    rank: 0,
                    state: State::Exited,
                    // SAFETY: clearing the block discards it.
                    fiber: unsafe { Fiber::new(worker)? },
                });
            }
            let thread = &mut self.threads[self.live];
            current::set_thread(first);
            thread.state = thread.fiber.resume(0).state();
            if let State::Exited = thread.state {
                break;
            }
            thread.check_stack(worker)?;
            let index @ [x, y, z] = current::position().thread;
            (thread.index, thread.rank) = (index, (z * dims[1] + y) * dims[0] + x);
            self.live += 1;
            next = current::next(index, current::span());
        }
        current::set_running_on(false);
        Ok(())
    }

    fn resume_ready(&mut self, worker: &Worker<'_>) -> Result<()> {
        for thread in &mut self.threads[..self.live] {
            if let State::Ready = thread.state {
                thread.state = thread.resume(self.count).state();
            }
            thread.check_stack(worker)?;
        }
        Ok(())
    }

    /// Takes the threads, which are all ready, from one plain barrier to the next for as long as
    /// they stay together. Nothing has to be noted or looked through until they part.
    fn run_in_step(&mut self, activity: &mut Activity) {
        let threads = &mut self.threads[..self.live];
        loop {
            let first = threads[0].resume(self.count);
            let state = first.state();
            if !first.repeats(first) {
                threads[0].state = state;
                return;
            }
            for position in 1..threads.len() {
                let brief = threads[position].resume(self.count);
                if !first.repeats(brief) {
                    threads[position].state = brief.state();
                    threads[..position].iter_mut().for_each(|t| t.state = state);
                    return;
                }
            }
            if let State::Exited = state {
                (self.live, activity.exited) = (0, true);
                return;
            }
            check::block_barrier();
            self.count = 0;
        }
    }

    /// Makes the threads ready that can go on, and says if the block has to give way first.
    fn release(&mut self, activity: &mut Activity) -> Result<Option<Pause>, Divergence> {
        self.remove_exited(activity);
        let threads = &mut self.threads[..self.live];
        Common::note_live(threads.iter().map(|thread| thread.rank));
        let (mut first, mut waiting, mut count) = (None, 0, 0);
        let (mut spinning, mut in_warp_calls, mut blocked) = (false, false, false);
        for (position, thread) in threads.iter().enumerate() {
            match thread.state {
                State::AtBarrier(here) | State::Counted(here) | State::AtGridBarrier(here) => {
                    let (earlier, there) = *first.get_or_insert((position, here));
                    if !same_site(here, there) {
                        return Err(Divergence::between(&threads[earlier], thread));
                    }
                    waiting += 1;
                    count += u32::from(matches!(thread.state, State::Counted(_)));
                }
                State::InWarpCall(_) => in_warp_calls = true,
                State::Blocked(_) => blocked = true,
                State::Polling => (spinning, activity.polled) = (true, true),
                State::Preempted => {
                    spinning = true;
                    activity.preemptions += 1;
                }
                State::Ready | State::Exited | State::OutOfStack => {}
            }
        }
        if waiting == threads.len() {
            return Ok(match threads.first().map(|thread| thread.state) {
                None => Some(Pause::Finished),
                Some(State::AtGridBarrier(_)) => Some(Pause::AtGridBarrier),
                Some(_) => {
                    self.count = count;
                    check::block_barrier();
                    self.open_barrier();
                    self.run_in_step(activity);
                    None
                }
            });
        }
        if in_warp_calls {
            warp::release(threads, spinning || blocked)?;
        }
        let is_stuck = blocked && !wake(threads, activity);
        if !spinning {
            return Ok(is_stuck.then_some(Pause::Blocked));
        }
        for thread in threads {
            if let State::Polling | State::Preempted = thread.state {
                thread.state = State::Ready;
            }
        }
        Ok(Some(Pause::Spinning))
    }

    /// Releases the barrier, of the block or of the grid, at which every live thread waits.
    pub fn open_barrier(&mut self) {
        for thread in &mut self.threads[..self.live] {
            thread.state = State::Ready;
        }
    }

    /// Where each live thread waits.
    pub fn waiting(&self, worker: &Worker<'_>) -> impl Iterator<Item = (Whereabouts, Site, State)> {
        let (block, block_dim) = (self.position, worker.grid.shape.block);
        self.threads[..self.live].iter().filter_map(move |it| {
            Some((
                Whereabouts {
                    block,
                    thread: it.index,
                    block_dim,
                },
                site(it.state)?,
                it.state,
            ))
        })
    }

    fn remove_exited(&mut self, activity: &mut Activity) {
        let mut kept = 0;
        for position in 0..self.live {
            if !matches!(self.threads[position].state, State::Exited) {
                if kept != position {
                    self.threads.swap(kept, position);
                }
                kept += 1;
            }
        }
        activity.exited |= kept < self.live;
        self.live = kept;
    }

    /// The block has no meaning after a divergence, so its threads stop where they are.
    #[cold]
    fn report(&mut self, worker: &Worker<'_>, divergence: Divergence) {
        let [(thread, location), (other_thread, other_location)] = divergence.0;
        worker.fault(thread, || Cause::Divergence {
            location,
            other_thread,
            other_location,
        });
        self.stop_threads();
    }
}
