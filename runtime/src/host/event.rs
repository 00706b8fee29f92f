//! Events.

use crate::backend::RawEvent;
use crate::host::graph::capture;
use crate::host::order::thread::default_queue;
use crate::host::order::{Launched, Queue};
use crate::{Device, Error, ErrorKind, Result, Stream};
use std::fmt;
use std::time::Duration;

/// A point in a stream, to wait for or to time. It is recorded once, when it is made.
///
/// ```
/// use chevrons::{Buffer, Event};
///
/// let mut buffer = Buffer::zeroed(1 << 20)?;
/// let start = Event::record()?;
/// buffer.fill(1.0f32)?;
/// let end = Event::record()?;
/// println!("the fill took {:?}", end.duration_since(&start)?);
/// assert!(end.is_complete()?);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct Event {
    device: Device,
    /// The work before it in its stream.
    launched: Launched,
    raw: Box<dyn RawEvent>,
}

impl Event {
    /// The end of the work so far in this thread's default stream on the
    /// [current device](Device::current). [`Stream::record`] does the same for another stream.
    pub fn record() -> Result<Event> {
        Event::on(Device::current()?)
    }

    pub(crate) fn on(device: Device) -> Result<Event> {
        Event::at_end_of(device, default_queue(device)?)
    }

    fn at_end_of(device: Device, queue: &'static Queue) -> Result<Event> {
        capture::refuse("record an event")?;
        Ok(Event {
            device,
            launched: queue.launched(),
            raw: queue.raw.record()?,
        })
    }

    /// The device of the event's stream.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Whether the work before the event has finished. It does not wait, and reports no panic.
    pub fn is_complete(&self) -> Result<bool> {
        self.raw.is_complete()
    }

    /// Waits for the work before the event.
    ///
    /// # Errors
    ///
    /// If a kernel before it in its stream has panicked, and no earlier wait reported it.
    pub fn synchronize(&self) -> Result<()> {
        self.raw.synchronize()?;
        self.launched.take_failures().deliver()
    }

    /// Waits for both events, and gives the time from `earlier` to this one by the device's clock.
    /// It is zero if `earlier` came later.
    ///
    /// # Errors
    ///
    /// If they are on different devices, and as for [`synchronize`](Self::synchronize).
    pub fn duration_since(&self, earlier: &Event) -> Result<Duration> {
        let (here, there) = (self.device, earlier.device);
        if here != there {
            let message = format!(
                "cannot time from an event on {there} to one on {here}: each device has its own clock"
            );
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        self.synchronize()?;
        earlier.synchronize()?;
        self.raw.since(&*earlier.raw)
    }
}

impl Stream {
    /// An [`Event`] at the end of the work so far in this stream.
    pub fn record(&self) -> Result<Event> {
        Event::at_end_of(self.device(), self.queue()?)
    }

    /// Makes later work in this stream wait for an event of any device. Work that shares a buffer
    /// is in order without this.
    pub fn wait(&self, event: &Event) -> Result<()> {
        capture::refuse("wait for an event")?;
        if self.device().backend().is_like(event.device.backend()) {
            self.queue()?.raw.wait_for(event.raw.marker())
        } else {
            event.raw.synchronize()
        }
    }

    /// Whether all work in the stream has finished. It does not wait, and reports no panic.
    pub fn is_idle(&self) -> Result<bool> {
        self.queue()?.is_idle()
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event")
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
