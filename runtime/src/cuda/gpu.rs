//! One GPU.

use super::driver::{self, call};
use super::module;
use super::stream::CudaStream;
use crate::backend::{Backend, Function, Limits, RawStream};
use crate::launch::limits::DEFAULT_SHARED_BYTES;
use crate::nvrtc::{Platform, Target, Version};
use crate::texture::{Format, RawImage};
use crate::{Error, ErrorKind, Kernel, Result};
use chevrons_codegen::Program;
use cudarc::driver::sys::{
    CUcontext, CUdevice, CUdevice_attribute as Attribute, CUfunction_attribute,
};
use std::ffi::CStr;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{PoisonError, RwLock};

pub(crate) struct Gpu {
    pub name: String,
    pub(super) capability: Version,
    pub(super) driver: Version,
    pub(super) shared_bytes: usize,
    /// Whether memory can be allocated and freed in stream order.
    pub(super) has_pools: bool,
    /// The primary context, which other CUDA libraries in the process share. It is never released.
    pub(super) context: CUcontext,
    pub(super) device: CUdevice,
    /// Waiting for the whole device fails while a stream is capturing, and spoils the capture.
    pub(super) capturing: RwLock<super::graph::Prologue>,
}

// SAFETY: any thread may use a context.
unsafe impl Send for Gpu {}
// SAFETY: the driver synchronises calls on a context.
unsafe impl Sync for Gpu {}

impl Gpu {
    pub fn open(ordinal: usize) -> Result<Gpu> {
        let unavailable = |message| Err(Error::new(ErrorKind::Unavailable, message));
        match driver::device_count()? {
            0 => return unavailable("the CUDA driver finds no GPU".into()),
            1 if ordinal > 0 => return unavailable("the CUDA driver finds only 1 GPU".into()),
            count if ordinal >= count => {
                return unavailable(format!("the CUDA driver finds only {count} GPUs"));
            }
            _ => {}
        }
        let (mut device, mut name) = (0, [0u8; 256]);
        // SAFETY: the driver has started, and the name's last byte stays zero.
        unsafe {
            call!(cuDeviceGet(&mut device, ordinal as i32))?;
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        }
        let name = CStr::from_bytes_until_nul(&name)
            .unwrap_or_default()
            .to_string_lossy();
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: the device and the pointer are valid.
            unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }
                .map(|()| value as u32)
        };
        let capability = Version(
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        );
        if capability < Version(7, 0) {
            return unavailable(format!(
                "{name} has compute capability {capability}, and 7.0 or later is needed"
            ));
        }
        let shared_bytes =
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let mut gpu = Gpu {
            name: name.into_owned(),
            capability,
            driver: driver::version()?,
            shared_bytes: shared_bytes as usize,
            has_pools: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0,
            context: ptr::null_mut(),
            device,
            capturing: RwLock::default(),
        };
        // SAFETY: the device and the pointer are valid.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut gpu.context, device))? };
        Ok(gpu)
    }

    pub fn platform(&self) -> Platform {
        Platform {
            capability: self.capability,
            driver: self.driver,
        }
    }

    /// Makes the context current. Other code may have changed it since our last call.
    #[inline]
    pub(super) fn bind(&self) -> Result<()> {
        let mut current = ptr::null_mut();
        // SAFETY: the pointer is valid, and the context is retained.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            if current != self.context {
                std::hint::cold_path();
                call!(cuCtxSetCurrent(self.context))?;
            }
        }
        Ok(())
    }

    /// Opts into this much dynamic shared memory, if it needs that. The context must be current.
    #[inline]
    pub(super) fn allow_shared(&self, function: &Function, bytes: usize) -> Result<()> {
        let is_large = function.static_shared_bytes + bytes > DEFAULT_SHARED_BYTES;
        if is_large && !function.opted_in.load(Acquire) {
            self.opt_in(function)?;
        }
        Ok(())
    }

    #[cold]
    fn opt_in(&self, function: &Function) -> Result<()> {
        let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // Always the most, so that racing launches of different sizes cannot lower it.
        let bytes = (self.shared_bytes - function.static_shared_bytes) as i32;
        let handle = ptr::with_exposed_provenance_mut(function.handle);
        // SAFETY: the function was loaded on this GPU, and is never unloaded.
        unsafe { call!(cuFuncSetAttribute(handle, attribute, bytes))? };
        function.opted_in.store(true, Release);
        Ok(())
    }
}

impl Backend for Gpu {
    fn limits(&self) -> Limits {
        Limits {
            shared_bytes: self.shared_bytes,
            alignment: 256,
        }
    }

    fn check_compiler(&self) -> Result<()> {
        let compiler = || Target::Gpu(self.platform()).choose().map(drop);
        match crate::bundle::serves(self.platform()) {
            Some(Ok(())) => Ok(()),
            Some(Err(why)) => compiler().map_err(|error| error.context(why)),
            None => compiler(),
        }
    }

    fn load(
        &self,
        kernel: &'static Kernel,
        program: &Program,
        source: Option<&str>,
    ) -> Result<Function> {
        module::load(
            self,
            kernel,
            program,
            source.unwrap_or_else(|| program.source()),
        )
    }

    fn symbol(&self, function: &Function, name: &str) -> Result<Option<(u64, usize)>> {
        super::symbol::find(self, function, name)
    }

    fn allocate_managed(&self, bytes: usize) -> Result<Option<u64>> {
        super::symbol::allocate_managed(self, bytes)
    }

    fn new_image(&'static self, format: Format) -> Result<Arc<dyn RawImage>> {
        Ok(Arc::new(super::image::CudaImage::new(self, format)?))
    }

    fn new_stream(&'static self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(CudaStream::new(self)?))
    }

    fn synchronize(&self) -> Result<()> {
        self.bind()?;
        let _no_capture = self
            .capturing
            .read()
            .unwrap_or_else(PoisonError::into_inner);
        // SAFETY: a context is current.
        unsafe { call!(cuCtxSynchronize()) }
    }
}
