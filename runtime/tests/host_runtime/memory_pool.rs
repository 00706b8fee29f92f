//! A GPU's memory is kept for new buffers, and given up when anything runs short.

use crate::kernels::fill;
use crate::support::*;
use chevrons::Image;
use chevrons::prelude::*;
use cudarc::driver::{DevicePtr, sys};

#[kernel]
unsafe fn peek(from: u64, to: SliceMut<u32>) {
    // SAFETY: the caller passes the address of a `u32`.
    to[0] = unsafe { *(from as usize as *const u32) };
}

#[test]
#[ignore = "needs a CUDA driver"]
fn buffers_stay_out_of_the_default_pool_needs_driver() {
    in_child(|_| {
        const BYTES: usize = 64 << 20;
        let device = Device::cuda(0)?;
        device.make_current();
        let context = device.to_cudarc()?;
        let buffer = Buffer::<u8>::zeroed(BYTES)?;
        let (mut pool, mut used) = (std::ptr::null_mut(), u64::MAX);
        let attribute = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT;
        // SAFETY: the pointers are valid, and the attribute has 64 bits.
        unsafe {
            sys::cuDeviceGetDefaultMemPool(&mut pool, context.cu_device())
                .result()
                .unwrap();
            sys::cuMemPoolGetAttribute(pool, attribute, (&raw mut used).cast())
                .result()
                .unwrap();
        }
        assert_eq!(used, 0);
        drop(buffer);
        device.synchronize()?;
        device.release_memory()?;
        assert_eq!(Buffer::<u8>::zeroed(BYTES)?.read(BYTES - 1)?, 0);
        Ok(())
    });
    Child::new("").run();
}

#[test]
#[ignore = "needs the stand-in driver"]
fn whatever_runs_out_of_memory_trims_the_pool_and_tries_again_needs_simulator() {
    in_child(|_| {
        let mut y = Buffer::zeroed(1)?;
        Image::<f32, 1>::zeroed([4])?;
        launch!(fill<<<1, 1>>>(7, &mut y))?;
        assert_eq!(y.to_vec()?, [7]);
        Ok(())
    });
    let clean = Child::new("").trace();
    assert_eq!(
        ["cuMemPoolSetAttribute", "cuMemPoolTrimTo"].map(|call| clean.successes(call)),
        [1, 0]
    );
    for call in [
        "cuMemAllocFromPoolAsync",
        "cuArray3DCreate",
        "cuModuleLoadData",
        "cuLaunchKernel",
    ] {
        let trace = Child::new("")
            .env("PTXSIM_FAIL", format!("{call}:1:2"))
            .trace();
        assert_eq!(trace.successes("cuMemPoolTrimTo"), 1, "{call}");
    }
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_peer_can_reach_a_buffer_whichever_gpu_was_opened_first_needs_simulator() {
    in_child(|_| {
        for (home, peer) in [(0, 1), (1, 0)] {
            Device::cuda(home)?.make_current();
            let x = Buffer::from_slice(&[7u32])?;
            Device::cuda(peer)?.make_current();
            let (stream, mut y) = (Stream::new()?, Buffer::zeroed(1)?);
            let theirs = stream.to_cudarc()?;
            let (address, _guard) = x.device_ptr(&theirs);
            // SAFETY: that is the address of a `u32`, which the guard keeps in order.
            unsafe { launch!(peek<<<1, 1, 0, &stream>>>(address, &mut y))? };
            assert_eq!(y.to_vec()?, [7]);
            y.fill(0)?;
            y.copy_from(&x)?;
            assert_eq!(y.to_vec()?, [7]);
        }
        Ok(())
    });
    let trace = Child::new("").env("PTXSIM_DEVICES", "2").trace();
    let calls = ["cuMemPoolSetAccess", "cuMemcpyPeerAsync"];
    assert_eq!(calls.map(|call| trace.successes(call)), [2, 0]);
}

#[test]
#[ignore = "needs the stand-in driver"]
fn streams_take_their_memory_from_slabs_needs_simulator() {
    in_child(|_| {
        (0..90)
            .map(|_| Stream::new())
            .collect::<chevrons::Result<Vec<_>>>()
            .map(drop)
    });
    let trace = Child::new("").trace();
    let streams = trace.successes("cuStreamCreate") - trace.successes("cuStreamDestroy");
    assert_eq!(streams, 90);
    assert_eq!(
        ["cuMemHostAlloc", "cuMemAlloc"].map(|call| trace.successes(call)),
        [3, 3]
    );
}
