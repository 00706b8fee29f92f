//! Buffers wherever cudarc takes a device pointer.

use super::bridge::Bridge;
use super::context::Context;
use crate::host::graph::capture;
use crate::host::memory::{Named, RawSlice, Use, settle, transfer_settled};
use crate::host::order::History;
use crate::{Buffer, BufferSlice, BufferSliceMut, Element, Result};
use cudarc::driver::result::stream::is_capturing;
use cudarc::driver::sys::{CUdeviceptr, CUresult, CUstreamCaptureStatus};
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, DriverError, SyncOnDrop};
use std::sync::Arc;

/// cudarc's traits have no way to return an error.
#[track_caller]
fn context_of(used: &Use<'_>) -> &'static Context {
    match used
        .check()
        .and_then(|()| Context::of(used.allocation.device))
    {
        Ok(context) => context,
        Err(error) => panic!("cannot give cudarc a buffer: {error}"),
    }
}

/// The use of ours among some that have been settled, which may have changed their order.
fn ours<'a>(uses: &[Named<'a>]) -> Use<'a> {
    uses.iter()
        .find(|(name, _)| *name == "ours")
        .expect("it was listed")
        .1
}

fn order<'a>(used: Use<'a>, stream: &CudaStream) -> Result<SyncOnDrop<'a>> {
    let bridge = Bridge::to(stream)?;
    let (queue, mut record) = bridge.open()?;
    // What cudarc writes may come from anything that it has read.
    let theirs = Use::new(&bridge.memory, !used.writes);
    settle(&[("ours", used), ("theirs", theirs)], |uses| {
        transfer_settled(queue, uses, &mut || Ok(History::UNSUBMITTED))?;
        if ours(uses).is_shared {
            record = used.allocation.whole().loans.open(used.writes, bridge)?;
        }
        Ok(())
    })?;
    Ok(record)
}

#[track_caller]
fn pointer<'a>(
    (raw, used): (RawSlice, Use<'a>),
    stream: &'a CudaStream,
) -> (CUdeviceptr, SyncOnDrop<'a>) {
    let gpu = context_of(&used).gpu;
    capture::spoil("give cudarc a buffer");
    let ordered = order(used, stream);
    gpu.open_to_peers();
    if ordered.is_err()
        // SAFETY: the stream is borrowed.
        && unsafe { is_capturing(stream.cu_stream()) }
            .is_ok_and(|status| status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    {
        panic!("cannot give cudarc a buffer while it captures the stream: use `Graph::capture`");
    }
    let record = ordered.unwrap_or_else(|_| {
        // With no bridge, as to a context that is not primary, the host waits before and after.
        let finished = settle(&[("ours", used)], |uses| {
            if ours(uses).is_shared {
                (used.allocation.whole().loans).open_unwatched(used.writes, stream.context());
            }
            ours(uses).history().finish(used.writes)
        });
        let failed = |_| DriverError(CUresult::CUDA_ERROR_UNKNOWN);
        stream.context().record_err(finished.map_err(failed));
        SyncOnDrop::sync_stream(stream)
    });
    (raw.address, record)
}

macro_rules! pointers {
    ($($buffer:ty $(, $writable:ident)?;)*) => {$(
        impl<T> DeviceSlice<T> for $buffer {
            fn len(&self) -> usize {
                <$buffer>::len(self)
            }

            /// The legacy default stream of the buffer's GPU.
            #[track_caller]
            fn stream(&self) -> &Arc<CudaStream> {
                &context_of(&self.raw(false).1).public
            }
        }

        /// It panics if the buffer is not on a GPU or is out of bounds, or the stream is capturing.
        impl<T> DevicePtr<T> for $buffer {
            #[track_caller]
            fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
                pointer(self.raw(false), stream)
            }
        }

        $(
            /// It panics if the buffer is not on a GPU or is out of bounds, or the stream is capturing.
            impl<T: $writable> DevicePtrMut<T> for $buffer {
                #[track_caller]
                fn device_ptr_mut<'a>(
                    &'a mut self,
                    stream: &'a CudaStream,
                ) -> (CUdeviceptr, SyncOnDrop<'a>) {
                    pointer(self.raw(true), stream)
                }
            }
        )?
    )*};
}

pointers! {
    Buffer<T>, Element;
    BufferSlice<'_, T>;
    BufferSliceMut<'_, T>, Element;
}
