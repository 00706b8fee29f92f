//! One host thread's share of a launch.

use super::current::{self, Inside};
use super::fibers::Block;
use super::grid::{Fault, Grid};
use super::hook;
use super::shared::SharedMemory;
use super::stacks::Stacks;
use crate::order::Cause;
use std::cell::Cell;

/// A kernel's body with its arguments, as rustc compiled it.
pub(crate) trait Native: Sync {
    /// Runs the thread at the current position.
    fn run_thread(&self);

    /// Runs the threads of the current block from `first` on, one after another.
    fn run_threads(&self, first: [u32; 3], dims: [u32; 3]);
}

impl<F: Fn() + Sync> Native for F {
    fn run_thread(&self) {
        self();
    }

    fn run_threads(&self, first: [u32; 3], dims: [u32; 3]) {
        let mut row = Some(first);
        while let Some(start @ [first_x, y, z]) = row {
            current::set_thread(start);
            for x in first_x..dims[0] {
                current::set_thread_x(x);
                self();
            }
            row = current::next([dims[0] - 1, y, z], dims);
        }
    }
}

pub(super) struct Worker<'a> {
    pub grid: &'a Grid<'a>,
    /// A worker meets blocks in order, so only its first fault can be the launch's first.
    faulted: Cell<bool>,
    _inside: Inside,
    _running: hook::Running,
}

impl<'a> Worker<'a> {
    pub fn new(grid: &'a Grid<'a>) -> Worker<'a> {
        Worker {
            grid,
            faulted: Cell::new(false),
            _inside: Inside::enter(grid.shape),
            _running: hook::Running::start(grid.kernel),
        }
    }

    /// Runs blocks whose threads never wait.
    pub fn run_loops(self) {
        let (native, dims) = (self.grid.native, self.grid.shape.block);
        SharedMemory::provide(self.grid.shape.shared_bytes as usize, || {
            self.grid.for_each_block(|| {
                let mut next = Some([0; 3]);
                while let Some(first) = next
                    && !self.survives(|| native.run_threads(first, dims))
                {
                    next = current::next(current::position().thread, dims);
                }
            });
        });
    }

    /// Runs blocks whose threads can wait for each other, with a stack for each thread.
    pub fn run_fibers(self, mut stacks: Stacks) {
        SharedMemory::provide(self.grid.shape.shared_bytes as usize, || {
            let mut block = Block::new(&self, &mut stacks);
            self.grid.for_each_block(|| block.run());
        });
    }

    /// Runs kernel code, and turns a panic into a fault of the thread at the current position.
    #[inline]
    pub fn survives(&self, code: impl FnOnce()) -> bool {
        let Err(panic) = hook::catch(code) else {
            return true;
        };
        self.fault(current::position().thread, || {
            panic.into_cause(self.grid.kernel)
        });
        false
    }

    #[cold]
    pub fn fault(&self, thread: [u32; 3], cause: impl FnOnce() -> Cause) {
        if !self.faulted.replace(true) {
            let block = current::position().block;
            self.grid.report(Fault {
                block,
                thread,
                cause: cause(),
            });
        }
    }
}
