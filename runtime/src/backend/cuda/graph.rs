//! A CUDA graph, made by stream capture.

use super::Gpu;
use super::driver::call;
use super::mailbox::{Desk, Mailbox};
use super::stream::CudaStream;
use crate::Result;
use crate::backend::{RawGraph, Submit};
use cudarc::driver::sys::{CUfunction, CUgraph, CUgraphExec, CUstream, CUstreamCaptureMode};
use std::ffi::CStr;
use std::ptr;
use std::sync::PoisonError;

pub(super) struct CudaGraph {
    gpu: &'static Gpu,
    executable: CUgraphExec,
    stream: CUstream,
    mailbox: &'static Mailbox,
    /// Whether its first node is the [`Prologue`].
    has_prologue: bool,
}

// SAFETY: any thread may use these handles once it has made their context current.
unsafe impl Send for CudaGraph {}

impl CudaGraph {
    /// Captures in a stream of its own, since other threads may be using `target`.
    pub fn capture(target: &CudaStream, submit: Submit<'_>) -> Result<CudaGraph> {
        let (scratch, mut graph, mut executable) =
            (target.twin()?, ptr::null_mut(), ptr::null_mut());
        // SAFETY: the context is current, and each handle is live until it is destroyed here.
        unsafe {
            let captured = record(&scratch, submit, &mut graph);
            let made = captured.and_then(|has| {
                call!(cuGraphInstantiateWithFlags(&mut executable, graph, 0)).map(|()| has)
            });
            if !graph.is_null() {
                let _ = call!(cuGraphDestroy(graph));
            }
            let _ = call!(cuStreamDestroy_v2(scratch.stream));
            made.map(|has_prologue| CudaGraph {
                gpu: target.gpu,
                executable,
                stream: target.stream,
                mailbox: target.mailbox(),
                has_prologue,
            })
        }
    }
}

/// Says whether the graph has the prologue.
///
/// # Safety
///
/// The stream's context is current.
unsafe fn record(scratch: &CudaStream, submit: Submit<'_>, graph: &mut CUgraph) -> Result<bool> {
    // The other modes would make calls fail in other threads, or in a kernel's first launch.
    let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
    let mut prologue = (scratch.gpu.capturing.write()).unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the stream is live and no other thread knows it.
    unsafe {
        prologue.load();
        call!(cuStreamBeginCapture_v2(scratch.stream, mode))?;
        let submitted = prologue.submit(scratch).and_then(|()| submit(scratch));
        submitted.and(call!(cuStreamEndCapture(scratch.stream, graph)))?;
    }
    Ok(prologue.kernel.is_some())
}

/// A graph's first node, which tells the desk that another replay has begun. A launch has the
/// same id in each replay, and would otherwise seem to have reported its panic already.
#[derive(Default)]
pub(super) struct Prologue {
    kernel: Option<CUfunction>,
}

const _: () = assert!(Desk::REPLAY == 28, "the prologue has the same number");

impl Prologue {
    const PTX: &CStr = c"
        .version 7.0
        .target sm_70
        .address_size 64
        .visible .entry chevrons_begin_replay(.param .u64 words) {
            .reg .u64 %address;
            .reg .u32 %replay;
            ld.param.u64 %address, [words];
            st.u64 [%address], 0;
            st.u64 [%address + 8], 0;
            st.u64 [%address + 16], 0;
            st.u32 [%address + 24], 0;
            ld.u32 %replay, [%address + 28];
            add.u32 %replay, %replay, 1;
            st.u32 [%address + 28], %replay;
            ret;
        }";

    /// # Safety
    ///
    /// The GPU's context is current.
    unsafe fn load(&mut self) {
        let (mut module, mut kernel) = (ptr::null_mut(), ptr::null_mut());
        let name = c"chevrons_begin_replay".as_ptr();
        // SAFETY: the texts are terminated, and the pointers are valid.
        self.kernel = self.kernel.or_else(|| unsafe {
            call!(cuModuleLoadData(&mut module, Self::PTX.as_ptr().cast())).ok()?;
            call!(cuModuleGetFunction(&mut kernel, module, name)).ok()?;
            Some(kernel)
        });
    }

    /// # Safety
    ///
    /// The stream's context is current.
    unsafe fn submit(&self, scratch: &CudaStream) -> Result<()> {
        let (mut words, stream) = (scratch.mailbox().expect_replays(), scratch.stream);
        let mut parameters = [(&raw mut words).cast()];
        let (parameters, none) = (parameters.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the desk is never freed, and the kernel stays loaded.
        self.kernel.map_or(Ok(()), |kernel| unsafe {
            call!(cuLaunchKernel(
                kernel, 1, 1, 1, 1, 1, 1, 0, stream, parameters, none
            ))
        })
    }
}

impl RawGraph for CudaGraph {
    unsafe fn launch(&self, ticket: u64) -> Result<()> {
        self.gpu.bind()?;
        // SAFETY: the handles and the mailbox are live, and the caller vouches for the memory.
        self.mailbox.replay(ticket, |number| unsafe {
            // The driver's PTX compiler can be turned off.
            if !self.has_prologue {
                let words = self.mailbox.expect_replays();
                let last = words + Desk::REPLAY as u64;
                call!(cuMemsetD32Async(words, 0, Desk::REPLAY / 4, self.stream))?;
                call!(cuMemsetD32Async(last, number, 1, self.stream))?;
            }
            call!(cuGraphLaunch(self.executable, self.stream))
        })
    }
}

impl Drop for CudaGraph {
    fn drop(&mut self) {
        // SAFETY: the graph is live, and the driver keeps it until its launches have ended.
        let _ =
            (self.gpu.bind()).and_then(|()| unsafe { call!(cuGraphExecDestroy(self.executable)) });
    }
}
