//! The path of a launch. Once the kernel is loaded it allocates nothing, and it locks only
//! a `Stream`, the ledger for an adopted stream, variables, cudarc's memory and buffers that a graph holds.

mod adopted;
pub(crate) mod arguments;
pub(crate) mod composite;
mod config;
mod fast_path;
pub(crate) mod limits;
mod occupancy;
pub(crate) mod over;
pub(crate) mod packed;
mod parameters;
mod planning;
pub(crate) mod raw;
mod residency;
pub(crate) mod supply;

pub use config::{Config, Dims, Integer};
pub(crate) use fast_path::FastPathLimits;
pub(crate) use parameters::Parameters;

use crate::backend::Launch;
use crate::host::graph::{Body, capture};
use crate::host::kernel::{LoadedKernel, Numbers};
use crate::host::memory::{Named, launch_settled, settle};
use crate::host::plan::recording;
use crate::host::profile;
use crate::{Device, Error, ErrorKind, Kernel, Result, Stream};
use std::ffi::c_void;

/// Launches `kernel`. Each use comes with the name of its parameter. `native` runs one thread on
/// the CPU.
///
/// # Safety
///
/// `parameters` points to each of the kernel's C++ parameters, and ends with two spare slots.
/// If the kernel takes items, the launch has a position for each. The parameters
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
    let last = parameters.len() - 1;
    let (kernel, parameters) = match &config.extent {
        None => (kernel, &mut parameters[..last]),
        Some(extent) => {
            parameters[last - 1] = std::ptr::from_ref(extent).cast_mut().cast();
            (kernel.over(), parameters)
        }
    };
    // SAFETY: the contracts are the same.
    unsafe {
        match fast_path::submit(kernel, config, uses.as_ref(), parameters, &native) {
            Some(result) => result,
            // With a copy of its own, the fast path can keep the uses in registers.
            None => submit(kernel, config, { uses }.as_ref(), parameters, &native),
        }
    }
}

/// Any launch. This is compiled once rather than for each kernel, with the contract of [`launch`],
/// but for the form of the kernel that is to run, and with one spare slot.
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
    let shape = config.shape();
    // SAFETY: the caller vouches for the parameters.
    let numbers = unsafe { Numbers::new(&shape, parameters) };
    if capture::is_planning() {
        // SAFETY: they are this kernel's.
        return unsafe { planning::add(kernel, config, uses, numbers) };
    }
    let device = device_for(kernel, config, uses)?.map_or_else(Device::current, Ok)?;
    let Some(loaded) = checked_version(kernel, config, device, numbers)? else {
        return Ok(());
    };
    let is_quick = loaded.is_quick(numbers);
    recording::note(kernel, numbers).map_err(failed)?;
    loaded.check_atomics(uses).map_err(failed)?;
    (loaded.check_whole_words(uses, shape.shared_bytes)).map_err(failed)?;
    if capture::is_under_way() {
        // SAFETY: the contract is the same.
        return unsafe {
            capture::launch((kernel, loaded), (device, shape), uses, parameters, native)
        }
        .map_err(failed);
    }
    let default = || adopted::default_queue(device, uses);
    let queue = config
        .stream
        .map_or_else(default, Stream::queue)
        .map_err(failed)?;
    if queue.is_adopted() {
        let earlier = |error: Error| failed(error.context("an earlier launch has failed"));
        queue.take_news().deliver().map_err(earlier)?;
        if queue.raw.is_captured().map_err(failed)? {
            let mut launch = Launch {
                function: &loaded.function,
                shape: &shape,
                ticket: 0,
                is_quick,
                parameters,
                native,
            };
            // SAFETY: the contract is the same.
            return unsafe { adopted::join_capture(queue, loaded, uses, &mut launch) }
                .map_err(failed);
        }
    }
    let mut start = |ticket| {
        let mut launch = Launch {
            function: &loaded.function,
            shape: &shape,
            ticket,
            is_quick,
            parameters,
            native,
        };
        // SAFETY: the caller vouches for the parameters, and the queue follows conflicting uses.
        let (failure, span) = unsafe { loaded.launch(&*queue.raw, &mut launch) }?;
        if let Some(failure) = failure {
            queue.fail(ticket, *failure);
        }
        if let Some(span) = span {
            profile::note_launch(queue, span);
        }
        Ok(())
    };
    let mut submit = |uses: &[Named<'_>]| {
        settle(uses, |uses| {
            launch_settled(queue, uses, loaded.needs, &mut start)
        })
    };
    let mut with_foreign = |uses: &[Named<'_>]| match &loaded.foreign {
        None => submit(uses),
        Some(foreign) => foreign.with_uses(uses, &mut submit),
    };
    match &loaded.variables {
        None => with_foreign(uses),
        Some(variables) => variables.hold(uses, &mut with_foreign),
    }
    .map_err(failed)?;
    match queue.is_adopted() && device.is_native() {
        true => queue.take_news().deliver(),
        false => Ok(()),
    }
}

/// The version that runs a launch, unless it has no blocks to run.
pub(crate) fn checked_version(
    kernel: &'static Kernel,
    config: &Config<'_>,
    device: Device,
    numbers: Numbers<'_>,
) -> Result<Option<&'static LoadedKernel>> {
    let loaded = kernel.variant(device, numbers)?;
    let has_blocks = limits::check_shape(config, kernel, &loaded.function, device);
    let has_blocks = has_blocks.map_err(|error| cannot_launch(kernel, error))?;
    Ok(has_blocks.then_some(loaded))
}

/// The one device that has a launch's stream and buffers, unless it has neither.
fn device_for(kernel: &Kernel, config: &Config<'_>, uses: &[Named<'_>]) -> Result<Option<Device>> {
    if let Some((name, flaw)) = uses
        .iter()
        .find_map(|(name, used)| Some((name, used.flaw?)))
    {
        let error = flaw.error().context(format_args!("argument `{name}`"));
        return Err(cannot_launch(kernel, error));
    }
    let mut places = (uses.iter()).map(|(name, used)| (Some(*name), used.allocation.device));
    let stream = config.stream.map(|stream| (None, stream.device()));
    let Some((first, device)) = stream.or_else(|| places.next()) else {
        return Ok(None);
    };
    let Some((Some(name), home)) = places.find(|&(_, home)| home != device) else {
        return Ok(Some(device));
    };
    let other = first.map_or("the stream".into(), |name| format!("argument `{name}`"));
    let message = format!(
        "argument `{name}` is a buffer on {home}, but {other} is on {device}: copy it there with \
         `to_device`"
    );
    Err(cannot_launch(
        kernel,
        Error::new(ErrorKind::InvalidArgument, message),
    ))
}

#[cold]
pub(crate) fn cannot_launch(kernel: &Kernel, error: Error) -> Error {
    error.context(format_args!("cannot launch `{}`", kernel.path()))
}
