//! Memory and streams that cross to and from cudarc. Work is left queued on one side when the other
//! takes over, and the stand-in driver runs it as late as it may.

use crate::kernels::{fill, mix, poke, poked};
use crate::support::*;
use crate::{mixed, new_stream};
use chevrons::ErrorKind::{InvalidArgument, Panic};
use chevrons::prelude::*;
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr};
use std::sync::Arc;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Each kind of cudarc stream, with and without its event tracking, beside each kind of ours.
fn with_every_pair(test: impl Fn(&Arc<CudaStream>, &Stream) -> Outcome) -> Outcome {
    Device::cuda(0)?.make_current();
    let [single, tracking, untracked] = [0; 3].map(|at| CudaContext::new(at).unwrap());
    // SAFETY: each slice of this context stays on its own stream.
    unsafe { untracked.disable_event_tracking() };
    let kinds = [
        ("legacy", single.default_stream()),
        ("per-thread", single.per_thread_stream()),
        ("tracking", new_stream(&tracking)?),
        ("untracked", new_stream(&untracked)?),
        ("ours", Stream::new()?.to_cudarc()?),
    ];
    for (kind, theirs) in kinds {
        println!("with the {kind} stream");
        test(&theirs, &Stream::new()?)?;
        test(&theirs, &Stream::from_cudarc(&theirs)?)?;
        test(&theirs, &Stream::legacy()?)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn slices_and_views_are_launch_arguments_needs_driver() -> Outcome {
    with_every_pair(|theirs, ours| {
        let mut x = theirs.clone_htod(&[1, 2, 3])?;
        let mut y = theirs.clone_htod(&[4, 5, 6])?;
        launch!(mix<<<1, 1, 0, ours>>>(&x, &mut y))?;
        launch!(mix<<<1, 1>>>(x.slice(1..), y.slice_mut(1..)))?;
        let (left, mut right) = x.split_at_mut(2);
        launch!(mix<<<1, 1, 0, ours>>>(&left, &mut right))?;
        ours.copy(x.slice(2..), y.slice_mut(2..))?;
        launch!(fill<<<1, 1>>>(0, &mut theirs.null::<u32>()?))?;
        theirs.memset_zeros(&mut x)?;
        drop(x);
        assert_eq!(
            theirs.clone_dtoh(&y)?,
            [mixed(1, 4), mixed(2, 5), mixed(1, 3)]
        );
        Ok(())
    })
}

#[test]
#[ignore = "needs a CUDA driver"]
fn buffers_are_device_pointers_needs_driver() -> Outcome {
    with_every_pair(|theirs, ours| {
        let (mut x, mut y) = (Buffer::zeroed(2)?, Buffer::zeroed(3)?);
        launch!(fill<<<1, 2, 0, ours>>>(5, &mut x))?;
        theirs.memcpy_dtod(&x, &mut y.slice_mut(1..))?;
        ours.fill(&mut x, 6)?;
        theirs.memcpy_dtod(&x.slice(..1), &mut y)?;
        drop(x);
        assert_eq!(y.to_vec()?, [6, 5, 5]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_panic_follows_values_through_cudarc_needs_driver() -> Outcome {
    with_every_pair(|theirs, ours| {
        let (mut x, mut y) = (Buffer::zeroed(1)?, Buffer::zeroed(1)?);
        launch!(poke<<<1, 1, 0, &Stream::new()?>>>(7, &mut x))?;
        let between = theirs.clone_dtod(&x)?;
        launch!(mix<<<1, 1, 0, ours>>>(&between, &mut y))?;
        assert_error(y.to_vec(), Panic, &[&poked(7)]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a CUDA driver"]
fn other_cudarc_streams_follow_a_launch_and_may_be_destroyed_needs_driver() -> Outcome {
    let context = CudaContext::new(0)?;
    Device::from_cudarc(&context)?.make_current();
    let (home, mut y) = (new_stream(&context)?, Buffer::zeroed(1)?);
    let mut x: CudaSlice<u32> = home.alloc_zeros(1)?;
    for value in 1..5 {
        launch!(fill<<<1, 1>>>(value, &mut x))?;
        new_stream(&context)?.memcpy_dtod(&x, &mut y)?;
    }
    launch!(fill<<<1, 1>>>(0, &mut x))?;
    assert_eq!(new_stream(&context)?.clone_dtoh(&x)?, [0]);
    assert_eq!(y.to_vec()?, [4]);
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn the_per_thread_stream_is_each_threads_own_and_buffers_cross_between_them_needs_driver() -> Outcome
{
    let context = CudaContext::new(0)?;
    let (device, theirs) = (Device::from_cudarc(&context)?, context.per_thread_stream());
    device.make_current();
    let ours = Stream::from_cudarc(&theirs)?;
    assert_eq!(ours.to_cudarc()?.cu_stream(), theirs.cu_stream());
    let (x, mut y, mut expected) = (Buffer::from_slice(&[1])?, Buffer::zeroed(1)?, 0);
    let graph = Graph::capture(|| launch!(mix<<<1, 1>>>(&x, &mut y)))?;
    for _ in 0..3 {
        // Each thread has ended, with its work still queued, before the next starts.
        on_another_thread(device, || launch!(mix<<<1, 1, 0, &ours>>>(&x, &mut y)))?;
        on_another_thread(device, || graph.launch_in(&ours))?;
        launch!(mix<<<1, 1, 0, &ours>>>(&x, &mut y))?;
        expected = mixed(1, mixed(1, mixed(1, expected)));
    }
    assert_eq!(y.to_vec()?, [expected]);

    let mut z = Buffer::zeroed(1)?;
    launch!(poke<<<1, 1, 0, &ours>>>(7, &mut z))?;
    on_another_thread(device, || ours.synchronize())?;
    assert_error(ours.synchronize(), Panic, &[&poked(7)]);
    ours.fill(&mut z, 1)?;
    on_another_thread(device, || drop(z));
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn what_cannot_cross_is_refused_needs_driver() -> Outcome {
    let context = CudaContext::new(0)?;
    Device::cpu().make_current();
    let (mut x, theirs) = (Buffer::zeroed(1)?, context.default_stream());
    let on_gpu = launch!(mix<<<1, 1>>>(&x, &mut theirs.alloc_zeros(1)?));
    assert_error(on_gpu, InvalidArgument, &["`x`", "`y`", "cuda:0", "cpu"]);
    x.copy_from(&theirs.clone_htod(&[8u32])?)?;
    assert_eq!(x.to_vec()?, [8]);

    let refusal = |buffer: chevrons::BufferSlice<'_, u32>| {
        let call = std::panic::AssertUnwindSafe(|| buffer.device_ptr(&theirs).0);
        *std::panic::catch_unwind(call)
            .unwrap_err()
            .downcast::<String>()
            .unwrap()
    };
    assert_has(&refusal(x.slice(..)), &["only with GPUs"]);
    assert_has(
        &refusal(x.to_device(Device::cuda(0)?)?.slice(..2)),
        &["out of bounds"],
    );
    Ok(())
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_context_that_is_not_primary_is_refused_needs_simulator() -> Outcome {
    use cudarc::driver::sys;
    let (primary, mut raw) = (CudaContext::new(0)?, std::ptr::null_mut());
    Device::from_cudarc(&primary)?.make_current();
    type Create = unsafe extern "C" fn(*mut sys::CUcontext, u32, i32) -> sys::CUresult;
    // SAFETY: that is the entry point's type, and cudarc takes over the new context.
    let other = unsafe {
        sys::culib().get::<Create>("cuCtxCreate_v2")?(&mut raw, 0, 0).result()?;
        CudaContext::from_raw_context(0, 0, raw)?
    };
    assert_error(
        Device::from_cudarc(&other),
        InvalidArgument,
        &["not the primary"],
    );
    let theirs = other.default_stream();
    let launched = launch!(fill<<<1, 1>>>(1, &mut theirs.alloc_zeros(1)?));
    assert_error(launched, InvalidArgument, &["`out`", "primary context"]);

    let mut x = Buffer::zeroed(1)?;
    x.fill(3)?;
    assert_eq!(theirs.clone_dtoh(&x)?, [3]);
    Ok(())
}

#[test]
fn the_cpu_has_a_legacy_stream_but_nothing_for_cudarc() -> Outcome {
    Device::cpu().make_current();
    launch!(poke<<<1, 1, 0, &Stream::legacy()?>>>(1, &mut Buffer::zeroed(1)?))?;
    assert_error(Stream::legacy()?.synchronize(), Panic, &[&poked(1)]);
    assert_error(Stream::legacy()?.to_cudarc(), InvalidArgument, &["on cpu"]);
    assert_error(Device::cpu().to_cudarc(), InvalidArgument, &["on cpu"]);
    Ok(())
}

#[test]
#[ignore = "needs the stand-in driver"]
fn work_in_one_shared_stream_takes_no_events_and_no_copies_needs_simulator() {
    let body = |rounds: usize| -> Outcome {
        let (theirs, ours) = (CudaContext::new(0)?.default_stream(), Stream::legacy()?);
        let (x, mut y) = (theirs.alloc_zeros(1)?, Buffer::zeroed(1)?);
        for _ in 0..rounds {
            theirs.memset_zeros(&mut y)?;
            launch!(mix<<<1, 1, 0, &ours>>>(&x, &mut y))?;
        }
        Ok(())
    };
    in_child(|rounds| body(rounds.parse().unwrap()).map_err(|error| panic!("{error}")));
    let [one, ten] = ["1", "10"].map(|rounds| Child::new(rounds).trace().without_desks());
    for call in ["cuEventRecord", "cuStreamWaitEvent"] {
        assert_eq!(one.successes(call), ten.successes(call), "{}", ten.0);
    }
    let in_legacy = |line: &&str| line.starts_with("cuLaunchKernel") && line.contains("legacy");
    assert_eq!(ten.0.lines().filter(in_legacy).count(), 10);
    assert!(!ten.0.contains("Memcpy"), "{}", ten.0);
}

#[test]
#[ignore = "needs a GPU and cuBLAS"]
fn cublas_multiplies_buffers_between_launches_needs_cublas() -> Outcome {
    use cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_N;
    use cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
    const N: usize = 512;
    with_every_pair(|theirs, ours| {
        let blas = CudaBlas::new(theirs.clone())?;
        let [mut a, mut b, mut c] = [N * N; 3].map(|len| Buffer::zeroed(len).unwrap());
        let n = N as i32;
        let config = GemmConfig {
            transa: CUBLAS_OP_N,
            transb: CUBLAS_OP_N,
            m: n,
            n,
            k: n,
            alpha: 1.0f32,
            lda: n,
            ldb: n,
            beta: 1.0,
            ldc: n,
        };
        for value in 1..=8u8 {
            ours.fill(&mut a, f32::from(value))?;
            b.fill(2.0)?;
            // SAFETY: each matrix is `N` by `N`.
            unsafe { blas.gemm(config, &a, &b, &mut c)? };
        }
        drop((a, b));
        assert!(c.to_vec()? == vec![(36 * 2 * N) as f32; N * N]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a GPU and NCCL"]
fn nccl_sums_the_buffers_of_every_gpu_between_launches_needs_nccl() -> Outcome {
    use cudarc::nccl::{Comm, ReduceOp, group_end, group_start};
    let (mut streams, mut parts, mut sums) = (Vec::new(), Vec::new(), Vec::new());
    for (gpu, value) in Device::all().into_iter().filter(Device::is_cuda).zip(1..) {
        gpu.make_current();
        let mut part = Buffer::zeroed(1 << 20)?;
        launch!(fill<<<4096, 256>>>(value, &mut part))?;
        streams.push(Stream::new()?.to_cudarc()?);
        parts.push(part);
        sums.push(Buffer::<u32>::zeroed(1 << 20)?);
    }
    let ranks = Comm::from_devices(streams).unwrap();
    group_start().unwrap();
    for ((rank, part), sum) in ranks.iter().zip(&parts).zip(&mut sums) {
        rank.all_reduce(part, sum, &ReduceOp::Sum).unwrap();
    }
    group_end().unwrap();
    let total = (1..=ranks.len() as u32).sum();
    for (part, sum) in parts.iter_mut().zip(&sums) {
        let own = part.slice(..1).to_vec()?[0];
        launch!(mix<<<4096, 256>>>(sum, &mut *part))?;
        assert!(part.to_vec()?.iter().all(|&it| it == mixed(total, own)));
    }
    Ok(())
}
