//! Choosing the fastest of several ways to do one job, once for each kind of device.

use crate::base::sync::lock;
use crate::compile::cache::Folder;
use crate::compile::storage::{Digest, Writer};
use crate::{Device, Error, ErrorKind, Event, Result};
use std::fmt::Debug;
use std::sync::Mutex;
use std::time::Duration;

/// Each candidate is timed at most so often, and no more once it has had this long.
const ROUNDS: usize = 9;
const ENOUGH: Duration = Duration::from_millis(50);

/// The position of the best candidate, for the jobs that this process has asked about.
static KNOWN: Mutex<Vec<(Digest, usize)>> = Mutex::new(Vec::new());

/// The candidate with which `run` is fastest on the [current device](Device::current).
///
/// The first time, each is run once to compile it, and then a few times by the device's clock. The answer is
/// kept in the disk cache, under the device's name and the `Debug` forms of `job` and of the candidates. So
/// a later call, in any process, runs nothing. `run` should launch on the default stream, and be harmless to repeat.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn clear(x: SliceMut<f32>) {
///     x[global_idx().x] = 0.0;
/// }
///
/// let mut x = Buffer::zeroed(4096)?;
/// let threads = chevrons::tune(("clear", x.len()), &[64, 256, 2048], |&threads| {
///     launch!(clear<<<4096 / threads, threads>>>(&mut x))
/// })?;
/// assert!(*threads <= 256);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Errors
///
/// A candidate that the device cannot launch or lacks a feature for is passed over, unless all are. Any other
/// error of `run` or of its kernels, such as a panic, ends the search.
pub fn tune<C: Debug>(
    job: impl Debug,
    candidates: &[C],
    mut run: impl FnMut(&C) -> Result<()>,
) -> Result<&C> {
    let mut key = Writer::default();
    key.bytes(format!(
        "tune {:?} {job:?} {candidates:?}",
        Device::current()?.name()
    ));
    let key = key.finish();
    if let Some(&(_, best)) = lock(&KNOWN).iter().find(|it| it.0 == key) {
        return Ok(&candidates[best]);
    }
    let folder = Folder::chosen()?;
    let stored = folder
        .as_ref()
        .and_then(|it| it.get(key, |reader| reader.number()));
    let best = match stored.filter(|&best| best < candidates.len()) {
        Some(best) => best,
        None => {
            let best = fastest(candidates, &mut run)?;
            folder.inspect(|it| it.put(key, |writer| writer.number(best as u64)));
            best
        }
    };
    lock(&KNOWN).push((key, best));
    Ok(&candidates[best])
}

fn fastest<C>(candidates: &[C], run: &mut dyn FnMut(&C) -> Result<()>) -> Result<usize> {
    let (mut times, mut unfit) = (Vec::new(), None);
    for (position, candidate) in candidates.iter().enumerate() {
        match median(&mut || run(candidate)) {
            Ok(time) => times.push((time, position)),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::Unavailable | ErrorKind::InvalidLaunch
                ) =>
            {
                // What it launched before that may have panicked.
                Event::record()?.synchronize()?;
                unfit = unfit.or(Some(error));
            }
            Err(error) => return Err(error),
        }
    }
    let none = || {
        Error::new(
            ErrorKind::InvalidArgument,
            "there are no candidates to tune",
        )
    };
    times
        .into_iter()
        .min()
        .map(|it| it.1)
        .ok_or_else(|| unfit.unwrap_or_else(none))
}

fn median(run: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
    run()?;
    let mut times = Vec::<Duration>::new();
    while times.len() < ROUNDS && times.iter().sum::<Duration>() < ENOUGH {
        let start = Event::record()?;
        run()?;
        let end = Event::record()?;
        end.synchronize()?;
        times.push(end.duration_since(&start)?);
    }
    times.sort();
    Ok(times[times.len() / 2])
}
