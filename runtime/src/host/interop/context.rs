//! A GPU as cudarc sees it.

use crate::backend::cuda::Gpu;
use crate::base::sync::GrowingList;
use crate::{Device, Error, ErrorKind, Result};
use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaContext, CudaStream, DriverError};
use std::sync::Arc;

/// cudarc's objects for one GPU's primary context.
pub(super) struct Context {
    pub device: Device,
    pub gpu: &'static Gpu,
    /// The legacy default stream, in the object that programs are given.
    pub public: Arc<CudaStream>,
    /// One whose event tracking no program can turn off.
    pub private: Arc<CudaContext>,
}

static CONTEXTS: GrowingList<Context> = GrowingList::new();

pub(super) fn failed(error: DriverError) -> Error {
    let mut message = format!("a call through cudarc gave {:?}", error.0);
    if error.0 == CUresult::CUDA_ERROR_STUB_LIBRARY {
        message += ": it has opened a toolkit's `libcuda.so`, so take the `stubs` folder off the \
                    library path";
    }
    Error::new(ErrorKind::Driver, message)
}

/// cudarc tracks events only while a context has a stream of its own making.
fn tracking(ordinal: usize) -> Result<Arc<CudaContext>> {
    let context = CudaContext::new(ordinal).map_err(failed)?;
    // Unlike `new_stream`, this does not wait for the device.
    std::mem::forget(context.default_stream().fork().map_err(failed)?);
    Ok(context)
}

impl Context {
    pub fn of(device: Device) -> Result<&'static Context> {
        let is_wanted = |context: &Context| context.device == device;
        if let Some(context) = CONTEXTS.find(is_wanted) {
            return Ok(context);
        }
        let (Some(gpu), Some(ordinal)) = (device.backend().downcast(), device.ordinal()) else {
            let message = format!("cudarc works only with GPUs, and this is on {device}");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        };
        let made = Context {
            device,
            gpu,
            public: tracking(ordinal)?.default_stream(),
            private: tracking(ordinal)?,
        };
        Ok(CONTEXTS.find_or_push(is_wanted, || made))
    }

    pub fn like(theirs: &CudaContext) -> Result<&'static Context> {
        let is_same = |context: &Context| context.private.cu_ctx() == theirs.cu_ctx();
        if let Some(context) = CONTEXTS.find(is_same) {
            return Ok(context);
        }
        let context = Context::of(Device::cuda(theirs.ordinal())?)?;
        if !is_same(context) {
            let message = format!(
                "this cudarc context is not the primary context of {}: make it with `CudaContext::new`",
                context.device
            );
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(context)
    }
}

impl Device {
    /// The GPU of a cudarc context.
    ///
    /// ```
    /// use chevrons::{Device, Stream};
    ///
    /// for device in Device::all().into_iter().filter(Device::is_cuda) {
    ///     let context = device.to_cudarc()?;
    ///     assert_eq!(Device::from_cudarc(&context)?, device);
    ///
    ///     let theirs = context.new_stream()?;
    ///     assert_eq!(Stream::from_cudarc(&theirs)?.to_cudarc()?, theirs);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it is not the GPU's primary context, which is the one that `CudaContext::new` gives.
    pub fn from_cudarc(context: &CudaContext) -> Result<Device> {
        Ok(Context::like(context)?.device)
    }

    /// This GPU's primary context, for cudarc.
    ///
    /// Sharing one stream with cudarc costs no events beyond its own. Otherwise, a launch on a cudarc slice
    /// waits for all earlier work in the slice's stream, and later work there waits for it. Our work in the
    /// per-thread stream takes an event for each piece. So does each use of a buffer by cudarc, in a stream
    /// that is not shared or while a graph holds the buffer. In a context that is not primary, the host waits
    /// before and after. The order holds with cudarc's event tracking on or off.
    ///
    /// Each thread keeps two events and up to 64 KiB for each cudarc stream that it has met, and a stream if
    /// that has used a graph's buffer. So reuse streams.
    ///
    /// A read of a buffer reports a panic that reached it through cudarc. For that, all that one thread does
    /// in one cudarc stream counts as connected, and nothing else does.
    ///
    /// While cudarc captures a stream, our work on its slices is an error. If the stream is shared, so is a
    /// use elsewhere that must wait for it. Dropping a buffer that it last used can leak the buffer and fail
    /// the capture, and a slice whose events cudarc tracks fails the capture by waiting for them.
    ///
    /// # Errors
    ///
    /// If this is not a GPU.
    pub fn to_cudarc(&self) -> Result<Arc<CudaContext>> {
        Ok(Context::of(*self)?.public.context().clone())
    }
}
