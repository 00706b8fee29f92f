//! Times launches with a pair of events each, and reads those later, so that the host runs on.

use super::{Profile, Profiled};
use crate::backend::{RawEvent, RawStream, Shape};
use crate::base::sync::{GrowingMap, lock};
use crate::host::order::{Queue, Queues};
use crate::{Device, Result};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// A stream that has this many launches unread waits for the oldest, which bounds their memory.
const MOST_PENDING: usize = 512;
/// A GPU gives times as `f32`s, so they are measured from an event that is about this recent.
const ANCHOR_AGE: Duration = Duration::from_secs(1);
/// How long an exit waits for the driver to give the last times.
const PATIENCE: Duration = Duration::from_secs(3);

type Event = Arc<dyn RawEvent>;
/// An event that has passed, and its time since the profile began.
type Anchor = (Event, Duration);

/// One launch, or in a graph one of each replay.
pub(crate) struct Span {
    version: Profiled,
    shape: Shape,
    /// Before and after it. A launch that cannot be timed is still made.
    events: Option<[Event; 2]>,
}

/// The spans of one launch or replay, and an event after them that is recorded only once.
type Pending = (Arc<[Span]>, Event);

/// What is known of one queue.
struct Lane {
    pending: VecDeque<Pending>,
    anchor: Anchor,
    latest_end: Duration,
}

pub(super) struct Clocks {
    /// By device.
    origins: GrowingMap<Anchor>,
    /// By queue.
    lanes: GrowingMap<Mutex<Lane>>,
}

impl Default for Clocks {
    fn default() -> Clocks {
        Clocks {
            origins: GrowingMap::new(),
            lanes: GrowingMap::new(),
        }
    }
}

impl Clocks {
    /// Sets a device's clock against the host's, before its first launch.
    pub fn start(&self, device: Device, began: Instant) -> Result<()> {
        if self.origins.get(device.index()).is_none() {
            let event = Event::from(Queues::spare(device)?.raw.record()?);
            event.synchronize()?;
            (self.origins).get_or_insert(device.index(), || (event.clone(), began.elapsed()));
        }
        Ok(())
    }

    fn lane(&self, device: Device, queue: &Queue) -> &Mutex<Lane> {
        self.lanes.get_or_insert(queue.number, || {
            let origin = self.origins.get(device.index());
            Mutex::new(Lane {
                pending: VecDeque::new(),
                anchor: origin.expect("a version has been loaded there").clone(),
                latest_end: Duration::ZERO,
            })
        })
    }
}

/// Has `launch` give `raw` a launch, between two events if its version is profiled.
pub(crate) fn time<T>(
    version: Option<Profiled>,
    shape: Shape,
    raw: &dyn RawStream,
    launch: impl FnOnce() -> Result<T>,
) -> Result<(T, Option<Span>)> {
    let Some(version) = version else {
        return Ok((launch()?, None));
    };
    let record = || raw.record().ok().map(Event::from);
    let start = record();
    let outcome = launch()?;
    let events = start.and_then(|start| Some([start, record()?]));
    let span = Span {
        version,
        shape,
        events,
    };
    Ok((outcome, Some(span)))
}

/// Counts a launch that `queue` has just been given.
pub(crate) fn note_launch(queue: &Queue, span: Span) {
    let end = span.events.as_ref().map(|[_, end]| end.clone());
    note(queue, Arc::new([span]), end);
}

/// Counts the launches of a graph that `queue` has just been given.
pub(crate) fn note_replay(queue: &Queue, spans: &Arc<[Span]>) {
    if !spans.is_empty() {
        note(
            queue,
            spans.clone(),
            queue.raw.record().ok().map(Event::from),
        );
    }
}

/// Reads the times of a graph's last replay, whose events the next one records again.
pub(crate) fn await_replay(queue: &Queue, spans: &Arc<[Span]>) {
    if let Some(Span { version, .. }) = spans.first() {
        let mut lane = lock(version.profile.clocks.lane(version.row.device, queue));
        let last = (lane.pending.iter()).rposition(|it| Arc::ptr_eq(&it.0, spans));
        lane.read(queue, last.map_or(0, |at| at + 1));
    }
}

fn note(queue: &Queue, spans: Arc<[Span]>, end: Option<Event>) {
    for Span { version, .. } in &*spans {
        version.row.add_launch(version.variant.is_none());
    }
    let (Profiled { profile, row, .. }, Some(end)) = (spans[0].version, end) else {
        return;
    };
    let mut lane = lock(profile.clocks.lane(row.device, queue));
    lane.pending.push_back((spans, end));
    // What has finished is read now, so that a crash loses only the launches that were under way.
    let is_finished = |(_, end): &&Pending| matches!(end.is_complete(), Ok(true));
    let finished = lane.pending.iter().take_while(is_finished).count();
    let excess = finished.max(lane.pending.len().saturating_sub(MOST_PENDING));
    lane.read(queue, excess);
}

impl Lane {
    /// Waits for the oldest `count` of those pending, and adds up their times.
    fn read(&mut self, queue: &Queue, count: usize) {
        for _ in 0..count {
            if let Some(pending) = self.pending.pop_front() {
                // The program hears of a driver's failure from its own next wait.
                let _ = self.read_one(queue, pending);
            }
        }
    }

    fn read_one(&mut self, queue: &Queue, (spans, last): Pending) -> Result<()> {
        last.synchronize()?;
        let age = last.since(&*self.anchor.0)?;
        let now = self.anchor.1 + age;
        for span in &*spans {
            let Some([start, end]) = &span.events else {
                continue;
            };
            let duration = end.since(&**start)?;
            span.version.row.add_device_time(duration);
            if let Some(trace) = &span.version.profile.trace {
                // Rounding must not make a stream's launches overlap.
                let start = (now.saturating_sub(last.since(&**start)?)).max(self.latest_end);
                self.latest_end = start + duration;
                trace.launch(
                    span.version,
                    span.shape,
                    queue.number,
                    start..self.latest_end,
                );
            }
        }
        if age > ANCHOR_AGE {
            self.anchor = (last, now);
        }
        Ok(())
    }
}

/// Reads all that is pending in these queues. A call to the driver can block behind another
/// thread's kernel, so the exit does not make them itself.
pub(super) fn finish(profile: &'static Profile, queues: &[&'static Queue]) {
    let with_lane =
        |&queue: &&'static Queue| Some((queue, profile.clocks.lanes.get(queue.number)?));
    let lanes = Vec::from_iter(queues.iter().filter_map(with_lane));
    if lanes.is_empty() {
        return;
    }
    let (running, ended) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        for (queue, lane) in lanes {
            let mut lane = lock(lane);
            let count = lane.pending.len();
            lane.read(queue, count);
        }
        drop(running);
    });
    let _ = ended.recv_timeout(PATIENCE);
}
