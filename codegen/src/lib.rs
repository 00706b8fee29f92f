//! Translates the syntax of a kernel, with the types that rustc inferred, to CUDA C++.
//!
//! This crate is an implementation detail of `chevrons` and has no stable interface.
#![forbid(unsafe_code)]

mod assembly;
mod cpp;
pub mod device_name;
pub mod encoding;
pub mod facts;
pub mod foreign;
pub mod guard;
mod ir;
mod lower;
pub mod mangle;
mod optimise;
mod program;
mod show;
pub mod sort;
mod syntax;
pub mod type_name;
mod types;
pub mod variable;

pub use program::{
    Location, Program, Refusal, SHARED_ALIGNMENT, ViewParameter, translate, with_deep_stack,
};
pub use show::Shown;
pub use types::Anatomy;
