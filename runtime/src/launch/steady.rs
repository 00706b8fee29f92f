//! The usual launch: of a loaded kernel, on buffers whose uses are already in order on its stream.
//!
//! This path only recognises that case, which it can do without a call. Whatever it does not
//! recognise, errors included, it leaves untouched for the general one.

use super::config::Sizes;
use super::{Config, cannot_launch, limits};
use crate::backend::{Function, Launch};
use crate::graph::{Body, capture};
use crate::host::Named;
use crate::kernel::Numbers;
use crate::order::{Mark, Span, thread};
use crate::{Device, Kernel, Result};
use std::ffi::c_void;

/// The largest launch of one function that this path takes.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// Zero if the function has variables, which need locks.
    threads: u32,
    shared_bytes: usize,
}

impl Room {
    pub fn of(kernel: &Kernel, function: &Function, device: Device) -> Room {
        let is_plain = function.variables.is_none() && function.ties.is_none();
        Room {
            threads: limits::most_threads(kernel, function) * u32::from(is_plain),
            shared_bytes: limits::shared_room(function, device),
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
        Some(stream) => (stream.device(), stream.queue()),
        None => thread::latest_default_queue()?,
    };
    if !device.is_current() || capture::is_under_way() {
        return None;
    }
    let Sizes::Ordinary(shape, threads) = &config.sizes else {
        return None;
    };
    // SAFETY: the caller vouches for the parameters.
    let variant = kernel.tight_variant(device, unsafe { Numbers::new(shape, parameters) })?;
    let (function, room) = (variant.function, variant.room);
    if *threads > room.threads || shape.shared_bytes as usize > room.shared_bytes {
        return None;
    }
    let (mut sources, mut output) = (Span::EMPTY, Mark::NONE);
    for (_, used) in uses.iter().rev() {
        let allocation = used.allocation;
        if allocation.device != device || used.flaw.is_some() || !allocation.is_plain() {
            return None;
        }
        sources = sources.join(allocation.history.steady_sources(queue, used.writes)?);
        if used.writes {
            output = allocation.history.mark;
        }
    }

    let ticket = queue.next_ticket(output);
    let sources = sources.join(Span::of(ticket));
    let mut launch = Launch {
        kernel,
        function,
        shape,
        ticket,
        parameters,
        native,
    };
    // SAFETY: the caller vouches for the parameters, and the queue follows conflicting uses.
    match unsafe { queue.raw.launch(&mut launch) } {
        Ok(None) => {}
        Ok(Some(failure)) => queue.fail(*failure),
        Err(error) => return Some(Err(cannot_launch(kernel, error))),
    }
    let stamp = queue.stamp();
    for (_, used) in uses {
        let written = used.writes.then_some(sources);
        used.allocation.history.note_steady(queue, stamp, written);
    }
    if config.stream.is_some() {
        thread::note_launch(device, queue, ticket);
    }
    Some(Ok(()))
}
