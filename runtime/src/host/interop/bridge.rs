//! Orders our work with that of a cudarc stream, which may be destroyed at any time.
//!
//! A bridge has an event that is recorded after each piece of the stream's work that matters to us,
//! and a queue whose marker is that event. Buffers name that queue in their histories like any
//! other. All of cudarc's memory in the stream is one allocation, which also carries panics.

use super::context::{Context, failed};
use super::stream::{handle_of, known, raw};
use crate::backend::Marker;
use crate::base::sync::GrowingList;
use crate::host::memory::{Allocation, Named, Shared};
use crate::host::order::thread::{self, own_queue};
use crate::host::order::{Kind, Lease, Queue};
use crate::{Device, Result};
use cudarc::driver::{CudaEvent, CudaStream, SyncOnDrop};
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

pub(super) struct Bridge {
    device: Device,
    handle: usize,
    /// The default queue of the thread that uses the bridge. With one for each, threads neither
    /// hear of each other's panics nor confuse their per-thread streams.
    thread: &'static Queue,
    /// The number of the thread that has that queue now.
    holder: AtomicU64,
    /// Valid only while one of cudarc's own with this handle is borrowed.
    pub stream: Arc<CudaStream>,
    event: CudaEvent,
    relay: &'static Queue,
    follower: OnceLock<Lease>,
    pub memory: Shared,
}

impl Bridge {
    pub fn to(theirs: &CudaStream) -> Result<&'static Bridge> {
        static BRIDGES: GrowingList<Bridge> = GrowingList::new();
        let (context, handle) = (Context::like(theirs.context())?, handle_of(theirs));
        let (device, thread) = (context.device, own_queue(context.device)?);
        let is_wanted = |bridge: &Bridge| bridge.handle == handle && ptr::eq(bridge.thread, thread);
        if let Some(bridge) = BRIDGES.find(is_wanted) {
            if bridge.holder.swap(thread::number(), Relaxed) != thread::number() {
                bridge.memory.lineage.renew();
            }
            return Ok(bridge);
        }
        let event = context.private.new_event(None).map_err(failed)?;
        let marker = Marker(event.cu_event().expose_provenance());
        // SAFETY: the handle is used only while its stream is borrowed.
        let (stream, relay) = unsafe {
            let stream = context.private.wrap_borrowed_stream(raw(handle));
            (stream, context.gpu.stream_around(raw(handle), false)?)
        };
        let made = Bridge {
            device,
            handle,
            thread,
            holder: AtomicU64::new(thread::number()),
            stream,
            event,
            relay: Queue::new(device, relay, Kind::Relay(marker)),
            follower: OnceLock::new(),
            memory: Allocation::adopt(device, 1).share(),
        };
        Ok(BRIDGES.find_or_push(is_wanted, || made))
    }

    /// A queue that waits for this stream's work and no other's.
    pub fn follower(&self) -> Result<&'static Queue> {
        Lease::once(&self.follower, self.device)
    }

    /// The stream's queue, and what to drop after the work that a use is noted for.
    pub fn open(&'static self) -> Result<(&'static Queue, SyncOnDrop<'static>)> {
        self.relay.raw.refuse_outside_capture()?;
        if let Some(queue) = known(self.device, self.handle) {
            return Ok((queue, SyncOnDrop::Record(None)));
        }
        // The event may stand for the work of an earlier stream that had the same handle.
        self.stream.wait(&self.event).map_err(failed)?;
        let record = SyncOnDrop::Record(Some((&self.event, &self.stream)));
        Ok((self.relay, record))
    }

    /// Notes all the stream's work so far as a write to its memory, and returns its queue.
    fn enter(&'static self) -> Result<&'static Queue> {
        let (queue, record) = self.open()?;
        drop(record);
        self.stream.context().check_err().map_err(failed)?;
        (self.memory.history).note(queue, queue.stamp(), true);
        Ok(queue)
    }
}

/// Memory of cudarc's, as an argument.
#[derive(Clone, Copy)]
pub(crate) struct Lent<'a> {
    pub(super) bridge: &'static Bridge,
    /// What cudarc's other streams wait for before they use it.
    pub(super) event: Option<&'a CudaEvent>,
    /// Whether its last bytes share a word with bytes that may not be allocated.
    pub ends_within_word: bool,
}

/// Puts `work` after all that is in the streams of the cudarc memory that it uses, and before all
/// that is added to them. cudarc frees memory in its own stream, so that covers a drop too.
pub(crate) fn across(uses: &[Named<'_>], work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
    let Some(first) = uses.iter().position(|(_, used)| used.lent.is_some()) else {
        return work();
    };
    let ((_, used), rest) = (&uses[first], &uses[first + 1..]);
    let Lent { bridge, event, .. } = used.lent.expect("it was found");
    let shares_bridge = |(_, other): &Named<'_>| ptr::eq(other.allocation, used.allocation);
    let outcome = if rest.iter().any(shares_bridge) {
        across(rest, work)
    } else {
        let (queue, history) = (bridge.enter()?, &bridge.memory.history);
        let outcome = across(rest, work);
        let followed = history.prepare(queue, true);
        outcome.and(followed.or_else(|_| history.finish(true)))
    };
    let recorded = event.map_or(Ok(()), |event| event.record(&bridge.stream));
    outcome.and(recorded.map_err(failed))
}
