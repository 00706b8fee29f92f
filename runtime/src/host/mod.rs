//! The fifth layer: the objects that a host program holds, and the order of their work.

pub(crate) mod device;
pub mod dlpack;
pub(crate) mod doctor;
pub(crate) mod event;
pub(crate) mod foreign;
pub(crate) mod future;
pub(crate) mod graph;
pub(crate) mod interop;
pub(crate) mod kernel;
pub(crate) mod launch;
pub(crate) mod memory;
pub(crate) mod order;
pub(crate) mod plan;
pub(crate) mod profile;
pub(crate) mod stream;
pub(crate) mod texture;
pub(crate) mod tuner;
pub(crate) mod variable;
