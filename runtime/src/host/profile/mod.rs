//! `CHEVRONS_PROFILE`: what each kernel cost, as a table at exit and as a trace.
//!
//! A version that is loaded while profiling is on has a [`Profiled`], which keeps its launches off
//! the fast path. So that path has no code for any of this.
//!
//! Each launch in each replay of a graph counts. The host waits once it is 512 launches ahead of a stream,
//! and before it replays a graph whose last replay in that stream has not ended.

mod table;
mod timing;
mod trace;

pub(crate) use timing::{Span, await_replay, note_launch, note_replay, time};

use crate::base::environment::{self, Setting};
use crate::base::sync::lock;
use crate::host::order::Queue;
use crate::{Device, Kernel, Result};
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;
use table::Row;
use trace::Trace;

struct Profile {
    began: Instant,
    /// By the kernel's address and the device's index.
    rows: Mutex<BTreeMap<(usize, usize), &'static Row>>,
    clocks: timing::Clocks,
    trace: Option<Trace>,
    has_ended: AtomicBool,
}

static PROFILE: OnceLock<Result<Option<Profile>>> = OnceLock::new();

fn active() -> Result<Option<&'static Profile>> {
    let begin = || {
        let trace = match environment::setting("CHEVRONS_PROFILE") {
            Setting::Unset | Setting::Off => return Ok(None),
            Setting::On => None,
            Setting::Value(path) => Some(Trace::create(path)?),
        };
        Ok(Some(Profile {
            began: Instant::now(),
            rows: Mutex::default(),
            clocks: timing::Clocks::default(),
            trace,
            has_ended: AtomicBool::new(false),
        }))
    };
    let profile = PROFILE.get_or_init(begin).as_ref();
    profile.map(Option::as_ref).map_err(Clone::clone)
}

impl Profile {
    fn row(&self, kernel: &Kernel, device: Device) -> &'static Row {
        let key = (std::ptr::from_ref(kernel).addr(), device.index());
        let new = || &*Box::leak(Box::new(Row::new(kernel.full_name(), device)));
        lock(&self.rows).entry(key).or_insert_with(new)
    }
}

/// One loaded version of a kernel, in the profile.
#[derive(Clone, Copy)]
pub(crate) struct Profiled {
    profile: &'static Profile,
    row: &'static Row,
    /// Its number among the kernel's variants, from 1, unless it is the general version.
    variant: Option<u32>,
    registers: Option<u32>,
}

impl Profiled {
    /// `None` if profiling is off.
    pub fn new(
        kernel: &Kernel,
        device: Device,
        is_variant: bool,
        registers: Option<u32>,
    ) -> Result<Option<Profiled>> {
        let Some(profile) = active()? else {
            return Ok(None);
        };
        profile.clocks.start(device, profile.began)?;
        let row = profile.row(kernel, device);
        Ok(Some(Profiled {
            profile,
            row,
            variant: row.add_version(is_variant, registers),
            registers,
        }))
    }
}

/// Counts `work` as compile time. `step` names it in the trace.
pub(crate) fn compiling<T>(
    kernel: &Kernel,
    device: Device,
    step: &str,
    work: impl FnOnce() -> T,
) -> T {
    // `Profiled::new` reports an error.
    let Ok(Some(profile)) = active() else {
        return work();
    };
    let start = profile.began.elapsed();
    let result = work();
    let (row, end) = (profile.row(kernel, device), profile.began.elapsed());
    row.add_compile_time(end - start);
    if let Some(trace) = &profile.trace {
        trace.compilation(row, step, start..end);
    }
    result
}

/// Ends the profile, at exit. Of the GPUs' queues, these have finished their launches.
pub(crate) fn report(finished: &[&'static Queue]) {
    if let Some(Ok(Some(profile))) = PROFILE.get()
        && !profile.has_ended.swap(true, Relaxed)
    {
        timing::finish(profile, finished);
        table::print(&Vec::from_iter(lock(&profile.rows).values().copied()));
        profile.trace.iter().for_each(Trace::finish);
    }
}
