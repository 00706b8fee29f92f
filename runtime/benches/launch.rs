//! The host's cost of a launch, and the CPU device against plain loops.
//!
//! Each figure is the best of several runs, which is the one least disturbed by other programs.

use chevrons::prelude::*;
use std::hint::black_box;
use std::time::Instant;

#[kernel]
fn saxpy(a: f32, x: &[f32], y: SliceMut<f32>) {
    let i = global_idx().x;
    if i < y.len() {
        y[i] = a * x[i] + y[i];
    }
}

#[kernel]
fn block_sums(x: &[u32], sums: SliceMut<u32>) {
    let tile = shared![u32; 256];
    let t = thread_idx().x;
    tile[t] = x[global_idx().x];
    let mut stride = 128;
    while stride > 0 {
        sync_threads();
        if t < stride {
            tile[t] += tile[t + stride];
        }
        stride /= 2;
    }
    if t == 0 {
        sums[block_idx().x] = tile[0];
    }
}

/// The seconds that the quickest run took. Waiting for the device afterwards is not timed.
fn best_of(runs: usize, mut run: impl FnMut() -> chevrons::Result<()>) -> chevrons::Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..runs {
        let start = Instant::now();
        run()?;
        best = best.min(start.elapsed().as_secs_f64());
        Device::current()?.synchronize()?;
    }
    Ok(best)
}

fn launch_cost(device: Device) -> chevrons::Result<()> {
    // Few enough to fit in a driver's queue, so that the GPU's speed does not count.
    const BATCH: usize = 500;
    device.make_current();
    let (x, mut y, stream) = (Buffer::zeroed(1)?, Buffer::zeroed(1)?, Stream::new()?);
    let default = best_of(400, || {
        (0..BATCH).try_for_each(|_| launch!(saxpy<<<1, 1>>>(2.0, &x, &mut y)))
    })?;
    y.to_vec()?;
    let explicit = best_of(400, || {
        (0..BATCH).try_for_each(|_| launch!(saxpy<<<1, 1, 0, &stream>>>(2.0, &x, &mut y)))
    })?;
    let [default, explicit] = [default, explicit].map(|seconds| seconds * 1e9 / BATCH as f64);
    println!("launch on {device}: {default:.0} ns, or {explicit:.0} ns with an explicit stream");
    Ok(())
}

fn compare(what: &str, device: f64, plain: f64) {
    let (ratio, device, plain) = (device / plain, device * 1e3, plain * 1e3);
    println!(
        "{what} on the CPU: {device:.2} ms, {ratio:.1} times a one-thread loop ({plain:.2} ms)"
    );
}

fn cpu_saxpy() -> chevrons::Result<()> {
    const N: usize = 16 << 20;
    let (xs, mut ys) = (vec![1.0f32; N], vec![2.0f32; N]);
    let (x, mut y) = (Buffer::from_slice(&xs)?, Buffer::from_slice(&ys)?);
    let device = best_of(20, || launch!(saxpy<<<N / 256, 256>>>(0.5, &x, &mut y)))?;
    let plain = best_of(20, || {
        black_box(&mut ys)
            .iter_mut()
            .zip(&xs)
            .for_each(|(y, x)| *y += 0.5 * x);
        Ok(())
    })?;
    assert!(y.to_vec()? == ys, "the results differ");
    compare("saxpy of 16M", device, plain);
    Ok(())
}

fn cpu_reduction() -> chevrons::Result<()> {
    const N: usize = 1 << 20;
    let (xs, mut totals) = (Vec::from_iter(0..N as u32), vec![0; N / 256]);
    let (x, mut sums) = (Buffer::from_slice(&xs)?, Buffer::zeroed(N / 256)?);
    let device = best_of(20, || launch!(block_sums<<<N / 256, 256>>>(&x, &mut sums)))?;
    let plain = best_of(20, || {
        for (total, block) in totals.iter_mut().zip(black_box(&xs).chunks(256)) {
            *total = block.iter().sum();
        }
        Ok(())
    })?;
    assert!(sums.to_vec()? == totals, "the results differ");
    compare("barrier reduction of 1M", device, plain);
    Ok(())
}

fn main() -> chevrons::Result<()> {
    Device::all().into_iter().try_for_each(launch_cost)?;
    Device::cpu().make_current();
    cpu_saxpy()?;
    cpu_reduction()
}
