//! The path of a launch. Once the kernel is loaded it allocates nothing, and it locks only
//! variables, cudarc's memory and buffers that a graph holds.

pub(crate) mod arguments;
mod config;
pub(crate) mod limits;
mod occupancy;
pub(crate) mod packed;
pub(crate) mod residency;
mod steady;

pub use config::{Config, Dims, Integer};
pub(crate) use steady::Room;

use crate::backend::{Function, Launch};
use crate::cpu::Native;
use crate::graph::{Body, capture};
use crate::host::{Named, Use, settle};
use crate::kernel::Numbers;
use crate::order::{Mark, Queue, Span, thread};
use crate::{Device, Error, ErrorKind, Kernel, Result, Stream};
use std::ffi::c_void;

/// Launches `kernel`. Each use comes with the name of its parameter. `native` runs one thread on
/// the CPU.
///
/// # Safety
///
/// `parameters` points to each of the kernel's C++ parameters, and ends with a spare slot. They
/// and `native` touch only the memory of `uses`, and write only to those that came from a
/// `WriteArg` that the caller holds exclusively. `native` holds only `Copy` values that borrow
/// nothing else, since a graph keeps a copy of it.
#[inline(always)]
pub unsafe fn launch<'a, F: Fn() + Sync>(
    kernel: &'static Kernel,
    config: &Config<'_>,
    uses: impl AsRef<[Named<'a>]> + Copy,
    parameters: &mut [*mut c_void],
    native: F,
) -> Result<()> {
    // SAFETY: the contracts are the same.
    unsafe {
        match steady::submit(kernel, config, uses.as_ref(), parameters, &native) {
            Some(result) => result,
            // With a copy of its own, the steady path can keep the uses in registers.
            None => submit(kernel, config, { uses }.as_ref(), parameters, &native),
        }
    }
}

/// Any launch. This is compiled once rather than for each kernel, with the contract of [`launch`].
#[cold]
#[inline(never)]
unsafe fn submit(
    kernel: &'static Kernel,
    config: &Config<'_>,
    uses: &[Named<'_>],
    parameters: &mut [*mut c_void],
    native: &dyn Body,
) -> Result<()> {
    let failed = |error| cannot_launch(kernel, error);
    let device = Device::current()?;
    if let Some(stream) = config.stream.filter(|stream| stream.device() != device) {
        return Err(failed(foreign_stream(stream, device)));
    }
    for (name, used) in uses {
        if used.allocation.device != device || used.flaw.is_some() {
            return Err(failed(bad_argument(name, used, device)));
        }
    }
    let shape = config.shape();
    // SAFETY: the caller vouches for the parameters.
    let function = kernel.variant(device, unsafe { Numbers::new(&shape, parameters) })?;
    if !limits::check_shape(config, kernel, function, device).map_err(failed)? {
        return Ok(());
    }
    if capture::is_under_way() {
        // SAFETY: the contract is the same.
        return unsafe {
            capture::launch(
                (kernel, function),
                (device, shape),
                uses,
                parameters,
                native,
            )
        }
        .map_err(failed);
    }
    let queue = match config.stream {
        Some(stream) => stream.queue(),
        None => thread::default_queue(device).map_err(failed)?,
    };
    let mut submit = |uses: &[Named<'_>]| {
        // SAFETY: the caller vouches for the parameters, and conflicting uses are kept out.
        unsafe {
            enqueue(
                kernel,
                function,
                config,
                (device, queue),
                uses,
                parameters,
                native,
            )
        }
    };
    let mut settled = |uses: &[Named<'_>]| match &function.ties {
        None => settle(uses, &mut submit),
        Some(ties) => ties.with_uses(uses, &mut |uses| settle(uses, &mut submit)),
    };
    match &function.variables {
        None => settled(uses),
        Some(variables) => variables.hold(uses, &mut settled),
    }
    .map_err(failed)
}

/// Submits a launch that has been checked, between the uses that it must follow and those that
/// must follow it. It has the contract of [`launch`].
#[inline]
unsafe fn enqueue(
    kernel: &'static Kernel,
    function: &Function,
    config: &Config<'_>,
    (device, queue): (Device, &'static Queue),
    uses: &[Named<'_>],
    parameters: &mut [*mut c_void],
    native: &dyn Native,
) -> Result<()> {
    let (mut sources, mut from_other_queues) = (Span::EMPTY, false);
    for (_, used) in uses {
        let history = &used.allocation.history;
        sources = sources.join(history.prepare(queue, used.writes)?);
        from_other_queues |= history.has_sources_beyond(queue);
    }
    let output = uses.iter().find(|(_, used)| used.writes);
    let ticket =
        queue.next_ticket(output.map_or(Mark::NONE, |(_, used)| used.allocation.history.mark));
    let mut launch = Launch {
        kernel,
        function,
        shape: &config.shape(),
        ticket,
        parameters,
        native,
    };
    // SAFETY: the caller vouches for the parameters, and the queue now follows conflicting uses.
    if let Some(failure) = unsafe { queue.raw.launch(&mut launch) }? {
        queue.fail(*failure);
    }

    // Whatever the launch can write now comes from it, and from all that its arguments came from.
    let (stamp, sources) = (queue.stamp(), sources.join(Span::of(ticket)));
    for (_, used) in uses {
        used.note(queue, stamp, sources);
    }
    if from_other_queues {
        Use::derive_outputs(uses);
    }
    if config.stream.is_some() {
        thread::note_launch(device, queue, ticket);
    }
    Ok(())
}

#[cold]
pub(crate) fn cannot_launch(kernel: &Kernel, error: Error) -> Error {
    error.context(format_args!("cannot launch `{}`", kernel.path()))
}

#[cold]
fn bad_argument(name: &str, used: &Use<'_>, device: Device) -> Error {
    if let Some(flaw) = used.flaw {
        return flaw.error().context(format_args!("argument `{name}`"));
    }
    let home = used.allocation.device;
    let message = format!(
        "argument `{name}` is a buffer on {home}, but this thread's current device is {device}"
    );
    Error::new(ErrorKind::InvalidArgument, message)
}

#[cold]
fn foreign_stream(stream: &Stream, device: Device) -> Error {
    let home = stream.device();
    let message = format!(
        "the stream is on {home}, but this thread's current device is {device}: \
         call `stream.device().make_current()` first"
    );
    Error::new(ErrorKind::InvalidArgument, message)
}
