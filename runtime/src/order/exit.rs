//! Prints the failures that no wait has reported, when the process exits or the library unloads.

use crate::Device;
use std::ffi::c_int;

unsafe extern "C" {
    safe fn atexit(callback: extern "C" fn()) -> c_int;
}

/// Call this after a driver has started: handlers run last to first, so ours precedes its own.
pub(crate) fn report_at_exit() {
    atexit(report);
}

extern "C" fn report() {
    for device in Device::opened() {
        for queue in device.queues().all() {
            // Dropping a report prints it. The driver may be gone already, which is no news.
            drop(queue.abandon());
            if queue.has_launched() {
                drop(queue.synchronize());
            }
        }
    }
}
