//! Another library's streams, memory and captures, of which it gives us only the raw handles.

use crate::kernels::{fill, mix, poke, poked};
use crate::support::*;
use crate::{mixed, new_stream};
use chevrons::ErrorKind::{InvalidArgument, Panic};
use chevrons::dlpack::{Tensor, Versioned};
use chevrons::prelude::*;
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, CudaGraph, CudaSlice, CudaStream, DevicePtr};
use std::ptr;
use std::sync::Arc;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A framework that has one stream, and like PyTorch keeps that for good and takes no events.
struct Framework(Arc<CudaStream>);

impl Framework {
    fn new() -> Outcome<Framework> {
        let context = CudaContext::new(0)?;
        // SAFETY: each slice of this context stays on its own stream.
        unsafe { context.disable_event_tracking() };
        let stream = new_stream(&context)?;
        std::mem::forget(stream.clone());
        Ok(Framework(stream))
    }

    fn stream(&self) -> Outcome<Stream> {
        // SAFETY: the stream is never destroyed.
        Ok(unsafe { Stream::from_raw(Device::cuda(0)?, self.0.cu_stream().cast())? })
    }

    fn lend(&self, memory: &CudaSlice<u32>) -> Outcome<Buffer<u32>> {
        let start = ptr::without_provenance_mut(memory.device_ptr(&self.0).0 as usize);
        // SAFETY: each test drops the buffer before it uses the slice again.
        Ok(unsafe { Buffer::from_raw_parts(start, memory.len(), &self.stream()?)? })
    }

    fn read(&self, memory: &CudaSlice<u32>) -> Outcome<Vec<u32>> {
        let values = self.0.clone_dtoh(memory)?;
        Ok(self.0.synchronize().map(|()| values)?)
    }

    /// In the strictest mode, which is PyTorch's.
    fn capture(&self, work: impl FnOnce() -> Outcome) -> Outcome<CudaGraph> {
        self.0
            .begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
        work()?;
        let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
        Ok(self.0.end_capture(flags)?.expect("a graph"))
    }
}

/// A capture makes other threads' calls fail, and a panic is printed, so a test has a process of its own.
fn alone(test: impl FnOnce(Framework) -> Outcome) -> Child {
    in_child(|_| {
        Framework::new()
            .and_then(test)
            .map_err(|error| panic!("{error}"))
    });
    Child::new("")
}

#[kernel]
fn nothing() {}

#[test]
fn the_cpu_borrows_host_memory_and_reports_a_panic_at_once() -> Outcome {
    for device in [Device::cpu(), Device::checked_cpu()] {
        let mut values = [9, 3, 1, 2];
        // SAFETY: the array is left alone until the buffer has gone.
        let (stream, mut x) = unsafe {
            let stream = Stream::from_raw(device, ptr::null_mut())?;
            let x = Buffer::from_raw_parts(values[1..].as_mut_ptr(), 3, &stream)?;
            (stream, x)
        };
        x.sort()?;
        assert_error(
            launch!(poke<<<1, 1>>>(7, x.slice_mut(..1))),
            Panic,
            &[&poked(7)],
        );
        launch!(poke<<<1, 1>>>(0, x.slice_mut(2..)))?;
        stream.synchronize()?;
        drop(x);
        assert_eq!(values, [9, 1, 2, 99]);
    }
    Ok(())
}

#[test]
fn a_buffer_keeps_its_stream_from_being_reused() -> Outcome {
    let mut value = 0;
    // SAFETY: the value is left alone until the buffer has gone.
    let mut x = unsafe {
        Buffer::from_raw_parts(
            &raw mut value,
            1,
            &Stream::from_raw(Device::cpu(), ptr::null_mut())?,
        )?
    };
    Device::cpu().make_current();
    let _every_free_one = Result::<Vec<_>, _>::from_iter((0..200).map(|_| Stream::new()))?;
    assert_error(launch!(poke<<<1, 1>>>(7, &mut x)), Panic, &[&poked(7)]);
    Ok(())
}

#[test]
fn a_pointer_that_cannot_be_right_is_an_error() -> Outcome {
    let (mut words, device) = ([0u32; 2], Device::cpu());
    let start = words.as_mut_ptr();
    // SAFETY: none of these has any element but those that are refused.
    unsafe {
        assert_error(
            Stream::from_raw(device, start.cast()),
            InvalidArgument,
            &["pass null"],
        );
        let stream = Stream::from_raw(device, ptr::null_mut())?;
        for (pointer, len, why) in [
            (ptr::null_mut(), 1, "null"),
            (start.byte_add(1), 1, "aligned"),
            (start, usize::MAX / 4, "overflows"),
        ] {
            assert_error(
                Buffer::from_raw_parts(pointer, len, &stream),
                InvalidArgument,
                &["`u32`", why],
            );
        }
        assert_eq!(
            Buffer::<u32>::from_raw_parts(ptr::null_mut(), 0, &stream)?.to_vec()?,
            []
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs a CUDA driver"]
fn borrowed_memory_keeps_its_place_in_its_owners_stream_needs_driver() -> Outcome {
    let theirs = Framework::new()?;
    Device::cuda(0)?.make_current();
    let (mut x, y, mut expected) = (theirs.0.alloc_zeros(1)?, theirs.0.alloc_zeros(1)?, 0);
    for (value, stream) in [(4, theirs.stream()?), (5, Stream::new()?)] {
        theirs.0.memcpy_htod(&[value], &mut x)?;
        launch!(mix<<<1, 1, 0, &stream>>>(&theirs.lend(&x)?, &mut theirs.lend(&y)?))?;
        theirs.0.memset_zeros(&mut x)?;
        expected = mixed(value, expected);
        assert_eq!(theirs.read(&y)?, [expected]);
    }
    Ok(())
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_launch_goes_to_the_stream_of_its_memory_and_takes_no_event_needs_simulator() {
    let body = |rounds: usize| -> Outcome {
        let theirs = Framework::new()?;
        let (x, y) = (theirs.0.alloc_zeros(1)?, theirs.0.alloc_zeros(1)?);
        for _ in 0..rounds {
            launch!(mix<<<1, 1>>>(&theirs.lend(&x)?, &mut theirs.lend(&y)?))?;
        }
        Ok(())
    };
    in_child(|rounds| body(rounds.parse().unwrap()).map_err(|error| panic!("{error}")));
    let [one, ten] = ["1", "10"].map(|rounds| Child::new(rounds).trace().without_desks());
    assert_eq!(ten.successes("cuLaunchKernel"), 10);
    for call in ["cuEventRecord", "cuStreamWaitEvent", "cuStreamSynchronize"] {
        assert_eq!(one.successes(call), ten.successes(call), "{}", ten.0);
    }
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_panic_is_the_error_of_its_threads_next_launch_needs_driver() {
    let child = alone(|theirs| {
        let (y, other) = (theirs.0.alloc_zeros(1)?, Framework::new()?.stream()?);
        launch!(poke<<<1, 1>>>(7, &mut theirs.lend(&y)?))?;
        theirs.0.synchronize()?;
        on_another_thread(other.device(), || launch!(nothing<<<1, 1, 0, &other>>>()))?;
        let next = launch!(fill<<<1, 1>>>(3, &mut theirs.lend(&y)?));
        assert_error(next, Panic, &["an earlier launch has failed", &poked(7)]);
        assert_eq!(theirs.read(&y)?, [0]);
        Ok(launch!(nothing<<<1, 1, 0, &other>>>())?)
    });
    assert_eq!(child.run().stderr.matches(&poked(7)).count(), 1);
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_panic_in_our_own_stream_is_reported_once_its_result_is_theirs_needs_driver() {
    let child = alone(|theirs| {
        let (stream, y) = (theirs.stream()?, theirs.0.alloc_zeros(1)?);
        stream.device().make_current();
        let spoilt = |index: usize| -> Outcome<Buffer<u32>> {
            let mut x = Buffer::zeroed(1)?;
            launch!(poke<<<1, 1>>>(index, &mut x))?;
            Ok(x)
        };
        let next = || -> Outcome<chevrons::Result<()>> {
            theirs.0.context().synchronize()?;
            Ok(launch!(nothing<<<1, 1, 0, &stream>>>()))
        };
        let x = spoilt(7)?;
        next()??;
        launch!(mix<<<1, 1>>>(&x, &mut theirs.lend(&y)?))?;
        assert_error(next()?, Panic, &[&poked(7)]);
        Tensor::new(spoilt(8)?, &[1])?.into_raw::<Versioned>(&stream)?;
        assert_error(next()?, Panic, &[&poked(8)]);
        let own = Stream::new()?;
        launch!(poke<<<1, 1, 0, &own>>>(9, &mut theirs.lend(&y)?))?;
        assert_error(next()?, Panic, &[&poked(9)]);
        Ok(())
    });
    let printed = child.run().stderr;
    assert_eq!(
        [7, 8, 9].map(|it| printed.matches(&poked(it)).count()),
        [1; 3]
    );
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_captured_write_cannot_pass_a_read_in_another_stream_needs_driver() {
    let child = alone(|theirs| {
        let (x, y) = (theirs.0.alloc_zeros(1)?, theirs.0.alloc_zeros(1)?);
        Device::cuda(0)?.make_current();
        let (mut x, mut copy, own) = (theirs.lend(&x)?, Buffer::zeroed(1)?, Stream::new()?);
        launch!(mix<<<1, 1, 0, &own>>>(&x, &mut copy))?;
        theirs.capture(|| {
            launch!(mix<<<1, 1>>>(&x, &mut theirs.lend(&y)?))?;
            let written = launch!(fill<<<1, 1>>>(9, &mut x));
            assert_error(written, InvalidArgument, &["is capturing"]);
            Ok(())
        })?;
        Ok(())
    });
    child.run();
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_panic_is_printed_though_we_are_never_called_again_needs_driver() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    if std::env::var_os("ADOPTED_CHILD").is_some() {
        let theirs = Framework::new().unwrap();
        let y = theirs.0.alloc_zeros(1).unwrap();
        launch!(poke<<<1, 1>>>(7, &mut theirs.lend(&y).unwrap())).unwrap();
        theirs.0.synchronize().unwrap();
        std::thread::sleep(std::time::Duration::from_secs(120));
        std::process::abort();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child
        .args(["--ignored", "adopted::a_panic_is_printed"])
        .env("ADOPTED_CHILD", "1");
    let mut child = child
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let is_printed = lines.any(|line| line.unwrap().contains(&poked(7)));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(is_printed);
}

#[test]
#[ignore = "needs a CUDA driver"]
fn the_very_first_launch_can_join_a_capture_needs_driver() {
    let child = alone(|theirs| {
        let (x, y) = (theirs.0.clone_htod(&[4])?, theirs.0.alloc_zeros(1)?);
        // It leaves a stream in the pool, which a new default stream would be asked about.
        drop(Stream::new()?);
        let graph = theirs.capture(|| {
            launch!(nothing<<<1, 1, 0, &theirs.stream()?>>>())?;
            launch!(mix<<<1, 1>>>(&theirs.lend(&x)?, &mut theirs.lend(&y)?))?;
            Ok(())
        })?;
        assert_eq!(theirs.read(&y)?, [0]);
        graph.launch().and(graph.launch())?;
        assert_eq!(theirs.read(&y)?, [mixed(4, mixed(4, 0))]);
        Ok(())
    });
    child.run();
}

#[test]
#[ignore = "needs a CUDA driver"]
fn each_replay_of_their_graph_reports_its_panic_needs_driver() {
    let child = alone(|theirs| {
        let (y, elsewhere) = (theirs.0.alloc_zeros(1)?, Framework::new()?.stream()?);
        let graph = theirs.capture(|| Ok(launch!(poke<<<1, 4>>>(7, &mut theirs.lend(&y)?))?))?;
        let next = |replays: usize| -> Outcome<chevrons::Result<()>> {
            (0..replays).try_for_each(|_| graph.launch())?;
            theirs.0.synchronize()?;
            Ok(launch!(nothing<<<1, 1, 0, &elsewhere>>>()))
        };
        for _ in 0..2 {
            assert_error(next(1)?, Panic, &[&poked(7)]);
            next(0)??;
        }
        assert_error(next(1200)?, Panic, &[&poked(7), "1186 more launches"]);
        graph.launch()?;
        assert_error(theirs.stream()?.synchronize(), Panic, &["1 more launch"]);
        graph.launch()?;
        assert_error(theirs.lend(&y)?.to_vec(), Panic, &["1 more launch"]);
        Ok(())
    });
    assert_has(
        &child.run().stderr,
        &["in a replay of a graph, kernel", &poked(7)],
    );
}

#[test]
#[ignore = "needs a CUDA driver"]
fn an_exit_waits_for_their_replay_and_prints_its_panic_needs_driver() {
    let child = alone(|theirs| {
        let y = theirs.0.alloc_zeros(1)?;
        let graph = theirs.capture(|| Ok(launch!(poke<<<1, 4>>>(7, &mut theirs.lend(&y)?))?))?;
        graph.launch()?;
        // No destructor of theirs gets to wait.
        std::process::exit(0)
    });
    assert_has(&child.run().stderr, &["in a replay of a graph", &poked(7)]);
}

#[test]
#[ignore = "needs a CUDA driver"]
fn what_their_graph_cannot_hold_is_refused_and_spoils_nothing_needs_driver() {
    #[device]
    static COUNT: Global<u32> = Global::new(0);

    #[kernel]
    fn count() {
        COUNT.atomic().fetch_add(1, Relaxed);
    }

    #[kernel]
    fn say() {
        println!("said");
    }

    let child = alone(|theirs| {
        let (stream, y) = (theirs.stream()?, theirs.0.alloc_zeros(1)?);
        let mut ours = Buffer::zeroed_on(1, stream.device())?;
        launch!(count<<<1, 1>>>()).and(stream.device().synchronize())?;
        let graph = theirs.capture(|| {
            for (refused, why) in [
                (
                    launch!(fill<<<1, 1, 0, &stream>>>(1, &mut ours)),
                    "keep `out` alive",
                ),
                (launch!(count<<<1, 1, 0, &stream>>>()), "device variables"),
                (launch!(say<<<1, 1, 0, &stream>>>()), "prints"),
                (
                    stream.scope(|| Buffer::<u32>::zeroed(1).map(drop)),
                    "only a launch",
                ),
                (theirs.lend(&y)?.to_vec().map(drop), "only a launch"),
            ] {
                assert_error(refused, InvalidArgument, &["is capturing the stream", why]);
            }
            Ok(launch!(fill<<<1, 1>>>(3, &mut theirs.lend(&y)?))?)
        })?;
        graph.launch()?;
        assert_eq!(theirs.read(&y)?, [3]);
        Ok(())
    });
    child.run();
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_buffer_in_their_graph_is_for_that_alone_and_a_drop_spoils_nothing_needs_driver() {
    let child = alone(|theirs| {
        Device::cuda(0)?.make_current();
        let (x, y) = (theirs.0.alloc_zeros(1)?, theirs.0.alloc_zeros(1)?);
        let (mut elsewhere, mut kept, ours) = (
            theirs.lend(&x)?,
            theirs.lend(&y)?,
            Buffer::<u32>::zeroed(1)?,
        );
        launch!(fill<<<1, 1, 0, &Stream::new()?>>>(4, &mut elsewhere))?;
        let graph = theirs.capture(|| {
            drop((elsewhere, ours));
            launch!(fill<<<1, 1>>>(1, &mut kept))?;
            Ok(launch!(mix<<<1, 1>>>(&theirs.lend(&x)?, &mut kept))?)
        })?;
        graph.launch()?;
        assert_error(kept.to_vec(), InvalidArgument, &["borrow the memory again"]);
        drop(kept);
        assert_eq!(theirs.lend(&y)?.to_vec()?, [mixed(4, 1)]);
        Ok(())
    });
    child.run();
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_call_on_another_gpu_can_leave_the_context_as_it_was_needs_simulator() {
    let child = alone(|theirs| {
        let (current, other) = (cudarc::driver::result::ctx::get_current, Device::cuda(1)?);
        theirs.0.context().bind_to_thread()?;
        let (before, entered) = (current()?, other.enter()?);
        drop(Buffer::<u32>::zeroed_on(1, other)?);
        assert_ne!(current()?, before);
        drop(entered);
        assert_eq!(current()?, before);
        Ok(())
    });
    child.env("PTXSIM_DEVICES", "2").run();
}

#[test]
#[ignore = "needs a CUDA driver"]
fn raw_streams_go_both_ways_needs_driver() -> Outcome {
    let device = Device::cuda(0)?;
    device.make_current();
    let ours = Stream::new()?;
    for (handle, expected) in [
        (0, 0),
        (1, 0),
        (2, 2),
        (ours.to_raw()?.addr(), ours.to_raw()?.addr()),
    ] {
        // SAFETY: these streams are never destroyed.
        let stream = unsafe { Stream::from_raw(device, ptr::with_exposed_provenance_mut(handle))? };
        let mut y = Buffer::zeroed(1)?;
        launch!(fill<<<1, 1, 0, &stream>>>(5, &mut y))?;
        assert_eq!((y.to_vec()?, stream.to_raw()?.addr()), (vec![5], expected));
        // SAFETY: it has no elements.
        let empty = unsafe { Buffer::<u32>::from_raw_parts(ptr::null_mut(), 0, &stream) };
        assert_eq!(empty.is_ok(), handle != 2);
    }
    Ok(())
}
