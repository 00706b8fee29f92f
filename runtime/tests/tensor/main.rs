//! Tiles, fragments, pipelines and clusters on every device.

#[macro_use]
mod harness;

mod clusters;
mod copies;
mod disagreeing;
mod faults;
mod leaving;
mod numbers;
mod targets;
mod tuner;
mod warp_products;
mod warpgroup_products;
