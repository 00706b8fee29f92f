//! The path of a launch. Once the kernel is loaded it allocates nothing and takes no lock.

mod config;
pub(crate) mod limits;

pub use config::{Config, Dims, Integer};

use crate::backend::Launch;
use crate::cpu::Native;
use crate::host::Use;
use crate::order::{Queue, Span, thread};
use crate::{Device, Error, ErrorKind, Kernel, Result, Stream};
use std::ffi::c_void;

/// Launches `kernel`. Each use comes with the name of its parameter. `native` runs one thread on
/// the CPU, and is not called after this returns.
///
/// # Safety
///
/// `parameters` points to each of the kernel's C++ parameters, and ends with a spare slot. They
/// and `native` touch only the memory of `uses`, and write only to those that came from a
/// `WriteArg` that the caller holds exclusively.
#[inline]
pub unsafe fn launch<F: Fn() + Sync>(
    kernel: &'static Kernel,
    config: Config<'_>,
    uses: &[(&'static str, Use<'_>)],
    parameters: &mut [*mut c_void],
    native: F,
) -> Result<()> {
    // SAFETY: the contract is the same.
    unsafe { submit(kernel, &config, uses, parameters, &native) }
}

/// The part that is compiled once rather than for each kernel, with the contract of [`launch`].
unsafe fn submit(
    kernel: &'static Kernel,
    config: &Config<'_>,
    uses: &[(&'static str, Use<'_>)],
    parameters: &mut [*mut c_void],
    native: &dyn Native,
) -> Result<()> {
    let failed = |error| cannot_launch(kernel, error);
    let device = Device::current()?;
    if let Some(stream) = config.stream.filter(|stream| stream.device() != device) {
        return Err(failed(foreign_stream(stream, device)));
    }
    for (name, used) in uses {
        if used.allocation.device != device || used.bad_range.is_some() {
            return Err(failed(bad_argument(name, used, device)));
        }
    }
    let function = kernel.function(device)?;
    let Some(shape) = limits::check_shape(config, kernel, function, device).map_err(failed)? else {
        return Ok(());
    };
    let queue = match config.stream {
        Some(stream) => stream.queue(),
        None => thread::default_queue(device).map_err(failed)?,
    };

    for (_, used) in uses {
        let history = &used.allocation.history;
        let ready = if used.writes {
            history.before_write(queue)
        } else {
            history.before_read(queue)
        };
        ready.map_err(failed)?;
    }
    let ticket = queue.next_ticket();
    let mut launch = Launch {
        kernel,
        function,
        shape,
        ticket,
        parameters,
        native,
    };
    // SAFETY: the caller vouches for the parameters, and the queue now follows conflicting uses.
    if let Some(failure) = unsafe { queue.raw.launch(&mut launch) }.map_err(failed)? {
        queue.fail(*failure);
    }
    note_uses(queue, ticket, uses);
    if config.stream.is_some() {
        thread::note_launches(device, queue, Span::of(ticket));
    }
    Ok(())
}

/// Whatever the launch can write now comes from it, and from all that its arguments came from.
#[inline]
fn note_uses(queue: &'static Queue, ticket: u64, uses: &[(&'static str, Use<'_>)]) {
    let (mut sources, mut from_elsewhere) = (Span::of(ticket), false);
    for (_, used) in uses {
        let (own, elsewhere) = used.allocation.history.sources(queue);
        sources = sources.join(own);
        from_elsewhere |= elsewhere;
    }
    let stamp = queue.stamp();
    for (_, used) in uses {
        let history = &used.allocation.history;
        if !used.writes {
            history.after_read(queue, stamp);
            continue;
        }
        history.after_write(queue, stamp, sources);
        if from_elsewhere {
            for (_, input) in uses {
                history.derive_from(&input.allocation.history);
            }
        }
    }
}

#[cold]
pub(crate) fn cannot_launch(kernel: &Kernel, error: Error) -> Error {
    error.context(format_args!("cannot launch `{}`", kernel.path()))
}

#[cold]
fn bad_argument(name: &str, used: &Use<'_>, device: Device) -> Error {
    if let Some(range) = used.bad_range {
        return range.error().context(format_args!("argument `{name}`"));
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
