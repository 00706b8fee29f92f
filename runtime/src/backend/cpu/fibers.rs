//! The switch between a kernel's threads and their scheduler. Every wait goes through here.
//!
//! Splitting a kernel into loops at its barriers would be far quicker, but the CPU would then no longer run the
//! body that rustc compiled.

use super::stacks::{self, Stack};
use super::waits::Wait;
use super::warp::Call;
use super::worker::Worker;
use super::{check, current, hook};
use crate::Result;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::cell::Cell;
use std::convert::Infallible;
use std::panic::Location;
use std::ptr;

pub(super) type Site = &'static Location<'static>;

/// What a thread is doing.
#[derive(Clone, Copy)]
pub(super) enum State {
    Ready,
    AtBarrier(Site),
    /// At a barrier that counts it, since its predicate holds.
    Counted(Site),
    AtGridBarrier(Site),
    /// The call lies on the thread's stack.
    InWarpCall(*const Call<'static>),
    /// So does the wait.
    Blocked(*const Wait<'static>),
    /// It keeps finding the same value in an atomic, or on the checked device in a plain read.
    Polling,
    /// It has made many atomic steps, and so may be waiting in a less obvious way.
    Preempted,
    /// It has returned or panicked, and its fiber is ready for another.
    Exited,
    /// It has overflowed its stack, and must not be resumed.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    OutOfStack,
}

/// Why a thread has stopped, in a register: the site of a plain barrier, [`EXIT`], or `None` for the
/// state in `STOPPED`.
#[derive(Clone, Copy)]
pub(super) struct Brief(Option<Site>);

static EXIT: Site = Location::caller();

impl Brief {
    /// Whether both are the same plain barrier, or both an exit.
    #[inline]
    pub fn repeats(self, other: Brief) -> bool {
        self.0
            .is_some_and(|site| ptr::eq(site, other.0.map_or(ptr::null(), ptr::from_ref)))
    }

    /// The state of a thread that stopped so. Unless it `repeats`, no other may have run since.
    #[inline]
    pub fn state(self) -> State {
        match self.0 {
            Some(site) if ptr::eq(site, EXIT) => State::Exited,
            Some(site) => State::AtBarrier(site),
            None => STOPPED.get(),
        }
    }
}

thread_local! {
    /// The way from the running fiber back to the scheduler, or null outside a launch and while
    /// its thread unwinds.
    static YIELDER: Cell<*const Yielder<u32, Brief>> = const { Cell::new(ptr::null()) };
    /// That way while its thread unwinds, and otherwise null.
    static SET_ASIDE: Cell<*const Yielder<u32, Brief>> = const { Cell::new(ptr::null()) };
    static STOPPED: Cell<State> = const { Cell::new(State::Exited) };
}

/// Waits until every live thread of the block has reached this call.
#[inline]
#[track_caller]
pub(crate) fn barrier() {
    suspend(Some(Location::caller()));
}

/// A barrier that says for how many threads `predicate` holds.
#[inline]
#[track_caller]
pub(crate) fn counting_barrier(predicate: bool) -> u32 {
    match predicate {
        true => stop(State::Counted(Location::caller())),
        false => suspend(Some(Location::caller())),
    }
}

/// Waits until every live thread of the grid is at such a call.
#[inline]
#[track_caller]
pub(crate) fn grid_barrier() {
    stop(State::AtGridBarrier(Location::caller()));
}

/// Follows the end of a thread, and returns with the position of the next that this fiber runs.
#[inline]
pub(super) fn move_on() {
    if !current::advance() {
        suspend(Some(EXIT));
    }
}

#[inline]
#[track_caller]
pub(super) fn stop(state: State) -> u32 {
    STOPPED.set(state);
    suspend(None)
}

#[inline]
#[track_caller]
fn suspend(site: Option<Site>) -> u32 {
    let yielder = YIELDER.get();
    if yielder.is_null() {
        return check::same_switch!(suspend_if_live(site));
    }
    check::same_switch! {
        // SAFETY: during a launch only fibers run kernel code, and each sets this to its own.
        let count = unsafe { (*yielder).suspend(Brief(site)) };
        YIELDER.set(yielder);
        count
    }
}

/// Takes the running thread, which has panicked, out of all barriers and warp calls. On a GPU it
/// has ended, whatever its destructors do here.
pub(super) fn begin_unwinding() {
    if !YIELDER.get().is_null() {
        SET_ASIDE.set(YIELDER.replace(ptr::null()));
    }
}

/// Whether the running thread has panicked, and so on a GPU would run no destructor.
#[inline]
pub(crate) fn is_unwinding() -> bool {
    !SET_ASIDE.get().is_null() && std::thread::panicking()
}

pub(super) fn end_unwinding() {
    if !SET_ASIDE.get().is_null() {
        YIELDER.set(SET_ASIDE.replace(ptr::null()));
    }
}

/// [`suspend`] outside a kernel, or after a panic.
#[cold]
#[track_caller]
fn suspend_if_live(site: Option<Site>) -> u32 {
    if SET_ASIDE.get().is_null() {
        current::outside_kernel();
    }
    // The CPU's version of a `ptx!` may catch a panic of its own.
    if !std::thread::panicking() || site.is_some_and(|site| ptr::eq(site, EXIT)) {
        end_unwinding();
        return suspend(site);
    }
    check::fault();
    // A destructor that spins has to let the thread that it waits for run.
    if let (None, State::Polling | State::Preempted | State::OutOfStack) = (site, STOPPED.get()) {
        end_unwinding();
        hook::keeping_panics(|| suspend(None));
        begin_unwinding();
    }
    0
}

/// An address in the top page of the stack of the fiber that ran last, if that still exists.
#[cfg(unix)]
pub(super) fn link() -> Option<usize> {
    let ways = [YIELDER.get().addr(), SET_ASIDE.get().addr()];
    ways.into_iter().find(|&address| address != 0)
}

/// Runs threads from the current position on, each time that it is resumed after an exit.
pub(super) struct Fiber(Coroutine<u32, Brief, Infallible, Stack>, usize);

impl Fiber {
    /// # Safety
    ///
    /// It is passed to [`discard`] before the worker goes.
    #[inline]
    pub unsafe fn new(worker: &Worker<'_>) -> Result<Fiber> {
        let body = move |yielder: &Yielder<u32, Brief>, _| {
            YIELDER.set(yielder);
            worker.serve()
        };
        let stack = stacks::take(worker.grid.stacks)?;
        let bytes = stack.bytes();
        // SAFETY: it borrows only the worker.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
        Ok(Fiber(coroutine, bytes))
    }

    pub fn stack_bytes(&self) -> usize {
        self.1
    }

    /// Runs until the thread stops. `count` is the result of the barrier that it may be at.
    #[inline]
    pub fn resume(&mut self, count: u32) -> Brief {
        let CoroutineResult::Yield(brief) = self.0.resume(count);
        brief
    }
}

/// Ends fibers wherever they are, and keeps their stacks.
#[inline]
pub(super) fn discard(fibers: impl ExactSizeIterator<Item = Fiber>) {
    YIELDER.set(ptr::null());
    SET_ASIDE.set(ptr::null());
    stacks::give_back(fibers.map(|Fiber(mut fiber, _)| {
        // SAFETY: what a kernel's frames hold is only leaked, as it is on a GPU. Nothing outside the
        // launch can point into them.
        unsafe { fiber.force_reset() };
        fiber.into_stack()
    }));
}
