//! The capture that this thread has under way, for a graph or for a plan.

use super::{Body, Graph, Step, Work};
use crate::backend::Shape;
use crate::backend::limits::FAILURES_IN_A_REPLAY;
use crate::host::kernel::LoadedKernel;
use crate::host::memory::{Allocation, Named, Shared};
use crate::host::order::Needs;
use crate::host::plan::Planned;
use crate::host::variable::Bindings;
use crate::{Device, Error, ErrorKind, Kernel, Result};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::Mutex;

thread_local! {
    /// It points into a live [`Capture`].
    static CURRENT: Cell<Option<NonNull<List>>> = const { Cell::new(None) };
}

enum Purpose {
    Graph(Device),
    /// It keeps only the launches.
    Plan(Vec<Planned>),
}

struct List {
    purpose: Purpose,
    steps: Vec<Step>,
    /// By address: the first name of each allocation, and whether any step writes it.
    memory: BTreeMap<*const Allocation, (Shared, &'static str, bool)>,
    /// From a call that had no way to return it.
    error: Option<Error>,
}

/// Sends this thread's work to a list, until it is dropped.
pub(crate) struct Capture(NonNull<List>);

impl Capture {
    pub fn begin() -> Result<Capture> {
        refuse("capture another graph")?;
        Ok(Capture::new(Purpose::Graph(Device::current()?)))
    }

    pub fn begin_plan() -> Result<Capture> {
        refuse("make a plan")?;
        Ok(Capture::new(Purpose::Plan(Vec::new())))
    }

    fn new(purpose: Purpose) -> Capture {
        let list = NonNull::from(Box::leak(Box::new(List {
            purpose,
            steps: Vec::new(),
            memory: BTreeMap::new(),
            error: None,
        })));
        CURRENT.set(Some(list));
        Capture(list)
    }

    /// The list, unless the capture has been spoilt.
    fn finished(&mut self) -> Result<&mut List> {
        // SAFETY: the list is live, and nothing else refers to it now.
        let list = unsafe { self.0.as_mut() };
        list.error.take().map_or(Ok(list), Err)
    }

    pub fn end_plan(mut self) -> Result<Vec<Planned>> {
        match &mut self.finished()?.purpose {
            Purpose::Plan(launches) => Ok(std::mem::take(launches)),
            Purpose::Graph(_) => unreachable!("it began as a plan"),
        }
    }

    pub fn end(mut self) -> Result<Graph> {
        let list = self.finished()?;
        let Purpose::Graph(device) = list.purpose else {
            unreachable!("it began as a graph");
        };
        let kernels = list.steps.iter().filter_map(Step::kernel);
        let variables = Bindings::union(kernels.clone().filter_map(|it| it.variables.as_ref()));
        let words = kernels
            .clone()
            .map(|it| it.needs.failure_words)
            .filter(|&words| words > 0);
        let failures = words.clone().count().min(FAILURES_IN_A_REPLAY);
        let needs = Needs {
            failure_words: failures * words.max().unwrap_or(0),
            prints: { kernels }.any(|it| it.needs.prints),
        };
        let (uses, memory) = (std::mem::take(&mut list.memory).into_values())
            // SAFETY: the graph keeps the allocation for as long as the use.
            .map(|(shared, name, writes)| ((name, unsafe { shared.to_use(writes) }), shared))
            .unzip();
        Ok(Graph {
            device,
            work: Mutex::new(Work {
                steps: std::mem::take(&mut list.steps),
                instances: Vec::new(),
            }),
            needs,
            variables,
            uses,
            _memory: memory,
        })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        CURRENT.set(None);
        // SAFETY: it came from a box, and the only other pointer to it has gone.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

fn with_list<R>(change: impl FnOnce(&mut List) -> R) -> Option<R> {
    // SAFETY: the list is live, and no `change` comes back here.
    CURRENT
        .get()
        .map(|mut list| change(unsafe { list.as_mut() }))
}

#[inline]
pub(crate) fn is_under_way() -> bool {
    CURRENT.get().is_some()
}

pub(crate) fn is_planning() -> bool {
    with_list(|list| matches!(list.purpose, Purpose::Plan(_))) == Some(true)
}

impl Purpose {
    #[cold]
    fn refusal(&self, action: impl std::fmt::Display) -> Error {
        let message = match self {
            Purpose::Graph(_) => format!(
                "cannot {action} within `Graph::capture`, as a replay could not repeat it: do that \
                 before the capture or between replays"
            ),
            Purpose::Plan(_) => format!(
                "cannot {action} within `Plan::of`, where nothing runs: do that before or after"
            ),
        };
        Error::new(ErrorKind::InvalidArgument, message)
    }
}

/// Fails during a capture.
pub(crate) fn refuse(action: &str) -> Result<()> {
    with_list(|list| list.purpose.refusal(action)).map_or(Ok(()), Err)
}

/// Makes the capture fail at its end, if there is one.
pub(crate) fn spoil(action: &str) {
    with_list(|list| list.error = Some(list.purpose.refusal(action)));
}

/// Adds a launch to the plan that is under way.
pub(crate) fn plan(launch: Planned) {
    with_list(|list| {
        if let Purpose::Plan(launches) = &mut list.purpose {
            launches.push(launch);
        }
    });
}

/// Runs `work` as if there were no capture.
pub(crate) fn apart<R>(work: impl FnOnce() -> R) -> R {
    struct Resume(Option<NonNull<List>>);
    impl Drop for Resume {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }
    let _resume = Resume(CURRENT.take());
    work()
}

/// Adds a launch that has been checked to the capture that is under way.
///
/// # Safety
///
/// That of [`launch`](crate::host::launch::launch).
#[cold]
pub(crate) unsafe fn launch(
    loaded: (&'static Kernel, &'static LoadedKernel),
    (device, shape): (Device, Shape),
    uses: &[Named<'_>],
    parameters: &[*mut c_void],
    native: &dyn Body,
) -> Result<()> {
    let mut add_step = |uses: &[Named<'_>]| {
        // SAFETY: the contract is the same.
        let step = unsafe { Step::launch(loaded, (device, shape), parameters, native)? };
        add(step, device, uses)
    };
    match &loaded.1.foreign {
        None => add_step(uses),
        Some(foreign) => foreign.with_uses(uses, &mut add_step),
    }
}

/// Adds work on `device` to the capture that is under way.
#[cold]
pub(crate) fn add(step: Step, device: Device, uses: &[Named<'_>]) -> Result<()> {
    let add = |list: &mut List| {
        let Purpose::Graph(own) = list.purpose else {
            return Ok(());
        };
        let mut devices = (uses.iter().map(|(_, used)| used.allocation.device)).chain([device]);
        if let Some(other) = devices.find(|&device| device != own) {
            return Err((list.purpose).refusal(format_args!("use {other} from a graph for {own}")));
        }
        if let Some((name, _)) = uses.iter().find(|(_, used)| used.lent.is_some()) {
            let message = format!(
                "`{name}` is cudarc's memory, which a graph cannot keep alive: use a `Buffer`"
            );
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        for &(name, used) in uses {
            let shared = used.allocation.share();
            let entry = list.memory.entry(ptr::from_ref(&*shared));
            entry.or_insert((shared, name, false)).2 |= used.writes;
        }
        list.steps.push(step);
        Ok(())
    };
    with_list(add).expect("a capture is under way")
}
