//! Runs a block whose threads wait for each other, each on a fiber.
//!
//! The scheduler resumes every ready thread in order. Each runs until it stops and says why.
//! When none is ready, the reasons decide who goes on. The order is fixed, so runs repeat exactly.

use super::current;
use super::stacks::{Stack, Stacks};
use super::worker::Worker;
use crate::order::Cause;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::cell::Cell;
use std::convert::Infallible;
use std::panic::Location;
use std::ptr;

/// Why a thread has stopped. It is one word, which a switch of fibers passes in a register.
#[derive(Clone, Copy)]
enum Stop {
    AtBarrier(&'static Location<'static>),
    /// It has returned or panicked, and its fiber is ready for the next block.
    Exited,
}

struct Thread {
    index: [u32; 3],
    /// `None` when it is ready to run.
    stop: Option<Stop>,
    fiber: Coroutine<(), Stop, Infallible, Stack>,
}

thread_local! {
    /// The way from the running fiber back to the scheduler, or null if no fiber is running.
    static YIELDER: Cell<*const Yielder<(), Stop>> = const { Cell::new(ptr::null()) };
}

/// Waits until every live thread of the block has reached this call.
#[inline]
#[track_caller]
pub(crate) fn barrier() {
    stop(Stop::AtBarrier(Location::caller()));
}

#[inline]
#[track_caller]
fn stop(reason: Stop) {
    let yielder = YIELDER.replace(ptr::null());
    if yielder.is_null() {
        current::position();
        panic!("this kernel waits, but its translation does not; this is a bug in chevrons");
    }
    // SAFETY: it is set only while its own fiber runs, and lives on that fiber's stack.
    unsafe { (*yielder).suspend(reason) };
    YIELDER.set(yielder);
}

/// The fibers of one worker, which serve block after block.
pub(super) struct Block<'a> {
    worker: &'a Worker<'a>,
    stacks: &'a mut Stacks,
    threads: Vec<Thread>,
}

impl<'a> Block<'a> {
    pub fn new(worker: &'a Worker<'a>, stacks: &'a mut Stacks) -> Block<'a> {
        let threads = Vec::with_capacity(stacks.0.len());
        let mut block = Block {
            worker,
            stacks,
            threads,
        };
        block.start_fibers();
        block
    }

    fn start_fibers(&mut self) {
        let worker = self.worker;
        let body = move |yielder: &Yielder<(), Stop>, ()| {
            YIELDER.set(yielder);
            loop {
                worker.survives(|| worker.grid.native.run_thread());
                stop(Stop::Exited);
            }
        };
        let after = |&index: &[u32; 3]| current::next(index, worker.grid.shape.block);
        let indices = std::iter::successors(Some([0; 3]), after);
        self.threads.extend(
            indices
                .zip(self.stacks.0.drain(..))
                .map(|(index, stack)| Thread {
                    index,
                    stop: None,
                    // SAFETY: the fiber borrows only the worker, which outlives this block.
                    fiber: unsafe { Coroutine::with_stack_unchecked(stack, body) },
                }),
        );
    }

    fn discard_fibers(&mut self) {
        self.stacks
            .0
            .extend(self.threads.drain(..).map(|mut thread| {
                // SAFETY: no frame on a fiber has anything to drop, since kernels cannot hold such types.
                unsafe { thread.fiber.force_reset() };
                thread.fiber.into_stack()
            }));
    }

    /// Runs the block at the current position.
    pub fn run(&mut self) {
        self.threads
            .iter_mut()
            .for_each(|thread| thread.stop = None);
        loop {
            self.resume_ready();
            if !self.release() {
                return;
            }
        }
    }

    fn resume_ready(&mut self) {
        for thread in &mut self.threads {
            if thread.stop.is_none() {
                current::set_thread(thread.index);
                let CoroutineResult::Yield(stop) = thread.fiber.resume(());
                thread.stop = Some(stop);
            }
        }
    }

    /// Makes waiting threads ready, and returns whether there were any.
    fn release(&mut self) -> bool {
        let mut first = None;
        for thread in &mut self.threads {
            let Some(Stop::AtBarrier(here)) = thread.stop else {
                continue;
            };
            let (index, there) = *first.get_or_insert((thread.index, here));
            if !ptr::eq(here, there) && here != there {
                self.worker.fault(index, || Cause::Divergence {
                    location: there.to_string(),
                    other_thread: thread.index,
                    other_location: here.to_string(),
                });
                // The block has no meaning from here on, so its threads stop where they are.
                self.discard_fibers();
                self.start_fibers();
                return false;
            }
            thread.stop = None;
        }
        first.is_some()
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        self.discard_fibers();
    }
}
