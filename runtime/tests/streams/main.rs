//! Events, copies, pinned and split buffers, graphs, and work that is shared with other libraries.

mod adopted;
mod copies;
mod dlpack;
mod events;
mod failures;
mod flat;
mod graph_features;
mod graphs;
mod interop;
mod model;
mod model_of_panics;
mod named_device;
mod outsiders;
mod pinned;
mod resources;
mod split;

#[allow(dead_code)]
#[path = "../host_runtime/kernels.rs"]
mod kernels;
#[allow(dead_code)]
#[path = "../host_runtime/support.rs"]
mod support;

use cudarc::driver::{CudaContext, CudaStream, DriverError};
use std::sync::Arc;

/// What `kernels::mix` makes of one element.
fn mixed(x: u32, y: u32) -> u32 {
    (y * 31 + x + 1) % 1_000_003
}

/// Unlike cudarc's `new_stream`, it does not wait for the device, which would spoil other tests' captures.
fn new_stream(context: &Arc<CudaContext>) -> Result<Arc<CudaStream>, DriverError> {
    context.default_stream().fork()
}

/// Those of the random tests. `CHEVRONS_TEST_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CHEVRONS_TEST_SEEDS").map_or(4, |count| count.parse().unwrap())
}
