//! One host thread's share of a launch.

use super::current::{self, Inside};
use super::grid::{Fault, Grid};
use super::scheduler::Scheduler;
use super::stacks::Reservation;
use super::{atomic, check, fibers, hook, overflow};
use crate::backend::{Cause, Native, Whereabouts};
use std::cell::Cell;
use std::hint::assert_unchecked;

impl<F: Fn() + Sync> Native for F {
    fn serve(&self) -> ! {
        match check::is_active() {
            // SAFETY: that is what it says.
            true => unsafe { serve::<true>(self) },
            // SAFETY: as above.
            false => unsafe { serve::<false>(self) },
        }
    }
}

/// With the body inlined here, no call spans a switch of fibers. Each that does costs a
/// mispredicted return.
///
/// # Safety
///
/// `CHECKED` says whether this is a checked launch.
#[inline(never)]
unsafe fn serve<const CHECKED: bool>(body: &impl Fn()) -> ! {
    // SAFETY: a fiber stays within one launch.
    let tell_compiler = || unsafe { assert_unchecked(check::switch() == u32::from(CHECKED)) };
    tell_compiler();
    loop {
        current::along_row(|| {
            tell_compiler();
            body();
        });
        fibers::move_on();
    }
}

pub(super) struct Worker<'a> {
    pub grid: &'a Grid<'a>,
    /// The lowest block in which it has met a fault, with `z` first.
    faulted: Cell<Option<[u32; 3]>>,
    _inside: Inside,
    _running: hook::Running,
}

impl<'a> Worker<'a> {
    pub fn run(grid: &'a Grid<'a>, stacks: Reservation) {
        let worker = Worker {
            grid,
            faulted: Cell::new(None),
            _inside: Inside::enter(grid.shape, grid.extent),
            _running: hook::Running::start(grid.kernel),
        };
        overflow::watch();
        atomic::renew_patience();
        if let Err(error) = Scheduler::new(&worker, stacks).run() {
            grid.give_up(error);
        }
    }

    /// Runs threads on a fiber, and turns a panic into a fault of the one at the current position.
    pub fn serve(&self) -> ! {
        loop {
            if let Err(panic) = hook::catch(|| self.grid.native.serve()) {
                self.fault(current::position().thread, || {
                    panic.into_cause(self.grid.kernel)
                });
            }
            fibers::move_on();
        }
    }

    /// Reports a fault of a thread in the current block.
    #[cold]
    pub fn fault(&self, thread: [u32; 3], cause: impl FnOnce() -> Cause) {
        check::fault();
        let here = current::position().whereabouts();
        let order = self.grid.order_of(here.block);
        if self.faulted.get().is_none_or(|lowest| order < lowest) {
            self.faulted.set(Some(order));
            self.grid.report(Fault {
                at: Whereabouts { thread, ..here },
                cause: cause(),
            });
        }
    }
}
