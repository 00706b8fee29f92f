//! The CUDA backend, on the driver API and each GPU's primary context.

mod api;
mod driver;
mod event;
mod gpu;
mod graph;
mod image;
mod joined;
mod mailbox;
mod module;
mod pool;
mod print;
mod resources;
mod slab;
mod stream;
mod transfer;

pub(crate) use driver::{device_count, version as driver_version};
pub(crate) use event::has_been_recorded;
pub(crate) use gpu::Gpu;
