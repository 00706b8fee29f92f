//! Kernels against rustc. Each test is written once, and runs on every device present.

mod compiles;
mod harness;
