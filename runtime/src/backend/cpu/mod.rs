//! The CPU backend. It runs the body that rustc compiled, with blocks spread over all cores.
//!
//! A launch runs to its end before it returns, so streams have nothing to order.

mod atomic;
mod block;
pub(crate) mod check;
mod cluster;
pub(crate) mod common;
mod current;
mod extent;
mod fibers;
mod grid;
mod hook;
mod image;
pub(crate) mod mbarrier;
pub(crate) mod meetings;
mod overflow;
mod pool;
pub(crate) mod print;
mod resources;
mod scheduler;
mod shared;
mod stacks;
mod transfer;
mod waits;
mod warp;
mod worker;

pub(crate) use atomic::{Step, access, fence};
pub(crate) use current::{extent, item, position};
pub(crate) use fibers::{barrier, counting_barrier, grid_barrier, is_unwinding};
pub(crate) use shared::{dynamic_shared, shared};
pub(crate) use warp::{Lanes, exchange, warp_barrier};

use crate::backend::{
    Backend, Capabilities, Description, Failure, Format, Function, Launch, Marker, RawImage,
    RawModule, RawStream, limits,
};
use crate::compile::nvrtc::Output;
use crate::{Error, ErrorKind, Result};
use std::alloc::{self, Layout};
use std::ptr;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(crate) enum Cpu {
    Plain,
    Checked,
}

/// How many variants [`Cpu`] has.
pub(crate) const DEVICES: usize = 2;

/// Allocators give this much without extra work, and so can leave zeroed pages untouched.
const ALIGNMENT: usize = 16;

fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "out of memory")
}

fn layout(bytes: usize) -> Result<Layout> {
    Layout::from_size_align(bytes, ALIGNMENT).map_err(|_| out_of_memory())
}

fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

/// The [`Capabilities::native`] of the device whose kernel this host thread is running.
#[inline]
pub(crate) fn running_device() -> usize {
    match check::is_active() {
        true => Cpu::Checked as usize,
        false => Cpu::Plain as usize,
    }
}

impl Backend for Cpu {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            // The most that any GPU has.
            shared_bytes: 227 * 1024,
            parameter_bytes: limits::PARAMETER_BYTES,
            alignment: ALIGNMENT,
            platform: None,
            native: Some(*self as usize),
            has_host_atomics: true,
        }
    }

    fn load(&'static self, _code: Option<&Output>) -> Result<Box<dyn RawModule>> {
        Ok(Box::new(*self))
    }

    fn new_image(&'static self, format: Format) -> Result<Arc<dyn RawImage>> {
        Ok(Arc::new(image::CpuImage::new(format)?))
    }

    fn new_stream(&'static self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(*self))
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}

impl RawModule for Cpu {
    fn function(&self, kernel: &'static Description, _symbol: &str) -> Result<Function> {
        let Some((at, _)) = kernel.program.inline_ptx().find(|(_, on_cpu)| !on_cpu) else {
            return Ok(Function::new(kernel));
        };
        let message = format!(
            "kernel `{}` cannot run on the CPU: the `ptx!` at {at} has no `cpu = |..| ..` version",
            kernel.path
        );
        Err(Error::new(ErrorKind::Unavailable, message).at(at))
    }
}

impl RawStream for Cpu {
    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<u64> {
        let allocate = if zeroed {
            alloc::alloc_zeroed
        } else {
            alloc::alloc
        };
        // SAFETY: the size is not zero.
        match unsafe { allocate(layout(bytes.max(1))?) }.expose_provenance() {
            0 => Err(out_of_memory()),
            address => Ok(address as u64),
        }
    }

    unsafe fn free(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: `allocate` made it with this layout, and nothing uses it.
        unsafe { alloc::dealloc(pointer(address), layout(bytes.max(1))?) };
        Ok(())
    }

    unsafe fn upload(&self, from: *const u8, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the ranges, and the host has no reference into a buffer.
        unsafe { ptr::copy_nonoverlapping(from, pointer(to), bytes) };
        Ok(())
    }

    unsafe fn download(&self, from: u64, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: as for `upload`.
        unsafe { ptr::copy_nonoverlapping(pointer(from), to, bytes) };
        Ok(())
    }

    unsafe fn launch(&self, launch: &mut Launch<'_>) -> Result<Option<Box<Failure>>> {
        let shape = match launch.function.kernel.is_over() {
            true => extent::shape(*self, launch),
            false => *launch.shape,
        };
        let launch = &mut Launch {
            shape: &shape,
            parameters: launch.parameters,
            ..*launch
        };
        let run = |launch: &mut Launch<'_>| match self {
            Cpu::Plain => grid::run(launch),
            // SAFETY: the caller vouches for the parameters.
            Cpu::Checked => unsafe { check::run(launch) },
        };
        match launch.function.kernel.program.needs.prints {
            true => print::gathering(launch, run),
            false => run(launch),
        }
    }

    fn move_marker(&self) -> Result<Marker> {
        Ok(Marker(0))
    }

    fn wait_for(&self, _marker: Marker) -> Result<()> {
        Ok(())
    }

    fn checkpoint(&self) -> Result<()> {
        Ok(())
    }

    fn is_idle(&self) -> Result<bool> {
        Ok(true)
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}
