//! The usual launch: of a loaded kernel, on buffers whose uses are already in order on its stream.
//!
//! This path only recognises that case, which it can do without a call. Whatever it does not
//! recognise, errors included, it leaves untouched for the general one.

use super::config::Sizes;
use super::{Config, cannot_launch, limits};
use crate::backend::Launch;
use crate::host::graph::{Body, capture};
use crate::host::kernel::{LoadedKernel, Numbers};
use crate::host::memory::Named;
use crate::host::order::thread;
use crate::host::plan::recording;
use crate::{Device, Kernel, Result};
use std::ffi::c_void;

/// The largest launch of one loaded kernel that this path takes.
#[derive(Clone, Copy)]
pub(crate) struct FastPathLimits {
    /// Zero unless the kernel [is plain](LoadedKernel::is_plain), and no launches are being recorded.
    threads: u32,
    shared_bytes: usize,
    /// Whether the kernel asks more of a shape than to be within these.
    in_groups: bool,
}

impl FastPathLimits {
    pub fn of(kernel: &Kernel, loaded: &LoadedKernel, device: Device) -> FastPathLimits {
        let fits = loaded.function.own_shared_bytes() <= device.capabilities().shared_bytes;
        let is_plain = loaded.is_plain() && fits && !recording::is_on();
        FastPathLimits {
            threads: limits::most_threads(kernel, &loaded.function) * u32::from(is_plain),
            shared_bytes: limits::most_shared_bytes(&loaded.function, device),
            in_groups: loaded.function.kernel.program.needs.in_groups,
        }
    }
}

/// # Safety
///
/// That of [`launch`](super::launch).
// In a stub the number of uses and which of them write are constants.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn submit(
    kernel: &'static Kernel,
    config: &Config<'_>,
    uses: &[Named<'_>],
    parameters: &mut [*mut c_void],
    native: &dyn Body,
) -> Option<Result<()>> {
    let (device, queue) = match config.stream {
        Some(stream) => (stream.device(), stream.fixed_queue()?),
        None => {
            thread::latest_default_queue().filter(|it| !uses.is_empty() || it.0.is_current())?
        }
    };
    if capture::is_under_way() || queue.is_adopted() {
        return None;
    }
    let Sizes::Ordinary(shape, threads) = &config.sizes else {
        return None;
    };
    // SAFETY: the caller vouches for the parameters.
    let numbers = unsafe { Numbers::new(shape, parameters) };
    let variant = kernel.settled_variant(device, numbers)?;
    let is_quick = variant.loaded.is_quick(numbers);
    let (function, most) = (&variant.loaded.function, variant.fast_path);
    if *threads > most.threads || shape.shared_bytes as usize > most.shared_bytes {
        return None;
    }
    if most.in_groups {
        limits::check_groups(&function.kernel.program.needs, shape.grid, shape.block).ok()?;
    }
    for (_, used) in uses {
        let allocation = used.allocation;
        let is_usual = allocation.device == device && used.flaw.is_none() && allocation.is_plain();
        if !is_usual
            || allocation.lineage.inherits()
            || !allocation.history.is_prepared(queue, used.writes)
        {
            return None;
        }
    }

    let mut turn = queue.turn();
    let slot = turn.try_reserve(uses.len(), function.failure_words)?;
    let ticket = slot.ticket;
    let mut launch = Launch {
        function,
        shape,
        ticket,
        is_quick,
        parameters,
        native,
    };
    // SAFETY: the caller vouches for the parameters, and the queue follows conflicting uses.
    match unsafe { queue.raw.launch(&mut launch) } {
        Ok(None) => {}
        Ok(Some(failure)) => queue.fail(ticket, *failure),
        Err(error) => return Some(Err(cannot_launch(kernel, error))),
    }
    turn.write(slot, false, uses.iter().map(|(_, used)| used.flow()));
    let stamp = queue.stamp();
    for (_, used) in uses {
        (used.allocation.history).note_prepared(queue, stamp, used.writes);
    }
    Some(Ok(()))
}
