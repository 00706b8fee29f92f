//! Prints what no wait has reported, and the profile, when the process exits or the library unloads.

use super::{Kind, Queue, Report, ledger, sentry};
use crate::base::error::warn;
use crate::base::resident::stay_loaded;
use crate::host::profile;
use crate::{Device, Result};
use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// How long an exit waits for kernels. One that is stuck may be why the program is leaving.
const PATIENCE: Duration = Duration::from_secs(3);

/// A queue, and the ticket after the work that it has been given.
type Work = (&'static Queue, u64);

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> c_int;
}

/// Call this after a driver has started: handlers run last to first, so ours precedes its own.
pub(crate) fn report_at_exit(device: Device) {
    // A library that is being unloaded could not start the thread that waits.
    if !device.is_native() {
        stay_loaded();
    }
    atexit(report);
}

/// Whether the work before `end` has finished. Polling leaves the driver free to shut down.
fn poll(queue: &Queue, end: u64) -> Result<bool> {
    match queue.kind {
        Kind::PerThread => queue.reach_marker().map(|()| true),
        // Other threads may keep it busy, and then show how far it has come.
        _ => Ok(queue.has_finished_before(end) || queue.raw.is_idle()?),
    }
}

fn wait(mut busy: Vec<Work>, deadline: Instant) {
    while Instant::now() < deadline {
        // A driver that fails may be gone already, which is no news.
        let finished = busy.extract_if(.., |&mut (queue, end)| poll(queue, end).unwrap_or(true));
        finished.for_each(|(queue, end)| queue.finish_before(end));
        if busy.is_empty() {
            return;
        }
        thread::sleep(Duration::from_micros(100));
    }
}

/// Waits for as long as an exit may, and gives the queues whose launches have finished.
fn finish_launches() -> Vec<&'static Queue> {
    // Each device has a handler, and only the first should give up.
    static GAVE_UP: AtomicBool = AtomicBool::new(false);
    let on_gpus = ledger::queues().into_iter().filter(|queue| {
        !matches!(queue.kind, Kind::Relay(_)) && queue.backend.capabilities().native.is_none()
    });
    let all = Vec::from_iter(on_gpus.map(|queue| (queue, queue.journal.head())));
    let is_busy = |&(queue, end): &Work| !queue.has_finished_before(end);
    let mut has_timed_out = false;
    if !GAVE_UP.load(Relaxed) {
        // Any call to a driver can block, and for a per-thread stream it does, so other threads
        // make them.
        let (polled, blocking): (Vec<_>, _) = (all.iter().copied().filter(is_busy))
            .partition(|(queue, _)| queue.kind != Kind::PerThread);
        let ((sender, ended), deadline) = (mpsc::channel::<()>(), Instant::now() + PATIENCE);
        let start = |wait: Box<dyn FnOnce() + Send>| {
            let sender = sender.clone();
            let _ = thread::Builder::new().spawn(move || {
                wait();
                drop(sender);
            });
        };
        for busy in [polled, blocking].into_iter().filter(|it| !it.is_empty()) {
            start(Box::new(move || wait(busy, deadline)));
        }
        // Another library replays its graphs in any stream, so only the whole device's wait covers them.
        let backends = Device::opened().into_iter().map(|it| it.backend());
        for backend in backends.filter(|it| it.has_replays()) {
            start(Box::new(move || drop(backend.synchronize())));
        }
        drop(sender);
        has_timed_out = ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout);
    }
    if (has_timed_out || all.iter().any(is_busy)) && !GAVE_UP.swap(true, Relaxed) {
        warn(format_args!(
            "exiting with kernels still running after {} s: call `synchronize()` first to hear \
             of their panics and see what they print",
            PATIENCE.as_secs()
        ));
    }
    let finished = all.into_iter().filter(|work| !is_busy(work));
    finished.map(|(queue, _)| queue).collect()
}

extern "C" fn report() {
    sentry::stop();
    let finished = finish_launches();
    for queue in &finished {
        // They have finished, and a call to the driver could block behind a kernel that has not.
        let _ = queue.raw.write_printed(&|| Ok(()));
    }
    // Dropping a report prints it.
    drop(Report::new(ledger::take_all(), Vec::new()));
    profile::report(&finished);
}
