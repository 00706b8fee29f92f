//! The first layer: what every other needs, and what knows nothing of devices.

pub(crate) mod environment;
pub(crate) mod error;
pub(crate) mod freeze;
pub(crate) mod geometry;
pub(crate) mod parallel;
pub(crate) mod resident;
pub(crate) mod seal;
pub(crate) mod stack;
pub(crate) mod start_up;
pub(crate) mod sync;
pub(crate) mod type_ref;
