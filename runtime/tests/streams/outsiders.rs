//! Graphs beside what they cannot hold: cudarc's pointers and captures, and fills of host memory.

use crate::kernels::{fill, mix, poke, poked};
use crate::support::{Child, assert_error, in_child, on_another_thread};
use crate::{mixed, new_stream};
use chevrons::ErrorKind::InvalidArgument;
use chevrons::prelude::*;
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, DevicePtr, DevicePtrMut, result};
use std::panic::{AssertUnwindSafe, catch_unwind};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
#[ignore = "needs a CUDA driver"]
fn later_uses_follow_a_pointer_that_was_out_during_a_replay_needs_driver() -> Outcome {
    Device::cuda(0)?.make_current();
    for theirs in [
        new_stream(&CudaContext::new(0)?)?,
        Stream::new()?.to_cudarc()?,
    ] {
        let mut y = Buffer::<u32>::zeroed(2)?;
        let graph = Graph::capture(|| y.slice_mut(..1).fill(7))?;
        let (address, guard) = y.device_ptr_mut(&theirs);
        graph.launch()?;
        // SAFETY: the second element is in bounds, and the replay leaves it alone.
        unsafe { result::memset_d8_async(address + 4, 1, 4, theirs.cu_stream())? };
        drop(guard);
        assert_eq!(y.to_vec()?, [7, 0x0101_0101]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_replay_takes_its_place_among_the_work_on_a_pointer_that_is_out_needs_driver() -> Outcome {
    let (device, context) = (Device::cuda(0)?, CudaContext::new(0)?);
    device.make_current();
    let streams = [
        new_stream(&context)?,
        context.per_thread_stream(),
        Stream::new()?.to_cudarc()?,
    ];
    for (theirs, elsewhere) in streams.into_iter().zip([true, false, false]) {
        let (x, mut y, mut z) = (
            Buffer::from_slice(&[1])?,
            Buffer::zeroed(1)?,
            Buffer::<u32>::zeroed(1)?,
        );
        let graph = Graph::capture(|| launch!(mix<<<1, 1>>>(&x, &mut y)))?;
        let ((address, guard), (copy, other)) =
            (y.device_ptr_mut(&theirs), z.device_ptr_mut(&theirs));
        // SAFETY: both have one element, and the guards are held.
        unsafe {
            result::memset_d8_async(address, 2, 1, theirs.cu_stream())?;
            match elsewhere {
                true => on_another_thread(device, || graph.launch())?,
                false => graph.launch()?,
            }
            result::memcpy_dtod_async(copy, address, 4, theirs.cu_stream())?;
            result::memset_d8_async(address, 3, 1, theirs.cu_stream())?;
        }
        drop((guard, other));
        drop(theirs);
        graph.launch()?;
        assert_eq!([y.to_vec()?, z.to_vec()?], [[mixed(1, 3)], [mixed(1, 2)]]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn cudarc_never_sees_half_of_another_threads_replay_needs_driver() -> Outcome {
    Device::cuda(0)?.make_current();
    let mut y = Buffer::<u32>::zeroed(1 << 12)?;
    let graph = Graph::capture(|| y.fill(1).and(y.fill(0)))?;
    let theirs = new_stream(&CudaContext::new(0)?)?;
    std::thread::scope(|scope| {
        let replays = scope.spawn(|| (0..300).try_for_each(|_| graph.launch()));
        for _ in 0..300 {
            let seen = theirs.clone_dtoh(&y)?;
            theirs.synchronize()?;
            assert!(seen.iter().all(|&value| value == 0));
        }
        Ok(replays.join().unwrap()?)
    })
}

#[test]
#[ignore = "needs a CUDA driver"]
fn work_is_refused_while_cudarc_captures_needs_driver() {
    // A capture makes other threads' waits for the whole device fail, so it has its own process.
    in_child(|_| {
        work_during_a_capture().unwrap();
        Ok(())
    });
    Child::new("").run();
}

fn work_during_a_capture() -> Outcome {
    Device::cuda(0)?.make_current();
    let (adopted, exported) = (new_stream(&CudaContext::new(0)?)?, Stream::new()?);
    let pairs = [
        (adopted.clone(), Stream::from_cudarc(&adopted)?),
        (exported.to_cudarc()?, exported),
    ];
    for (theirs, ours) in pairs {
        let (x, mut y) = (Buffer::<u32>::zeroed(1)?, Buffer::<u32>::zeroed(1)?);
        let graph = Graph::capture(|| y.fill(2))?;
        launch!(fill<<<1, 1, 0, &ours>>>(1, &mut y))?;
        ours.synchronize()?;
        theirs.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
        for refused in [
            launch!(fill<<<1, 1, 0, &ours>>>(3, &mut y)),
            ours.fill(&mut y, 3),
            ours.copy(&x, &mut y),
            ours.record().map(drop),
            graph.launch_in(&ours),
        ] {
            assert_error(refused, InvalidArgument, &["is capturing the stream"]);
        }
        assert!(catch_unwind(AssertUnwindSafe(|| drop(x.device_ptr(&theirs)))).is_err());
        theirs.end_capture(
            CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH,
        )?;
        assert_eq!(y.to_vec()?, [1]);
        launch!(fill<<<1, 1, 0, &ours>>>(4, &mut y))?;
        assert_eq!(y.to_vec()?, [4]);
    }
    Ok(())
}

#[test]
fn a_capture_refuses_to_fill_pinned_memory() -> Outcome {
    for device in Device::all() {
        device.make_current();
        let mut pinned = PinnedBuffer::from_slice(&[1u32])?;
        for refused in [
            Graph::capture(|| PinnedBuffer::<u32>::zeroed(1).map(drop)),
            Graph::capture(|| pinned.slice_mut(..).fill(2)),
        ] {
            assert_error(refused, InvalidArgument, &["`PinnedBuffer`", "host memory"]);
        }
        assert_eq!(pinned.read()?[0], 1);
    }
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_replay_beside_a_pointer_spoils_no_other_threads_capture_needs_driver() -> Outcome {
    let device = Device::cuda(0)?;
    device.make_current();
    let (theirs, mut y) = (
        new_stream(&CudaContext::new(0)?)?,
        Buffer::<u32>::zeroed(1)?,
    );
    let graph = Graph::capture(|| y.fill(1))?;
    std::thread::scope(|scope| {
        let captures = scope.spawn(|| {
            device.make_current();
            let mut z = Buffer::<u32>::zeroed(1)?;
            for _ in 0..5 {
                Graph::capture(|| (0..2000).try_for_each(|value| z.fill(value)))?.launch()?;
            }
            z.to_vec()
        });
        while !captures.is_finished() {
            let _pointer = y.device_ptr_mut(&theirs);
            graph.launch()?;
        }
        assert_eq!(captures.join().unwrap()?, [1999]);
        Ok(())
    })
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_new_thread_inherits_no_panic_through_a_cudarc_stream_needs_driver() {
    // In a process of its own, the second thread is sure to be given the first one's queue.
    in_child(|_| {
        let device = Device::cuda(0)?;
        device.make_current();
        let theirs = new_stream(&device.to_cudarc()?).unwrap();
        let (mut bad, mut good) = (Buffer::zeroed(1)?, Buffer::zeroed(1)?);
        launch!(poke<<<1, 1>>>(7, &mut bad))?;
        on_another_thread(device, || theirs.clone_dtoh(&bad).and(theirs.synchronize())).unwrap();
        on_another_thread(device, || theirs.memcpy_htod(&[5u32], &mut good)).unwrap();
        assert_eq!(good.to_vec()?, [5]);
        assert_error(bad.to_vec(), chevrons::ErrorKind::Panic, &[&poked(7)]);
        Ok(())
    });
    Child::new("").run();
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_stuck_stream_holds_up_no_pointer_that_another_had_needs_simulator() {
    #[kernel]
    fn stuck(flag: SliceMut<u32>) {
        while flag.atomic(0).load(Relaxed) == 0 {}
    }

    in_child(|_| {
        Device::cuda(0)?.make_current();
        let (slow, other, side) = (Stream::new()?, Stream::new()?, Stream::new()?);
        let (mut x, mut y) = (Buffer::<u32>::zeroed(1)?, Buffer::<u32>::zeroed(1)?);
        let _graph = Graph::capture(|| x.fill(1).and(y.fill(1)))?;
        let mut flag = Buffer::zeroed(1)?;
        launch!(stuck<<<1, 1, 0, &slow>>>(&mut flag))?;
        let theirs = slow.to_cudarc()?;
        drop(x.device_ptr_mut(&theirs));
        side.fill(&mut x, 2)?;
        other.to_cudarc()?.memcpy_htod(&[5u32], &mut y).unwrap();
        assert_eq!(y.to_vec()?, [5]);
        std::process::exit(0)
    });
    Child::new("").env("PTXSIM_TIMEOUT", "60").run();
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_read_leaves_alone_a_stream_whose_printing_it_has_seen_needs_driver() {
    #[kernel]
    fn say(value: u32, y: SliceMut<u32>) {
        println!("said {value}");
        y[0] = value;
    }

    in_child(|_| {
        Device::cuda(0)?.make_current();
        let (stream, mut x, mut y) = (Stream::new()?, Buffer::zeroed(1)?, Buffer::zeroed(1)?);
        launch!(say<<<1, 1, 0, &stream>>>(1, &mut x))?;
        stream.synchronize()?;
        launch!(say<<<1, 1, 0, &stream>>>(2, &mut y))?;
        while !stream.is_idle()? {}
        assert_eq!(x.to_vec()?, [1]);
        println!("read");
        Ok(())
    });
    let stdout = Child::new("").run().stdout;
    assert!(stdout.ends_with("said 1\nread\nsaid 2\n"), "{stdout}");
}
