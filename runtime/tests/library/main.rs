//! The device library against rustc, apart from the methods of numbers.
//!
//! A kernel takes far longer to build than to run, so each test puts many calls in one function.

mod code;
mod option;
mod traits;
