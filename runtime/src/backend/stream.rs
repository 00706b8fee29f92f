//! Streams as a backend provides them.

use super::{Backend, Failure, Launch};
use crate::Result;
use std::any::Any;
use std::time::Duration;

/// A point in a stream that the streams of like devices can wait for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Marker(pub usize);

/// One end of a copy.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub address: u64,
    /// The device whose memory it is, or `None` for the host's.
    pub owner: Option<&'static dyn Backend>,
}

/// Work that runs in the order in which it was submitted.
pub(crate) trait RawStream: Transfer + Send + Sync {
    /// Allocates `bytes`, which is not zero, for use by later work in this stream.
    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<u64>;

    /// # Safety
    ///
    /// This is a whole allocation, and every use of it comes before this point in the stream.
    unsafe fn free(&self, address: u64, bytes: usize) -> Result<()>;

    /// Copies to the device and waits for the stream.
    ///
    /// # Safety
    ///
    /// Both ranges are valid, and every other use of `to` comes before this point in the stream.
    unsafe fn upload(&self, from: *const u8, to: u64, bytes: usize) -> Result<()>;

    /// Copies from the device and waits for the stream.
    ///
    /// # Safety
    ///
    /// Both ranges are valid, and every write to `from` comes before this point in the stream.
    unsafe fn download(&self, from: u64, to: *mut u8, bytes: usize) -> Result<()>;

    /// Submits a launch. A device that runs it at once returns its failure, if it had one.
    ///
    /// # Safety
    ///
    /// The parameters match the kernel, and the memory that they name is ready at this point.
    unsafe fn launch(&self, launch: &mut Launch<'_>) -> Result<Option<Box<Failure>>>;

    /// Whether another library is capturing the stream.
    fn is_captured(&self) -> Result<bool> {
        Ok(false)
    }

    /// Adds a launch to that capture, whatever its ticket.
    ///
    /// # Safety
    ///
    /// That of [`launch`](Self::launch), in each replay. The kernel does not print.
    unsafe fn join_capture(&self, _launch: &mut Launch<'_>) -> Result<()> {
        unreachable!("the stream is never captured")
    }

    /// Moves the stream's one marker to the end of the work submitted so far.
    fn move_marker(&self) -> Result<Marker>;

    /// Makes later work wait for another stream's marker.
    fn wait_for(&self, marker: Marker) -> Result<()>;

    /// Blocks the host until the work before the previous call has finished, and notes the end of
    /// the work submitted so far for the next.
    fn checkpoint(&self) -> Result<()>;

    fn is_idle(&self) -> Result<bool>;

    fn synchronize(&self) -> Result<()>;

    /// The failures not yet handed over, each with its launch's ticket. They include those of every
    /// launch that has finished. All are close to the `recent` ticket. It must not wait.
    fn take_failures(&self, _recent: u64) -> Vec<(u64, Failure)> {
        Vec::new()
    }

    /// Writes out what finished launches have printed. If there is anything, it first calls `wait`
    /// to let the launches that are under way finish too.
    fn write_printed(&self, _wait: &dyn Fn() -> Result<()>) -> Result<()> {
        Ok(())
    }
}

/// The work that a stream does beside launches.
pub(crate) trait Transfer {
    /// # Safety
    ///
    /// The ranges are valid and apart, and conflicting uses come before this point in the stream.
    /// Each is memory of a device like the stream's, or pinned by one, or the stream's is the host's.
    unsafe fn copy(&self, from: Place, to: Place, bytes: usize) -> Result<()>;

    /// Writes `count` copies of `element`. Neither is empty.
    ///
    /// # Safety
    ///
    /// The range is valid, and every other use of it comes before this point in the stream.
    unsafe fn fill(&self, to: u64, element: &[u8], count: usize) -> Result<()>;

    /// The driver's name for the stream, if there is a driver.
    fn handle(&self) -> usize;

    /// The handle, for another library to submit to and perhaps to capture.
    fn export(&self) -> usize {
        self.handle()
    }

    /// Fails while another library captures the stream, as its graph would keep no buffer alive.
    fn refuse_outside_capture(&self) -> Result<()> {
        Ok(())
    }

    /// A new event at the end of the work submitted so far. Within a [capture](Self::capture), each
    /// replay records it again.
    fn record(&self) -> Result<Box<dyn RawEvent>>;

    /// Makes a graph for this stream of the work that `submit` gives to its argument. A device
    /// that has no graphs passes the stream itself, and so does the work instead.
    fn capture(&self, submit: Submit<'_>) -> Result<Option<Box<dyn RawGraph>>>;

    /// Blocks the host until this stream's marker has been reached.
    fn reach(&self, marker: Marker) -> Result<()>;
}

pub(crate) type Submit<'a> = &'a mut dyn FnMut(&dyn RawStream) -> Result<()>;

pub(crate) trait RawGraph: Send {
    /// Submits the graph to the stream that it was made for. Its failures have this ticket.
    ///
    /// # Safety
    ///
    /// The memory that it names is ready at this point in the stream.
    unsafe fn launch(&self, ticket: u64) -> Result<()>;
}

pub(crate) trait RawEvent: Any + Send + Sync {
    fn marker(&self) -> Marker;

    fn is_complete(&self) -> Result<bool>;

    fn synchronize(&self) -> Result<()>;

    /// The time since another event of the device, or zero if that came later. Both are complete.
    fn since(&self, earlier: &dyn RawEvent) -> Result<Duration>;
}

/// The offsets and lengths of the copies from its start that spread `filled` bytes over `total`.
pub(crate) fn doublings(filled: usize, total: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some(filled), |filled| filled.checked_mul(2))
        .take_while(move |&filled| filled < total)
        .map(move |filled| (filled, filled.min(total - filled)))
}
