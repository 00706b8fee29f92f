//! Graphs.
//!
//! A capture only lists the work, so nothing that a launch does on the host, such as compiling its
//! kernel, happens within CUDA's stream capture. A stream makes its CUDA graph from the list when
//! it first replays it, since each stream has its own place for kernels to report to.

pub(crate) mod capture;
mod step;

pub(crate) use step::{Body, Step};

use crate::backend::RawGraph;
use crate::base::sync::lock;
use crate::host::interop;
use crate::host::memory::{Named, Shared, launch_settled, settle};
use crate::host::order::{Needs, Queue, thread};
use crate::host::profile::{self, Span};
use crate::host::variable::Bindings;
use crate::{Device, Error, ErrorKind, Result, Stream};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, ptr};

/// Launches, fills and copies that are captured once and then replayed. On a GPU a replay is one
/// launch of a CUDA graph, which costs far less than making each call again.
///
/// A graph keeps the values of its arguments and keeps its buffers alive. It borrows nothing, so
/// between replays the program can read, write or drop them. A replay takes its place among their
/// uses, and reports panics, as a single launch that used them all would.
///
/// No other thread sees half of a replay. In place of the borrow checker, a buffer that a graph holds has a
/// lock, which each launch or copy that uses it takes while it is submitted; on the CPU, that is until it
/// ends. The graph can be dropped while a replay is queued.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn scale(by: u32, y: SliceMut<u32>) {
///     y[thread_idx().x] *= by;
/// }
///
/// let mut y = Buffer::from_slice(&[1, 2])?;
/// let graph = Graph::capture(|| {
///     launch!(scale<<<1, 2>>>(2, &mut y))?;
///     launch!(scale<<<1, 1>>>(5, &mut y))
/// })?;
/// assert_eq!(y.to_vec()?, [1, 2]);
/// graph.launch()?;
/// graph.launch()?;
/// assert_eq!(y.to_vec()?, [100, 8]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct Graph {
    device: Device,
    /// Locked after the memory, so that no thread waits for a variable while it holds this.
    work: Mutex<Work>,
    needs: Needs,
    variables: Option<Bindings>,
    /// One for each allocation in `_memory`, which they borrow.
    uses: Vec<Named<'static>>,
    _memory: Vec<Shared>,
}

struct Work {
    steps: Vec<Step>,
    instances: Vec<Instance>,
}

/// The graph as one stream's device has it.
struct Instance {
    queue: &'static Queue,
    raw: Box<dyn RawGraph>,
    /// Those of its launches, if the profile is on.
    spans: Arc<[Span]>,
}

impl Instance {
    /// # Safety
    ///
    /// That of [`RawGraph::launch`].
    unsafe fn launch(&self, ticket: u64) -> Result<()> {
        profile::await_replay(self.queue, &self.spans);
        // SAFETY: the contract is the same.
        unsafe { self.raw.launch(ticket)? };
        profile::note_replay(self.queue, &self.spans);
        Ok(())
    }
}

impl Graph {
    /// Whether this thread is within [`capture`](Self::capture) or [`Plan::of`](crate::Plan::of), where
    /// its work does not run.
    pub fn is_capturing() -> bool {
        capture::is_under_way()
    }

    /// Does `work` now, even within a capture or a plan, and leaves it out of that. It sees nothing of
    /// what has been captured so far.
    pub fn outside_capture<R>(work: impl FnOnce() -> R) -> R {
        capture::apart(work)
    }

    /// Runs `work`, and lists this thread's launches, fills and copies instead of doing them. They
    /// replay one after another, whichever streams they name. Other threads carry on as usual.
    ///
    /// A buffer that `work` makes with `zeroed` is zeroed again in each replay. A captured `unsafe`
    /// launch must be sound however often it is replayed.
    ///
    /// An algorithm's result and working memory are made once, and the graph keeps them. A kernel sees
    /// variables and texture statics as they are at the replay, and can print or use a grid barrier.
    /// `synchronize` waits only for work from before the capture.
    ///
    /// # Errors
    ///
    /// If `work` fails. Within it, what a replay could not repeat is an error: moving values to or
    /// from the host, other than by a copy of a [`PinnedBuffer`](crate::PinnedBuffer); filling or
    /// making one, as CUDA does not say that a graph can set host memory; making, binding or unbinding an image;
    /// events; work on any but the [current device](Device::current); cudarc's memory; other graphs. Giving cudarc
    /// a buffer fails the capture at its end. Other calls to cudarc or the driver are not seen, and run at once.
    pub fn capture(work: impl FnOnce() -> Result<()>) -> Result<Graph> {
        let capture = capture::Capture::begin()?;
        work()?;
        capture.end()
    }

    /// The device that the graph runs on.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Replays the graph in this thread's default stream on the graph's device.
    ///
    /// # Errors
    ///
    /// If the host has borrowed a [`PinnedBuffer`](crate::PinnedBuffer) in a way that conflicts with
    /// the graph's use of it, and as for a launch. A kernel's panic comes from a later wait.
    pub fn launch(&self) -> Result<()> {
        self.replay(thread::default_queue(self.device)?)
    }

    /// Like [`launch`](Self::launch), in a stream of the graph's device. The first replay in each
    /// stream takes longer.
    ///
    /// That one builds the CUDA graph. For that moment a stream is in CUDA's capture mode, and a
    /// `cuCtxSynchronize` by another library's thread would fail. A profiler may show one kernel more than
    /// was captured, `chevrons_begin_replay`.
    pub fn launch_in(&self, stream: &Stream) -> Result<()> {
        let (here, there) = (self.device, stream.device());
        if here != there {
            let message = format!("cannot launch a graph for {here} in a stream on {there}");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        self.replay(stream.queue()?)
    }

    fn replay(&self, queue: &'static Queue) -> Result<()> {
        capture::refuse("launch another graph")?;
        let mut is_done = false;
        while !is_done {
            let mut enqueue = |uses: &[Named<'_>]| {
                is_done = interop::between_loans(queue, uses, &mut || self.enqueue(queue, uses))?;
                Ok(())
            };
            let mut submit = |uses: &[Named<'_>]| settle(uses, &mut enqueue);
            let submitted = match &self.variables {
                None => submit(&self.uses),
                Some(variables) => variables.hold(&self.uses, &mut submit),
            };
            submitted.map_err(|error| error.context("cannot launch the graph"))?;
            if !is_done {
                // Whoever has the loan may need one of the locks in order to end it.
                std::thread::sleep(Duration::from_micros(100));
            }
        }
        Ok(())
    }

    fn enqueue(&self, queue: &'static Queue, uses: &[Named<'_>]) -> Result<()> {
        queue.raw.refuse_outside_capture()?;
        for (name, used) in uses {
            used.allocation.borrows.check(name, used.writes)?;
        }
        let mut work = lock(&self.work);
        // SAFETY: the memory is alive and locked, and the queue follows conflicting uses.
        launch_settled(queue, uses, self.needs, &mut |ticket| unsafe {
            work.submit(queue, ticket)
        })
    }
}

impl Work {
    /// # Safety
    ///
    /// The memory of every step is ready at this point in the queue.
    unsafe fn submit(&mut self, queue: &'static Queue, ticket: u64) -> Result<()> {
        let Work { steps, instances } = self;
        if let Some(instance) = instances.iter().find(|it| ptr::eq(it.queue, queue)) {
            // SAFETY: as the caller promises.
            return unsafe { instance.launch(ticket) };
        }
        if steps.is_empty() {
            return Ok(());
        }
        let mut spans = Vec::new();
        let captured = queue.raw.capture(&mut |raw| {
            // A device that has no graphs does the work now, as one launch's.
            let is_now = ptr::addr_eq(raw, &*queue.raw);
            for (step, number) in steps.iter_mut().zip(0..) {
                let number = if is_now { ticket } else { number };
                // SAFETY: the work runs now or in a replay, and so with its memory ready.
                let (failure, span) = unsafe { step.submit(raw, number) }?;
                if let Some(failure) = failure {
                    queue.fail(ticket, *failure);
                }
                match span {
                    Some(span) if is_now => profile::note_launch(queue, span),
                    span => spans.extend(span),
                }
            }
            Ok(())
        })?;
        let Some(raw) = captured else { return Ok(()) };
        let spans = spans.into();
        // SAFETY: as the caller promises.
        unsafe {
            instances
                .push_mut(Instance { queue, raw, spans })
                .launch(ticket)
        }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
