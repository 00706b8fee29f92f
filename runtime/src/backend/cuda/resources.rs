//! A GPU's properties, occupancy, cooperative launches and pinned memory.

use super::Gpu;
use super::driver::call;
use crate::Properties;
use crate::Result;
use crate::backend::limits::check_resident;
use crate::backend::{Function, Launch, Resources, Shape};
use crate::compile::nvrtc::Version;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUfunction};
use std::ptr;

impl Gpu {
    /// The function's handle, with its context current and this much shared memory allowed.
    fn prepared(&self, function: &Function, shared_bytes: usize) -> Result<CUfunction> {
        self.bind()?;
        self.allow_shared(function, shared_bytes)?;
        Ok(ptr::with_exposed_provenance_mut(function.handle))
    }

    /// # Safety
    ///
    /// The context is current, the stream is live, and the parameters match the kernel.
    pub(super) unsafe fn launch_cooperatively(
        &self,
        stream: sys::CUstream,
        launch: &mut Launch<'_>,
    ) -> Result<()> {
        let (function, shape) = (launch.function, *launch.shape);
        let ([gx, gy, gz], [bx, by, bz]) = (shape.grid, shape.block);
        let handle = ptr::with_exposed_provenance_mut(function.handle);
        let (shared, parameters) = (shape.shared_bytes, launch.parameters.as_mut_ptr());
        // SAFETY: the driver copies the parameters before it returns.
        let launched = unsafe {
            call!(cuLaunchCooperativeKernel(
                handle, gx, gy, gz, bx, by, bz, shared, stream, parameters
            ))
        };
        // The driver checks the size of the grid too, but does not say what the limit is.
        if launched.is_err() {
            let shared_bytes = shared - function.dynamic_shared_bytes(0) as u32;
            let shape = Shape {
                shared_bytes,
                ..shape
            };
            check_resident(shape, self.resident_blocks(function, shape)?)?;
        }
        launched
    }
}

impl Resources for Gpu {
    fn properties(&self) -> Result<Properties> {
        let get = |attribute| {
            let mut value = 0;
            // SAFETY: the device and the pointer are valid.
            unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, self.device)) }
                .map(|()| value as usize)
        };
        let hertz = |attribute| get(attribute).map(|kilohertz| kilohertz as u64 * 1000);
        let mut memory_bytes = 0;
        // SAFETY: the device and the pointer are valid.
        unsafe { call!(cuDeviceTotalMem_v2(&mut memory_bytes, self.device))? };
        // Memory transfers on both edges of its clock.
        let transfers = 2 * hertz(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)?;
        let bus_bits = get(Attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)? as u64;
        let registers = get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)?;
        let Version(major, minor) = self.capability;
        Ok(Properties {
            multiprocessors: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            threads_per_multiprocessor: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
            )?,
            shared_bytes_per_block: self.shared_bytes,
            shared_bytes_per_multiprocessor: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            )?,
            has_host_atomics: self.has_host_atomics,
            compute_capability: Some((major, minor)),
            registers_per_multiprocessor: Some(registers),
            memory_bytes: Some(memory_bytes),
            memory_bytes_per_second: Some(transfers * bus_bits / 8),
            l2_cache_bytes: Some(get(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?),
            clock_hertz: Some(hertz(Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?),
        })
    }

    fn free_memory(&self) -> Result<Option<usize>> {
        self.bind()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the context is current, and the pointers are valid.
        unsafe { call!(cuMemGetInfo_v2(&mut free, &mut total))? };
        let spare = self.pool.map_or(Ok(0), |pool| pool.spare_bytes())?;
        Ok(Some(free + spare))
    }

    fn release_memory(&self) -> Result<()> {
        self.trim()
    }

    fn max_active_blocks(&self, function: &Function, threads: u32, shared: usize) -> Result<u32> {
        let shared = function.dynamic_shared_bytes(shared);
        let (handle, mut blocks) = (self.prepared(function, shared)?, 0);
        // SAFETY: the function is loaded, and the pointer is valid.
        unsafe {
            call!(cuOccupancyMaxActiveBlocksPerMultiprocessor(
                &mut blocks,
                handle,
                threads as i32,
                shared
            ))?
        };
        Ok(blocks as u32)
    }

    fn resident_blocks(&self, function: &Function, shape: Shape) -> Result<usize> {
        let (threads, shared) = (shape.block.iter().product(), shape.shared_bytes as usize);
        let each = self.max_active_blocks(function, threads, shared)? as usize;
        Ok(each * self.properties()?.multiprocessors)
    }

    fn best_block_size(&self, function: &Function, limit: u32, shared: usize) -> Result<u32> {
        let shared = function.dynamic_shared_bytes(shared);
        let (handle, mut grid, mut block) = (self.prepared(function, shared)?, 0, 0);
        // SAFETY: the function is loaded, and the pointers are valid.
        unsafe {
            call!(cuOccupancyMaxPotentialBlockSize(
                &mut grid,
                &mut block,
                handle,
                None,
                shared,
                limit as i32
            ))?
        };
        Ok(block as u32)
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<u64> {
        self.bind()?;
        let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        let mut memory = ptr::null_mut();
        // SAFETY: the context is current, and the new memory has this many bytes.
        unsafe {
            call!(cuMemHostAlloc(&mut memory, bytes, flags))?;
            memory.cast::<u8>().write_bytes(0, bytes);
        }
        Ok(memory.expose_provenance() as u64)
    }

    unsafe fn free_pinned(&self, address: u64, _bytes: usize) -> Result<()> {
        self.bind()?;
        let memory = ptr::with_exposed_provenance_mut(address as usize);
        // SAFETY: `cuMemHostAlloc` made it, and nothing uses it.
        unsafe { call!(cuMemFreeHost(memory)) }
    }
}
