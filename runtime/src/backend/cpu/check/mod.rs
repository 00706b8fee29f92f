//! The checked device: the CPU on one host thread, watching every access to a view.
//!
//! The functions here are its hooks. Each does nothing unless this host thread is running a
//! checked launch, and takes the kernel thread from the current position.

mod background;
mod checker;
mod clock;
mod names;
mod order;
mod part;
mod report;
mod sets;
mod settled;
mod shadow;
mod spin;
mod switch;

pub(crate) use background::{Unit, commit, finish, in_background, tile_read};
pub(super) use background::{cluster_barrier, forget_signals, receive, signal, signal_load};
pub use switch::is_active;
pub(crate) use switch::{same_switch, switch};

use super::fibers::{self, State};
use super::{current, grid, hook};
use crate::Result;
use crate::Scope;
use crate::backend::{Cause, Failure, Launch};
use crate::base::error::warn;
use crate::base::type_ref::TypeRef;
use crate::base::type_ref::type_ref;
use checker::Checker;
use chevrons_compiler::ir::Id;
use names::Name;
use order::Reach;
use shadow::Action;
use spin::Advice;
use std::panic::Location;
use std::sync::atomic::Ordering;
use switch::with;

pub(crate) type Site = &'static Location<'static>;

/// The type of an access.
struct Accessed {
    size: usize,
    align: usize,
    ty: fn() -> TypeRef,
}

impl Accessed {
    const fn of<T>() -> Accessed {
        Accessed {
            size: size_of::<T>(),
            align: align_of::<T>(),
            ty: type_ref::<T>,
        }
    }
}

/// Runs a launch, and gives its first fault: one that the checks found, or a panic or divergence.
///
/// # Safety
///
/// The launch's parameters match its kernel.
pub(super) unsafe fn run(launch: &Launch<'_>) -> Result<Option<Box<Failure>>> {
    let program = launch.function.kernel.program;
    let mut checker = Checker::new(program, *launch.shape);
    for &view in &program.module().types.views {
        let [start, len] = [view.0.index(), view.0.index() + 1]
            // SAFETY: a view is passed as two such parameters.
            .map(|at| unsafe { launch.parameters[at].cast::<u64>().read() } as usize);
        checker.names.add_argument(view, start, len);
    }
    let failure = switch::activate(&mut checker, || grid::run(launch))?;
    Ok(checker.finding.map_or(failure, |finding| {
        Some(Box::new(Failure::Thread {
            kernel: launch.function.kernel,
            at: finding.at,
            cause: Cause::Check {
                kind: finding.kind,
                message: finding.message,
                location: finding.location.to_string(),
            },
        }))
    }))
}

/// Runs `check` as the current kernel thread, and stops that thread if it must not go on.
#[inline(always)]
fn as_thread(check: impl FnOnce(&mut Checker) -> Result<(), Stop>) {
    super::overflow::require_room();
    let outcome = with(|checker| {
        checker.order.move_to(current::position());
        check(checker)
    });
    if let Some(Err(Stop(reason))) = outcome {
        std::panic::panic_any(*reason);
    }
}

/// What a thread was about to do would be undefined behaviour. The text is seen only if the
/// process aborts on a panic.
#[allow(clippy::box_collection, reason = "one word is returned in a register")]
struct Stop(Box<String>);

/// Runs the code out of line, in a checked launch.
macro_rules! if_active {
    ($($code:tt)*) => {
        same_switch!(if is_active() {
            std::hint::cold_path();
            $($code)*
        })
    };
}

/// Lets other threads run first, if the one that is about to read seems to be waiting for them.
///
/// # Safety
///
/// As for [`read_part`].
#[cold]
unsafe fn sample(from: *const u8, accessed: &Accessed, site: Site) {
    super::overflow::require_room();
    let bytes = from..from.wrapping_add(accessed.size);
    // SAFETY: the contract is the same.
    let advice = with(|checker| unsafe { checker.spins.sample(bytes) });
    if advice == Some(Advice::WarnAndGiveWay)
        && !has_fault()
        && let Some(kernel) = hook::running()
    {
        on_event(|checker| {
            let doubt = checker.long_wait(from.addr()..from.addr() + accessed.size, site);
            warn(format_args!("kernel `{}` {doubt}", kernel.path));
        });
    }
    if advice != Some(Advice::GoOn) {
        fibers::stop(State::Polling);
    }
}

/// [`read_part`] of the whole.
#[inline(always)]
unsafe fn read<T>(from: *const T, site: Site) {
    // A copy in the kernel's own crate reaches thread-locals more cheaply.
    #[inline(never)]
    unsafe fn hook<T>(from: *const T, site: Site) {
        let (address, accessed) = (from.addr(), const { &Accessed::of::<T>() });
        let bytes = address..address + size_of::<T>();
        match with(|checker| (!checker.spins.is_due()).then(|| checker.is_settled(bytes))) {
            // SAFETY: the contract is the same.
            Some(None) => unsafe { sample_and_check(from.cast(), accessed, site) },
            Some(Some(false)) => check(address, accessed, site),
            _ => {}
        }
    }
    #[cold]
    #[inline(never)]
    unsafe fn sample_and_check(from: *const u8, accessed: &Accessed, site: Site) {
        // SAFETY: the contract is the same.
        unsafe { sample(from, accessed, site) };
        check(from.addr(), accessed, site);
    }
    #[inline(never)]
    fn check(address: usize, accessed: &Accessed, site: Site) {
        as_thread(|checker| checker.plain(address, accessed, Action::Read, site));
    }
    // SAFETY: the contract is the same.
    if_active!(unsafe { hook(from, site) });
}

#[inline(always)]
pub(crate) fn write<T>(to: *const T, site: Site) {
    #[inline(never)]
    fn hook(address: usize, accessed: &Accessed, site: Site) {
        as_thread(|checker| checker.plain(address, accessed, Action::Write, site));
    }
    if_active!(hook(to.addr(), const { &Accessed::of::<T>() }, site));
}

/// A copy of a whole `T` is made, but only the part at `path` will be used. [`part`] has its form.
///
/// # Safety
///
/// `from` points at a `T` that can be loaded atomically.
#[inline(always)]
pub(crate) unsafe fn read_part<T>(from: *const T, path: &'static str, site: Site) {
    #[inline(never)]
    unsafe fn hook(from: *const u8, accessed: &Accessed, path: &'static str, site: Site) {
        if with(|checker| checker.spins.is_due()) == Some(true) {
            // SAFETY: the contract is the same.
            unsafe { sample(from, accessed, site) };
        }
        as_thread(|checker| checker.begin_part(from.addr(), accessed, path, site));
    }
    if path.is_empty() {
        // SAFETY: the contract is the same.
        return unsafe { read(from, site) };
    }
    // SAFETY: the contract is the same.
    if_active!(unsafe { hook(from.cast(), const { &Accessed::of::<T>() }, path, site) });
}

/// Gives the next index in the path of the thread's latest [`read_part`].
#[inline(always)]
pub(crate) fn index_part<I>(index: &I) {
    #[inline(never)]
    fn hook(key: part::Key) {
        as_thread(|checker| checker.continue_part(key));
    }
    if_active!(hook(part::Key::of(index)));
}

/// An index that the kernel has promised to be in bounds.
#[inline(always)]
#[track_caller]
pub(crate) fn index<T>(start: *const T, len: usize, index: usize) {
    #[inline(never)]
    fn hook(start: usize, len: usize, index: usize, site: Site) {
        as_thread(|checker| Err(checker.out_of_bounds(start, len, index, site)));
    }
    if_active! {
        if index >= len {
            hook(start.addr(), len, index, Location::caller());
        }
    }
}

/// An address that the kernel has promised to be aligned.
#[inline(always)]
#[track_caller]
pub(super) fn aligned<T>(at: *const T) {
    if_active! {
        if !at.is_aligned() {
            let site = Location::caller();
            as_thread(|checker| Err(checker.misaligned(at.addr(), &Accessed::of::<T>(), site)));
        }
    }
}

/// One atomic operation, with the ordering that it turned out to have.
pub(super) struct Atomic {
    pub reads: bool,
    pub writes: bool,
    pub ordering: Ordering,
    pub scope: Scope,
}

#[inline(always)]
#[track_caller]
pub(super) fn atomic<T>(at: *const T, operation: impl FnOnce() -> Atomic) {
    #[inline(never)]
    fn hook(address: usize, accessed: &Accessed, operation: Atomic, site: Site) {
        as_thread(|checker| checker.atomic(address, accessed, operation, site));
    }
    if_active!(hook(
        at.addr(),
        const { &Accessed::of::<T>() },
        operation(),
        Location::caller()
    ));
}

/// Runs `event` at the current position.
#[inline]
fn on_event(event: impl FnOnce(&mut Checker)) {
    #[inline(never)]
    fn hook(event: impl FnOnce(&mut Checker)) {
        as_thread(|checker| {
            event(checker);
            Ok(())
        });
    }
    if_active!(hook(event));
}

#[inline]
pub(super) fn fence(ordering: Ordering, scope: Scope) {
    on_event(|checker| checker.order.fence(ordering, Reach::of(scope)));
}

/// Where a view is made, and of what elements.
#[derive(Clone, Copy)]
pub(crate) struct Origin(Site, fn() -> TypeRef);

impl Origin {
    #[inline(always)]
    #[track_caller]
    pub fn of<T>() -> Origin {
        Origin(Location::caller(), type_ref::<T>)
    }
}

/// The current block has been given shared memory.
#[inline]
pub(super) fn fresh_shared(start: *const u8, bytes: usize, origin: Origin, zeroed: bool) {
    let bytes = start.addr()..start.addr() + bytes;
    on_event(|checker| checker.fresh_shared(bytes, origin, zeroed));
}

/// Some bytes are to be seen as `len` elements.
#[inline]
#[track_caller]
pub(crate) fn retyped<T>(start: *const T, len: usize) {
    let Origin(site, element) = Origin::of::<T>();
    let bytes = start.addr()..start.addr() + len * size_of::<T>();
    on_event(|checker| checker.names.add(bytes, Name::Retyped(site), element));
}

/// Names the memory of a device variable.
#[inline]
pub(crate) fn variable<T>(value: *const T, name: &'static str) {
    let bytes = value.addr()..value.addr() + size_of::<T>();
    on_event(|checker| {
        checker
            .names
            .add(bytes, Name::Variable(name), type_ref::<T>)
    });
}

/// Names the texels of a surface.
#[inline]
pub(crate) fn surface<T>(texels: *const T, size: [usize; 3], axes: usize) {
    on_event(|checker| {
        let bytes = size_of::<T>() * size.iter().product::<usize>();
        let name = Name::Surface {
            size,
            axes,
            texel: size_of::<T>(),
        };
        (checker.names).add(texels.addr()..texels.addr() + bytes, name, type_ref::<T>);
    });
}

/// A surface's texel has been read.
#[inline]
#[track_caller]
pub(crate) fn texel_read<T>(texel: *const T) {
    let (bytes, site) = (
        texel.addr()..texel.addr() + size_of::<T>(),
        Location::caller(),
    );
    on_event(|checker| checker.texel_read(bytes, site));
}

/// The current block begins or resumes.
#[inline]
pub(super) fn enter_block() {
    on_event(|checker| {
        let position = current::position();
        checker.order.enter_block(position.block, position.grid_dim);
    });
}

/// The current block's barrier lets its threads go.
#[inline]
pub(super) fn block_barrier() {
    on_event(|checker| checker.order.block_barrier());
}

/// A `warp::sync` lets `lanes` go, in the warp of the thread at `member`.
#[inline]
pub(super) fn warp_barrier(member: current::Position, lanes: u32) {
    on_event(|checker| {
        checker.order.move_to(member);
        checker.order.warp_barrier(lanes);
    });
}

#[inline]
pub(super) fn grid_barrier() {
    on_event(|checker| checker.order.grid_barrier());
}

/// The last thread of the current block has exited.
#[inline]
pub(super) fn end_block() {
    on_event(Checker::end_block);
}

/// Whether this is a checked launch that is sure to fail.
pub(super) fn has_fault() -> bool {
    with(|checker| checker.quiet) == Some(true)
}

/// A thread has panicked or diverged. Anything found from here on may be only a consequence.
pub(super) fn fault() {
    with(|checker| checker.quiet = true);
}
