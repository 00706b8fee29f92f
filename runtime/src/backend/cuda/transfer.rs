//! Copies, fills and events in a CUDA stream.

use super::Gpu;
use super::driver::call;
use super::event::TimedEvent;
use super::graph::CudaGraph;
use super::stream::CudaStream;
use crate::backend::{Marker, Place, RawEvent, RawGraph, RawStream, Submit, Transfer, doublings};
use crate::{Error, ErrorKind, Result};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

impl CudaStream {
    /// Sets `count` words of 1, 2 or 4 bytes, which are `pitch` bytes apart.
    ///
    /// # Safety
    ///
    /// The context is current, and the words are aligned and the stream's to write.
    unsafe fn set(&self, to: u64, word: &[u8], pitch: usize, count: usize) -> Result<()> {
        let (stream, is_dense) = (self.stream, pitch == word.len());
        // SAFETY: as the caller promises.
        unsafe {
            match *word {
                [a] if is_dense => call!(cuMemsetD8Async(to, a, count, stream)),
                [a] => call!(cuMemsetD2D8Async(to, pitch, a, 1, count, stream)),
                [a, b] => call!(cuMemsetD16Async(
                    to,
                    u16::from_ne_bytes([a, b]),
                    count,
                    stream
                )),
                [a, b, c, d] => {
                    let word = u32::from_ne_bytes([a, b, c, d]);
                    match is_dense {
                        true => call!(cuMemsetD32Async(to, word, count, stream)),
                        false => call!(cuMemsetD2D32Async(to, pitch, word, 1, count, stream)),
                    }
                }
                _ => unreachable!("the driver has no wider fill"),
            }
        }
    }
}

impl Transfer for CudaStream {
    unsafe fn copy(&self, from: Place, to: Place, bytes: usize) -> Result<()> {
        let gpu = |place: Place| place.owner?.downcast::<Gpu>();
        self.enter()?;
        // SAFETY: the caller vouches for the ranges, and contexts are never released.
        unsafe {
            match gpu(from).zip(gpu(to)) {
                // Unlike the other call, this needs no access to the peer's memory pool. With
                // access, some drivers are reported to lose the copy.
                Some((source, target)) if !source.reaches(target) => call!(cuMemcpyPeerAsync(
                    to.address,
                    target.context,
                    from.address,
                    source.context,
                    bytes,
                    self.stream
                )),
                _ => call!(cuMemcpyAsync(to.address, from.address, bytes, self.stream)),
            }
        }
    }

    unsafe fn fill(&self, to: u64, element: &[u8], count: usize) -> Result<()> {
        /// Strided writes are slow, so they fill only this many elements, and copies do the rest.
        const SEED: usize = 4096;
        let (size, total) = (element.len(), element.len() * count);
        let fits = |width: usize| size.is_multiple_of(width) && to.is_multiple_of(width as u64);
        let repeats = |width: usize| element[width..] == element[..size - width];
        self.enter()?;
        // SAFETY: the caller vouches for the range, and each call stays within it.
        unsafe {
            if let Some(width) = [4, 2, 1].into_iter().find(|&at| fits(at) && repeats(at)) {
                return self.set(to, &element[..width], width, total / width);
            }
            let (width, seed) = (if fits(4) { 4 } else { 1 }, count.min(SEED));
            for (word, at) in element.chunks(width).zip((to..).step_by(width)) {
                self.set(at, word, size, seed)?;
            }
            doublings(seed * size, total).try_for_each(|(offset, bytes)| {
                call!(cuMemcpyAsync(to + offset as u64, to, bytes, self.stream))
            })
        }
    }

    fn handle(&self) -> usize {
        self.stream.expose_provenance()
    }

    fn export(&self) -> usize {
        self.is_exposed.store(true, Relaxed);
        self.handle()
    }

    fn refuse_outside_capture(&self) -> Result<()> {
        if !self.is_captured()? {
            return Ok(());
        }
        let message = "another library is capturing the stream, and only a launch can join that: do this \
                       before the capture, or use `Graph::capture`";
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }

    fn record(&self) -> Result<Box<dyn RawEvent>> {
        self.refuse_outside_capture()?;
        // SAFETY: the stream is live.
        Ok(Box::new(unsafe {
            TimedEvent::record(self.gpu, self.stream, self.graph != 0)?
        }))
    }

    fn capture(&self, submit: Submit<'_>) -> Result<Option<Box<dyn RawGraph>>> {
        Ok(Some(Box::new(CudaGraph::capture(self, submit)?)))
    }

    fn reach(&self, marker: Marker) -> Result<()> {
        self.gpu.bind()?;
        let event = ptr::with_exposed_provenance_mut(marker.0);
        // SAFETY: a stream's marker is an event that is never destroyed.
        self.gpu
            .beside_captures(|| unsafe { call!(cuEventSynchronize(event)) })
    }
}
