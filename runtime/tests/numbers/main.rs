//! Every operator, cast and method of the numbers, against rustc, over edge values that arrive at
//! run time. It needs no GPU: see the crate `differential` for the targets.

#![recursion_limit = "512"]

mod answer;
mod bounded;
mod calls;
#[path = "../kernels/compiles.rs"]
mod compiles;
mod documented;
mod floats;
mod halves;
mod identities;
mod integers;
mod refusals;
mod table;
mod text;
mod wrappers;
