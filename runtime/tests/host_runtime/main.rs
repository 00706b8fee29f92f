//! The host runtime: devices, buffers, launches, ordering, and the way that errors travel.

mod allocations;
mod attribution;
mod buffers;
mod checks;
mod cpu;
mod devices;
mod driver_failures;
mod exit;
mod kernels;
mod launches;
mod memory_pool;
mod nvrtc;
mod ordering;
mod panics;
mod plans;
mod profile;
mod stacks;
mod support;
mod unwinding;
mod variants;
