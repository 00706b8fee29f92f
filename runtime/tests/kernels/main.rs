//! Kernels against rustc. Each test is written once, and runs on every device present.

mod aliasing;
mod barriers;
mod closures;
mod compiles;
mod constants;
mod control_flow;
mod counters;
mod crates;
mod debug_checks;
mod formatting;
mod harness;
#[cfg(target_arch = "x86_64")]
mod host_instructions;
mod idioms;
mod layout;
mod names;
mod negation;
mod operators;
mod panics;
mod paths;
mod patterns;
mod specialised;
mod syntax;
mod together;
mod traits;
mod unmarked;
mod views;

// So that cargo builds this again when `cargo xtask toolchains` changes to another LLVM.
const _: Option<&str> = option_env!("CHEVRONS_OPT");
