//! The passes. None changes a result, a panic's message or line, or which stores come before a panic.

pub mod aligned_barriers;
pub mod batch;
mod counting;
mod dead;
pub mod dispatch;
mod expand;
pub mod flatten;
pub mod forward;
pub mod inline;
pub mod merge;
mod network;
pub mod null_edges;
pub(crate) mod origins;
pub mod outcomes;
pub mod pin;
pub mod positions;
pub mod prove;
pub mod prune;
pub mod recursion;
pub mod rejoin;
pub mod same_base;
pub mod simplify;
pub mod sink;
pub mod spins;
pub mod tensor;
pub mod threads;
pub mod unchecked;
pub mod uniformity;
pub mod view_offsets;
pub mod whole_warps;
pub mod widen;
pub mod zeroing;

use crate::ir::{Module, verify};

/// Runs a pass. A debug build then verifies the module, and panics if the pass has broken it.
pub fn checked<T>(name: &str, module: &mut Module, pass: impl FnOnce(&mut Module) -> T) -> T {
    let result = pass(module);
    if cfg!(debug_assertions)
        && let Err(problem) = verify(module)
    {
        panic!("after `{name}`, {problem}\n{module}");
    }
    result
}
