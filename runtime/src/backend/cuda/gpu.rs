//! One GPU.

use super::driver::{self, call};
use super::joined::Captures;
use super::module::Module;
use super::pool::Pool;
use super::slab::Slabs;
use super::stream::CudaStream;
use crate::backend::limits::{DEFAULT_SHARED_BYTES, PARAMETER_BYTES};
use crate::backend::{Backend, Capabilities, Format, Function, RawImage, RawModule, RawStream};
use crate::backend::{Descriptor, Failure, TensorLayout};
use crate::compile::nvrtc::{Output, Platform, Version};
use crate::{Error, ErrorKind, Result};
use cudarc::driver::sys::{
    CUcontext, CUdevice, CUdevice_attribute as Attribute, CUfunction_attribute, CUmemAttach_flags,
};
use std::ffi::CStr;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{PoisonError, RwLock};

pub(crate) struct Gpu {
    pub name: String,
    pub(super) capability: Version,
    pub(super) driver: Version,
    pub(super) shared_bytes: usize,
    /// Without one, memory cannot be allocated and freed in stream order.
    pub(super) pool: Option<Pool>,
    pub(super) has_host_atomics: bool,
    /// The primary context, which other CUDA libraries in the process share. It is never released.
    pub(super) context: CUcontext,
    pub(super) device: CUdevice,
    /// Waiting for the whole device fails while a stream is capturing, and spoils the capture.
    pub(super) capturing: RwLock<super::graph::Prologue>,
    pub(super) slabs: Slabs,
    pub(super) joined: Captures,
    /// Whether it has been given a stream of another library's.
    pub(super) has_other_streams: AtomicBool,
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
            pool: None,
            has_host_atomics: attribute(
                Attribute::CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED,
            )? != 0,
            context: ptr::null_mut(),
            device,
            capturing: RwLock::default(),
            slabs: Slabs::default(),
            joined: Captures::default(),
            has_other_streams: AtomicBool::new(false),
        };
        let has_pools = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
        // SAFETY: the device and the pointer are valid.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut gpu.context, device))? };
        // A pool reserves much address space, which a process's limits may not allow.
        gpu.pool = has_pools.then(|| Pool::new(device).ok()).flatten();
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
        self.swap_context(None).map(drop)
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
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            shared_bytes: self.shared_bytes,
            parameter_bytes: match self.driver >= Version(12, 1) {
                true => PARAMETER_BYTES,
                false => 4096,
            },
            alignment: 256,
            platform: Some(self.platform()),
            native: None,
            has_host_atomics: self.has_host_atomics,
        }
    }

    fn load(&'static self, code: Option<&Output>) -> Result<Box<dyn RawModule>> {
        let code = code.expect("a GPU has a platform");
        Ok(Box::new(
            self.making_room(|| Module::of_output(self, code))?,
        ))
    }

    unsafe fn load_image(&'static self, image: &[u8]) -> Result<Option<Box<dyn RawModule>>> {
        // SAFETY: the contract is the same.
        let module = self.making_room(|| unsafe { Module::of_image(self, image) })?;
        Ok(module.map(|module| Box::new(module) as _))
    }

    fn allocate_managed(&self, bytes: usize) -> Result<Option<u64>> {
        let attribute = Attribute::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
        let everywhere = CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
        let (mut concurrent, mut address) = (0, 0);
        self.bind()?;
        // SAFETY: the context is current, and the pointers are valid.
        unsafe {
            call!(cuDeviceGetAttribute(
                &mut concurrent,
                attribute,
                self.device
            ))?;
            if concurrent == 0 {
                return Ok(None);
            }
            self.making_room(|| call!(cuMemAllocManaged(&mut address, bytes, everywhere)))?;
        }
        Ok(Some(address))
    }

    fn new_image(&'static self, format: Format) -> Result<Arc<dyn RawImage>> {
        Ok(Arc::new(super::image::CudaImage::new(self, format)?))
    }

    fn tensor_map(&self, layout: &TensorLayout) -> Result<Descriptor> {
        const PROMOTES_256_BYTES: u32 = 3;
        let (mut map, [columns, rows]) = (Descriptor::default(), layout.tile);
        // The types of 1, 2 and 4 bytes are numbered from 0, and the swizzles of 32, 64 and 128 from 1.
        let element = layout.element_bytes.ilog2();
        let swizzle = (columns << element).ilog2() - 4;
        self.bind()?;
        // SAFETY: the context is current, and each list has an entry for each axis that needs one.
        unsafe {
            call!(cuTensorMapEncodeTiled(
                &mut map,
                element,
                layout.shape.len() as u32,
                layout.address,
                layout.shape.as_ptr(),
                layout.strides.as_ptr(),
                [columns, rows, 1, 1, 1].as_ptr(),
                [1; 5].as_ptr(),
                0,
                swizzle,
                PROMOTES_256_BYTES,
                0
            ))?;
        }
        Ok(map)
    }

    fn new_stream(&'static self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(CudaStream::new(self)?))
    }

    #[inline]
    fn swap_context(&self, context: Option<usize>) -> Result<usize> {
        let mut earlier = ptr::null_mut();
        let context = context.map_or(self.context, ptr::with_exposed_provenance_mut);
        // SAFETY: the pointer is valid, and the context is this GPU's or one that the thread has had.
        unsafe {
            call!(cuCtxGetCurrent(&mut earlier))?;
            if earlier != context {
                std::hint::cold_path();
                call!(cuCtxSetCurrent(context))?;
            }
        }
        Ok(earlier.expose_provenance())
    }

    fn has_new_failures(&self) -> bool {
        self.slabs.take_alarm()
    }

    fn has_replays(&self) -> bool {
        !self.joined.is_empty()
    }

    fn take_replayed_failures(&self) -> Vec<Failure> {
        self.joined.take_failures()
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
