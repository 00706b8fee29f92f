//! What each host thread holds: a number, and queues on each device.

use super::identity::Identity;
use super::{Lease, Queue, Queues, Report, ledger};
use crate::backend::RawStream;
use crate::{Device, Result};
use std::cell::{Cell, RefCell};

#[derive(Default)]
struct OnDevice {
    default: Option<Lease>,
    /// What stands in for that, for a while.
    scoped: Option<&'static Queue>,
    per_thread: Option<Lease>,
    /// The queues in which the thread has launched kernels that print.
    printers: Vec<&'static Queue>,
}

struct Held {
    identity: Identity,
    /// By device index.
    devices: RefCell<Vec<OnDevice>>,
}

// Having no destructors, the last two are quicker to reach, and last as long as the thread.
thread_local! {
    static HELD: Held = Held { identity: Identity::new(), devices: RefCell::default() };
    /// The default queue that was used last.
    static LATEST: Cell<Option<(Device, &'static Queue)>> = const { Cell::new(None) };
    static NUMBER: Cell<u64> = const { Cell::new(0) };
}

impl Drop for Held {
    fn drop(&mut self) {
        LATEST.set(None);
    }
}

/// A number that no other thread has or will have.
#[inline]
pub(crate) fn number() -> u64 {
    match NUMBER.get() {
        0 => first_number(),
        number => number,
    }
}

#[cold]
fn first_number() -> u64 {
    let number = HELD.try_with(|held| held.identity.number());
    NUMBER.set(number.unwrap_or_else(|_| Identity::new().number()));
    NUMBER.get()
}

/// `None` once the thread's storage has been destroyed.
fn with<R>(device: usize, f: impl FnOnce(&mut OnDevice) -> R) -> Option<R> {
    let on_device = |held: &Held| {
        let mut devices = held.devices.borrow_mut();
        if devices.len() <= device {
            devices.resize_with(device + 1, OnDevice::default);
        }
        f(&mut devices[device])
    };
    HELD.try_with(on_device).ok()
}

/// The queue in one of the thread's leases, or the spare one once its storage has been destroyed.
fn leased(
    device: Device,
    place: fn(&mut OnDevice) -> &mut Option<Lease>,
    make: impl FnOnce() -> Result<Lease>,
) -> Result<&'static Queue> {
    match with(device.index(), |held| {
        place(held).as_ref().map(|lease| lease.queue)
    }) {
        Some(Some(queue)) => Ok(queue),
        Some(None) => {
            let lease = make()?;
            let kept = with(device.index(), |held| place(held).insert(lease).queue);
            Ok(kept.expect("the storage was there just now"))
        }
        None => Queues::spare(device),
    }
}

/// The default queue that this thread used last, on whichever device.
#[inline]
pub(crate) fn latest_default_queue() -> Option<(Device, &'static Queue)> {
    LATEST.get()
}

#[inline]
pub(crate) fn default_queue(device: Device) -> Result<&'static Queue> {
    match LATEST.get() {
        Some((latest, queue)) if latest == device => Ok(queue),
        _ => find_default_queue(device),
    }
}

/// The default queue outside any [scope](with_default_queue).
pub(crate) fn own_queue(device: Device) -> Result<&'static Queue> {
    leased(
        device,
        |held| &mut held.default,
        || Lease::new(device, true),
    )
}

/// Runs `work` with `queue` as the default on its device.
pub(crate) fn with_default_queue<R>(queue: &'static Queue, work: impl FnOnce() -> R) -> R {
    struct Leave(Option<&'static Queue>, usize);
    impl Drop for Leave {
        fn drop(&mut self) {
            with(self.1, |held| held.scoped = self.0);
            LATEST.set(None);
        }
    }
    let outer = with(queue.device, |held| held.scoped.replace(queue));
    let _leave = Leave(outer.flatten(), queue.device);
    LATEST.set(None);
    work()
}

/// That of the innermost [scope](with_default_queue) on the device.
pub(crate) fn scoped_queue(device: Device) -> Option<&'static Queue> {
    with(device.index(), |held| held.scoped).flatten()
}

#[cold]
fn find_default_queue(device: Device) -> Result<&'static Queue> {
    let scoped = scoped_queue(device);
    let queue = scoped.map_or_else(|| own_queue(device), Ok)?;
    if queue.is_private() || scoped.is_some() {
        LATEST.set(Some((device, queue)));
    }
    Ok(queue)
}

/// The queue of this thread's own stream in another library. `make` wraps that stream's handle.
pub(crate) fn per_thread_queue(
    device: Device,
    make: impl FnOnce() -> Result<Box<dyn RawStream>>,
) -> Result<&'static Queue> {
    leased(
        device,
        |held| &mut held.per_thread,
        || Lease::per_thread(device, make),
    )
}

pub(super) fn note_printing(queue: &'static Queue) {
    with(queue.device, |held| {
        if held
            .printers
            .iter()
            .all(|known| known.number != queue.number)
        {
            held.printers.push(queue);
        }
    });
}

/// Takes the failures of this thread's launches, once the device has been waited for.
pub(crate) fn take_failures(device: Device) -> Report {
    let index = device.index();
    let printers = with(index, |held| held.printers.drain(..).collect()).unwrap_or_else(|| {
        (ledger::queues()
            .into_iter()
            .filter(|queue| queue.device == index))
        .collect()
    });
    Report::new(ledger::take_for_thread(index, number()), printers)
}
