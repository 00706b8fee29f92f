//! Translates the syntax of a kernel, with the types that rustc inferred, to CUDA C++.
//!
//! This crate is an implementation detail of `chevrons` and has no stable interface.
#![forbid(unsafe_code)]

pub mod mangle;
mod program;

pub use program::{Location, Program, Refusal};
