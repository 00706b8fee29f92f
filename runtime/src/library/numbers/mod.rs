//! The methods of integers, floats, `bool` and `char`, of `num-traits` on them, and of `half`.

pub mod methods {}

pub mod traits {}

pub mod functions {}
