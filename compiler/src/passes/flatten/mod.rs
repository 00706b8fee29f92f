//! Unrolls the loops that ask to be, and keeps local arrays in values.
//!
//! NVRTC would do both. But a kernel that uses tensor cores needs them sooner: to prove that its warps
//! are whole, and to be sure that no sum passes through memory while a `wgmma` is writing it.

mod cells;
mod promote;
mod unroll;

use super::simplify::simplify;
use crate::ir::*;

/// Flattens every function.
pub fn run(module: &mut Module) {
    for function in (module.functions.values_mut()).filter(|it| !it.blocks.is_empty()) {
        // Copies come last, when the types of what they move are known.
        simplify(function, &module.data);
        while promote::run(function, false)
            || unroll::run(function, &module.data)
            || promote::run(function, true)
        {
            simplify(function, &module.data);
        }
    }
}
