//! Shipping a program: the cache, bundles, the diagnosis, old drivers, and launches by handle.

mod bundle_files;
mod bundled_variants;
mod bundles;
mod cache;
mod doctor;
mod foreign;
mod kernels;
mod packed;
mod recordings;
#[allow(dead_code, reason = "the host runtime's tests use the rest")]
#[path = "../host_runtime/support.rs"]
mod support;
mod switches;
mod versions;
