//! Drops the fences after writes to tiles that `wgmma` and bulk copies do not need.

use crate::ir::*;

/// Drops all of them if the kernel has neither, and otherwise those that another follows at once.
pub fn run(module: &mut Module) {
    use Intrinsic::{ProxyFence, TensorLoad, TensorStore, Wgmma, WgmmaFromRegisters};
    let is_needed = super::has(module, |op| {
        matches!(op, TensorLoad | TensorStore | Wgmma | WgmmaFromRegisters)
    });
    for block in (module.functions.values_mut()).flat_map(|it| it.blocks.values_mut()) {
        let mut is_covered = false;
        block.instructions.reverse();
        block.instructions.retain(|it| match it.op {
            Op::Intrinsic(ProxyFence) => is_needed && !std::mem::replace(&mut is_covered, true),
            op => {
                is_covered &= matches!(op, Op::Store(_)) || !op.effects().pinned;
                true
            }
        });
        block.instructions.reverse();
    }
}
