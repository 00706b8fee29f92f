//! The part of `core` that device code can call, written in Rust for the translator.
//!
//! None of this runs on the CPU, which calls the real `core`. A method here is only a twin, which
//! the copy of a body finds through [`methods`]. `docs/architecture.md` explains the forms that
//! this code may use and users' code may not.

#![allow(missing_docs, reason = "`core` documents these items")]

mod control;
mod numbers;
mod range;
mod slice;
mod types;

/// Everything that gives types their twins, for a copy to import without taking any name.
pub mod methods {
    pub use super::numbers::methods::*;
    pub use super::slice::Slices as _;
    pub use crate::describe::{
        AnyType as _, DeepType as _, Indexable as _, OnlyIndex as _, OtherOperands as _,
        OtherReceiver as _, OuterType as _,
    };
}

/// The twins of `core`'s traits, under the same names, for paths such as `Default::default`.
pub mod traits {
    pub use super::numbers::traits::*;
}

/// The twins of `core`'s free functions, as `module_function`, and what sugar expands to.
pub mod functions {
    pub use super::control::{for_next, for_start, try_branch, try_leave};
    pub use super::numbers::functions::*;
}
