//! Stands in for a launch where none is at hand, so that the general version can have a quick copy.
//!
//! Its numbers only settle what is usual, such as that an index fits in 32 bits. For a check, the
//! solver instead takes the inequality that says just that it passes. Nothing here bears on what is
//! right, since a launch that fails the guard runs the checked copy.

use super::inputs::axis;
use crate::guard::Input;
use crate::ir::*;

pub fn number(input: Input, module: &Module) -> u64 {
    match input {
        Input::Block(0) => module.max_threads.map_or(256, |most| most.min(256).into()),
        Input::Grid(0) => 16,
        Input::Block(_) | Input::Grid(_) => 1,
        Input::SharedBytes => 4096,
        Input::Integer { bytes: 1, .. } => 16,
        Input::Integer { .. } => 1024,
        Input::Misalignment(_) => 0,
    }
}

/// The block of a kernel that has a limit, is flat, and never asks for the size, and so is written
/// for one.
pub fn shape(module: &Module) -> Option<[u32; 3]> {
    let instructions = module.functions.values().flat_map(Function::instructions);
    let suits_others = |it: &Instruction| match it.op {
        Op::Intrinsic(Intrinsic::BlockSize) => true,
        Op::Intrinsic(Intrinsic::ThreadIndex) => axis(&it.operands) != Some(0),
        _ => false,
    };
    let threads = module.max_threads;
    (threads.filter(|_| !{ instructions }.any(suits_others))).map(|it| [it, 1, 1])
}
