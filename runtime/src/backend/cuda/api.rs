//! The driver's entry points, with cudarc's types.
//!
//! cudarc's own functions open `libcuda.so` first, which may be a toolkit's stub. They also look
//! each symbol up at its first call, which allocates, and panics if it is missing.
#![allow(non_snake_case, reason = "these are NVIDIA's names")]

use crate::backend::Descriptor;
use cudarc::driver::sys::*;
use libloading::Library;
use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ulonglong, c_ushort, c_void};

// cudarc names the fields of these two differently for each version of CUDA.

/// A `CUmemPoolProps`, whose later fields are zero by default.
#[repr(C)]
pub(super) struct PoolProperties {
    pub kind: CUmemAllocationType,
    pub handle_types: c_uint,
    pub location: CUmemLocationType,
    pub device: CUdevice,
    pub rest: [u64; 9],
}

/// A `CUmemAccessDesc`.
#[repr(C)]
pub(super) struct PoolAccess {
    pub location: CUmemLocationType,
    pub device: CUdevice,
    pub access: CUmemAccess_flags,
}

const _: () = assert!(
    size_of::<PoolProperties>() == size_of::<CUmemPoolProps>()
        && size_of::<PoolAccess>() == size_of::<CUmemAccessDesc>()
);

macro_rules! entry_points {
    ($($name:ident($($parameter:ty),*);)*) => {
        pub(super) struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> CUresult,)*
        }

        impl Api {
            /// Fails with the name of the first that is missing.
            ///
            /// # Safety
            ///
            /// The library is a CUDA driver.
            pub unsafe fn of(library: &'static Library) -> Result<Api, &'static str> {
                // One type for all, so that the search is compiled once.
                let address = |name: &'static str| {
                    // SAFETY: any symbol has an address.
                    let found = unsafe { library.get::<unsafe extern "C" fn()>(name) };
                    found.map(|symbol| *symbol).map_err(|_| name)
                };
                // SAFETY: the signatures are those of `cuda.h`, and the library is never closed.
                Ok(unsafe {
                    Api {
                        $($name: std::mem::transmute::<
                            unsafe extern "C" fn(),
                            unsafe extern "C" fn($($parameter),*) -> CUresult,
                        >(address(stringify!($name))?),)*
                    }
                })
            }
        }
    };
}

// A CUDA 12.0 driver has all of these.
entry_points! {
    cuInit(c_uint);
    cuArray3DCreate_v2(*mut CUarray, *const CUDA_ARRAY3D_DESCRIPTOR);
    cuArrayDestroy(CUarray);
    cuCtxGetCurrent(*mut CUcontext);
    cuCtxGetLimit(*mut usize, CUlimit);
    cuCtxSetLimit(CUlimit, usize);
    cuCtxSetCurrent(CUcontext);
    cuCtxSynchronize();
    cuDeviceCanAccessPeer(*mut c_int, CUdevice, CUdevice);
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetAttribute(*mut c_int, CUdevice_attribute, CUdevice);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuDeviceTotalMem_v2(*mut usize, CUdevice);
    cuDriverGetVersion(*mut c_int);
    cuEventCreate(*mut CUevent, c_uint);
    cuEventDestroy_v2(CUevent);
    cuEventElapsedTime(*mut f32, CUevent, CUevent);
    cuEventQuery(CUevent);
    cuEventRecord(CUevent, CUstream);
    cuEventRecordWithFlags(CUevent, CUstream, c_uint);
    cuEventSynchronize(CUevent);
    cuFuncGetAttribute(*mut c_int, CUfunction_attribute, CUfunction);
    cuFuncSetAttribute(CUfunction, CUfunction_attribute, c_int);
    cuGetErrorName(CUresult, *mut *const c_char);
    cuGetErrorString(CUresult, *mut *const c_char);
    cuGraphDestroy(CUgraph);
    cuGraphExecDestroy(CUgraphExec);
    cuGraphInstantiateWithFlags(*mut CUgraphExec, CUgraph, c_ulonglong);
    cuGraphLaunch(CUgraphExec, CUstream);
    cuLaunchCooperativeKernel(
        CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream,
        *mut *mut c_void
    );
    cuLaunchKernel(
        CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream,
        *mut *mut c_void, *mut *mut c_void
    );
    cuMemAllocFromPoolAsync(*mut CUdeviceptr, usize, CUmemoryPool, CUstream);
    cuMemAllocManaged(*mut CUdeviceptr, usize, c_uint);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemFreeAsync(CUdeviceptr, CUstream);
    cuMemFreeHost(*mut c_void);
    cuMemFree_v2(CUdeviceptr);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemHostGetDevicePointer_v2(*mut CUdeviceptr, *mut c_void, c_uint);
    cuMemPoolCreate(*mut CUmemoryPool, *const PoolProperties);
    cuMemPoolDestroy(CUmemoryPool);
    cuMemPoolGetAttribute(CUmemoryPool, CUmemPool_attribute, *mut u64);
    cuMemPoolSetAccess(CUmemoryPool, *const PoolAccess, usize);
    cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, *mut u64);
    cuMemPoolTrimTo(CUmemoryPool, usize);
    cuMemcpy3DAsync_v2(*const CUDA_MEMCPY3D, CUstream);
    cuMemcpyAsync(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemcpyPeerAsync(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, usize, CUstream);
    cuMemsetD16Async(CUdeviceptr, c_ushort, usize, CUstream);
    cuMemsetD2D32Async(CUdeviceptr, usize, c_uint, usize, usize, CUstream);
    cuMemsetD2D8Async(CUdeviceptr, usize, c_uchar, usize, usize, CUstream);
    cuMemsetD32Async(CUdeviceptr, c_uint, usize, CUstream);
    cuMemsetD8Async(CUdeviceptr, c_uchar, usize, CUstream);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuModuleGetGlobal_v2(*mut CUdeviceptr, *mut usize, CUmodule, *const c_char);
    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuModuleLoadDataEx(*mut CUmodule, *const c_void, c_uint, *mut CUjit_option, *mut *mut c_void);
    cuModuleUnload(CUmodule);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, CUfunction, c_int, usize);
    cuOccupancyMaxPotentialBlockSize(
        *mut c_int, *mut c_int, CUfunction, CUoccupancyB2DSize, usize, c_int
    );
    cuStreamBeginCapture_v2(CUstream, CUstreamCaptureMode);
    cuStreamCreate(*mut CUstream, c_uint);
    cuStreamDestroy_v2(CUstream);
    cuStreamEndCapture(CUstream, *mut CUgraph);
    cuStreamGetCaptureInfo_v2(
        CUstream, *mut CUstreamCaptureStatus, *mut u64, *mut c_void, *mut c_void, *mut c_void
    );
    cuStreamIsCapturing(CUstream, *mut CUstreamCaptureStatus);
    cuStreamQuery(CUstream);
    cuStreamSynchronize(CUstream);
    cuStreamWaitEvent(CUstream, CUevent, c_uint);
    cuSurfObjectCreate(*mut CUsurfObject, *const CUDA_RESOURCE_DESC);
    cuSurfObjectDestroy(CUsurfObject);
    cuTensorMapEncodeTiled(
        *mut Descriptor, c_uint, c_uint, CUdeviceptr, *const u64, *const u64, *const u32, *const u32,
        c_uint, c_uint, c_uint, c_uint
    );
    cuTexObjectCreate(
        *mut CUtexObject, *const CUDA_RESOURCE_DESC, *const CUDA_TEXTURE_DESC,
        *const CUDA_RESOURCE_VIEW_DESC
    );
    cuTexObjectDestroy(CUtexObject);
    cuThreadExchangeStreamCaptureMode(*mut CUstreamCaptureMode);
}
