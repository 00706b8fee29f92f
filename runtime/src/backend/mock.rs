//! A third kind of device, which shows that the host layer asks for nothing beyond the interface.
//!
//! It is like neither of the others: its addresses are not the host's, it takes no compiled code,
//! and it runs launches only when something waits. Every kernel is taken for
//! `fn(fails: bool, x: &[u32], y: SliceMut<u32>)`, which adds `x[0]` to `y[0]`.

use super::{
    Backend, Capabilities, Cause, Description, Failure, Format, Function, Launch, Marker, Place,
    Properties, RawEvent, RawGraph, RawImage, RawModule, RawStream, Resources, Shape, Submit,
    Transfer, limits,
};
use crate::base::sync::lock;
use crate::compile::nvrtc::Output;
use crate::{Error, ErrorKind, Result};
use std::sync::{Arc, Mutex};
use std::{mem, slice};

type Failures = Arc<Mutex<Vec<(u64, Failure)>>>;
type Work = Box<dyn FnOnce(&mut Vec<u8>) + Send>;

/// All its streams share one list of work, so they need no markers.
#[derive(Default)]
pub(crate) struct Mock(Mutex<(Vec<u8>, Vec<Work>)>);

struct Stream(&'static Mock, Failures);

struct Module;

fn lacks<T>(what: &str) -> Result<T> {
    Err(Error::new(
        ErrorKind::Unavailable,
        format!("the mock has no {what}"),
    ))
}

impl Mock {
    fn later(&self, work: impl FnOnce(&mut Vec<u8>) + Send + 'static) -> Result<()> {
        lock(&self.0).1.push(Box::new(work));
        Ok(())
    }

    fn now<R>(&self, work: impl FnOnce(&mut Vec<u8>) -> R) -> Result<R> {
        let (memory, queued) = &mut *lock(&self.0);
        queued.drain(..).for_each(|work| work(memory));
        Ok(work(memory))
    }
}

impl Backend for Mock {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            shared_bytes: 0,
            parameter_bytes: limits::PARAMETER_BYTES,
            alignment: 1,
            platform: None,
            native: None,
            has_host_atomics: false,
        }
    }

    fn load(&'static self, _: Option<&Output>) -> Result<Box<dyn RawModule>> {
        Ok(Box::new(Module))
    }

    fn new_image(&'static self, _: Format) -> Result<Arc<dyn RawImage>> {
        lacks("images")
    }

    fn new_stream(&'static self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(Stream(self, Failures::default())))
    }

    fn has_new_failures(&self) -> bool {
        true
    }

    fn synchronize(&self) -> Result<()> {
        self.now(|_| ())
    }
}

impl RawModule for Module {
    fn function(&self, kernel: &'static Description, _: &str) -> Result<Function> {
        Ok(Function::new(kernel))
    }
}

impl Resources for Mock {
    fn properties(&self) -> Result<Properties> {
        lacks("properties")
    }

    fn free_memory(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    fn max_active_blocks(&self, _: &Function, _: u32, _: usize) -> Result<u32> {
        Ok(1)
    }

    fn resident_blocks(&self, _: &Function, _: Shape) -> Result<usize> {
        Ok(1)
    }

    fn best_block_size(&self, _: &Function, _: u32, _: usize) -> Result<u32> {
        Ok(1)
    }

    fn allocate_pinned(&self, _: usize) -> Result<u64> {
        lacks("pinned memory")
    }

    unsafe fn free_pinned(&self, _: u64, _: usize) -> Result<()> {
        lacks("pinned memory")
    }
}

impl RawStream for Stream {
    fn allocate(&self, bytes: usize, _zeroed: bool) -> Result<u64> {
        let memory = &mut lock(&self.0.0).0;
        let start = memory.len() + 1;
        memory.resize(start + bytes, 0);
        Ok(start as u64)
    }

    unsafe fn free(&self, address: u64, bytes: usize) -> Result<()> {
        self.0
            .later(move |memory| memory[address as usize..][..bytes].fill(0xee))
    }

    unsafe fn upload(&self, from: *const u8, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        let from = unsafe { slice::from_raw_parts(from, bytes) };
        self.0
            .now(|memory| memory[to as usize..][..bytes].copy_from_slice(from))
    }

    unsafe fn download(&self, from: u64, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.0
            .now(|memory| unsafe { to.copy_from(memory[from as usize..][..bytes].as_ptr(), bytes) })
    }

    unsafe fn launch(&self, launch: &mut Launch<'_>) -> Result<Option<Box<Failure>>> {
        // SAFETY: these are the parameters of the one kernel that there is.
        let (fails, [x, y]) = unsafe {
            let address = |at: usize| launch.parameters[at].cast::<u64>().read() as usize;
            (
                launch.parameters[0].cast::<bool>().read(),
                [1, 3].map(address),
            )
        };
        let (kernel, ticket, failures) = (launch.function.kernel, launch.ticket, self.1.clone());
        self.0.later(move |memory| {
            let word = |at: usize| u32::from_ne_bytes(*memory[at..].first_chunk().unwrap());
            let sum = word(x) + word(y);
            memory[y..][..4].copy_from_slice(&sum.to_ne_bytes());
            let (message, location) = ("it fails".into(), kernel.location.to_string());
            let (at, cause) = (Default::default(), Cause::Panic { message, location });
            let failure = Failure::Thread { kernel, at, cause };
            lock(&failures).extend(fails.then_some((ticket, failure)));
        })?;
        Ok(None)
    }

    fn move_marker(&self) -> Result<Marker> {
        Ok(Marker(0))
    }

    fn wait_for(&self, _: Marker) -> Result<()> {
        Ok(())
    }

    fn checkpoint(&self) -> Result<()> {
        self.0.synchronize()
    }

    fn is_idle(&self) -> Result<bool> {
        self.0.now(|_| true)
    }

    fn synchronize(&self) -> Result<()> {
        self.0.synchronize()
    }

    fn take_failures(&self, _: u64) -> Vec<(u64, Failure)> {
        mem::take(&mut lock(&self.1))
    }
}

impl Transfer for Stream {
    unsafe fn copy(&self, from: Place, to: Place, bytes: usize) -> Result<()> {
        let (from, to) = (from.address as usize, to.address as usize);
        self.0
            .later(move |memory| memory.copy_within(from..from + bytes, to))
    }

    unsafe fn fill(&self, to: u64, element: &[u8], count: usize) -> Result<()> {
        let all = element.repeat(count);
        self.0
            .later(move |memory| memory[to as usize..][..all.len()].copy_from_slice(&all))
    }

    fn handle(&self) -> usize {
        0
    }

    fn record(&self) -> Result<Box<dyn RawEvent>> {
        lacks("events")
    }

    fn capture(&self, submit: Submit<'_>) -> Result<Option<Box<dyn RawGraph>>> {
        submit(self).map(|()| None)
    }

    fn reach(&self, _: Marker) -> Result<()> {
        self.0.synchronize()
    }
}
