//! The host's time in a launch, against cudarc's builder with the same kernel and arguments.

use crate::{Result, saxpy};
use chevrons::prelude::*;
use cudarc::driver::result::launch_kernel;
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;
use std::{ptr, thread};

/// Few enough to fit in a driver's queue, so that the GPU's speed does not count.
const BATCH: usize = 500;
const RUNS: usize = 400;

/// Gives the nanoseconds of one launch in a batch.
type Batch = Box<dyn FnMut() -> Result<f64>>;

/// Waiting for the batch afterwards is not timed.
fn batch(
    mut launch: impl FnMut() -> Result + 'static,
    wait: impl Fn() -> Result + 'static,
) -> Batch {
    Box::new(move || {
        let start = Instant::now();
        (0..BATCH).try_for_each(|_| launch())?;
        let seconds = start.elapsed().as_secs_f64();
        wait().map(|()| seconds * 1e9 / BATCH as f64)
    })
}

/// The best of each. They take turns, so that a change in the machine's speed affects all alike.
fn best<const N: usize>(mut batches: [Batch; N]) -> Result<[f64; N]> {
    let mut best = [f64::INFINITY; N];
    for _ in 0..RUNS {
        for (best, batch) in best.iter_mut().zip(&mut batches) {
            *best = best.min(batch()?);
        }
    }
    Ok(best)
}

fn ours(device: Device, explicit_stream: bool) -> Result<Batch> {
    device.make_current();
    let (x, mut y) = (Buffer::zeroed(1)?, Buffer::zeroed(1)?);
    let wait = move || Ok(device.synchronize()?);
    Ok(match explicit_stream.then(Stream::new).transpose()? {
        None => batch(move || Ok(launch!(saxpy<<<1, 1>>>(2.0, &x, &mut y))?), wait),
        Some(on) => batch(
            move || Ok(launch!(saxpy<<<1, 1, 0, &on>>>(2.0, &x, &mut y))?),
            wait,
        ),
    })
}

/// The builder, and the driver's own call. A context with one stream is cudarc's
/// best case, in which it records no events.
fn theirs() -> Result<[Batch; 2]> {
    let kernel = kernel_of!(saxpy);
    let ptx = kernel.compile("compute_75")?;
    let context = CudaContext::new(0)?;
    let module = context.load_module(Ptx::from_src(ptx.ptx()))?;
    let (function, stream) = (
        module.load_function(kernel.device_name())?,
        context.default_stream(),
    );
    let (x, mut y) = (stream.alloc_zeros::<f32>(1)?, stream.alloc_zeros::<f32>(1)?);
    let (a, len, hidden) = (2.0f32, 1u64, 0u128);
    let (raw_function, raw_stream) = (function.cu_function(), stream.cu_stream());
    let wait = move || Ok(context.default_stream().synchronize()?);
    let build = move || {
        let mut builder = stream.launch_builder(&function);
        builder
            .arg(&a)
            .arg(&x)
            .arg(&len)
            .arg(&mut y)
            .arg(&len)
            .arg(&hidden);
        let config = LaunchConfig {
            grid_dim: (1, 1, 1),
            block_dim: (1, 1, 1),
            shared_mem_bytes: 0,
        };
        // SAFETY: these are the kernel's parameters. It cannot panic, so it ignores the last.
        Ok(unsafe { builder.launch(config) }.map(drop)?)
    };

    let mut parameters = [ptr::from_ref(&0u128).cast_mut().cast(); 6];
    let call = move || {
        let one = (1, 1, 1);
        // SAFETY: `build` keeps the handles alive. Each parameter is zero, so the slices are empty.
        Ok(unsafe { launch_kernel(raw_function, one, one, 0, raw_stream, &mut parameters) }?)
    };
    Ok([batch(build, wait.clone()), batch(call, wait)])
}

/// Our time while another thread launches the same kernel on buffers of its own.
fn with_a_second_thread(device: Device) -> Result<f64> {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        let other = scope.spawn(|| -> Result {
            let mut batch = ours(device, false)?;
            while !done.load(Relaxed) {
                batch()?;
            }
            Ok(())
        });
        let time = ours(device, false).and_then(|batch| Ok(best([batch])?[0]));
        done.store(true, Relaxed);
        other.join().expect("it does not panic").and(time)
    })
}

pub fn report(device: Device) -> Result {
    let (default, explicit) = (ours(device, false)?, ours(device, true)?);
    let print = |default: f64, explicit: f64| {
        println!(
            "launch on {device}: {default:.1} ns, or {explicit:.1} ns with an explicit stream"
        );
    };
    if !device.is_cuda() {
        return best([default, explicit]).map(|[default, explicit]| print(default, explicit));
    }
    let [builder, driver] = theirs()?;
    let [default, explicit, builder, driver] = best([default, explicit, builder, driver])?;
    print(default, explicit);
    let ratio = default / builder;
    println!(
        "  {ratio:.2} of cudarc's builder ({builder:.1} ns); the driver alone takes {driver:.1} ns"
    );
    let shared = with_a_second_thread(device)?;
    println!("  {shared:.1} ns while a second thread launches");
    Ok(())
}

pub fn count() -> Result {
    println!("{} launches", RUNS * BATCH);
    best([ours(Device::current()?, false)?]).map(drop)
}
