//! A matrix product and causal flash attention in `bf16`, each with a kernel for Ampere and one for Hopper.
#![forbid(unsafe_code)]
// `cargo test --lib` would build every kernel again, and find no test.
#![cfg(not(test))]

pub mod attention;
pub mod gemm;
pub mod reference;

use chevrons::{BufferView, Device, Event, Feature, Result};
use half::bf16;
use std::time::Duration;

/// Whether the current device has `wgmma`, and bulk copies can reach all the rows of these arrays.
fn suits_hopper<const D: usize>(arrays: &[BufferView<'_, bf16, D>]) -> Result<bool> {
    let is_mapped = |it: &BufferView<'_, bf16, D>| {
        it.shape()[D - 1].is_multiple_of(8) && it.tensor_map::<8, 64>().is_ok()
    };
    Ok(Device::current()?.supports(Feature::Wgmma) && arrays.iter().all(is_mapped))
}

/// The mean time of `rounds` runs by the device's clock, after one that compiles the kernel.
pub fn time(rounds: u32, mut run: impl FnMut() -> Result<()>) -> Result<Duration> {
    run()?;
    let start = Event::record()?;
    (0..rounds).try_for_each(|_| run())?;
    let end = Event::record()?;
    end.synchronize()?;
    Ok(end.duration_since(&start)? / rounds)
}
