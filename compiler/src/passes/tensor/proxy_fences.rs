//! Keeps a `fence.proxy.async` where a thread's own use of a tile comes before a `wgmma`'s or a bulk copy's.
//!
//! The library puts one after each write. A read needs one only before the tile is loaded again.

use crate::ir::*;
use crate::passes::origins::{Origin, Origins};

/// Adds the fences for reads. Then it drops all fences if the kernel has neither, and otherwise those that another follows at once.
pub fn run(module: &mut Module) {
    use Intrinsic::{ProxyFence, TensorLoad, TensorStore, Wgmma, WgmmaFromRegisters};
    let is_needed = super::has(module, |op| {
        matches!(op, TensorLoad | TensorStore | Wgmma | WgmmaFromRegisters)
    });
    if super::has(module, |op| op == TensorLoad) && reads_tiles(module) {
        module.functions.values_mut().for_each(fence_arrivals);
    }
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

/// Whether a thread may read a tile itself.
fn reads_tiles(module: &Module) -> bool {
    let origins = Origins::of(module);
    module.functions.iter().any(|(id, function)| {
        let may_be_tile = |&pointer: &Operand| match origins.get(id, pointer) {
            _ if function.type_of(pointer) != Type::Ptr => false,
            Origin {
                object: Some((_, Symbol::Shared(array))),
                ..
            } => module.shared[array].role != Role::Plain,
            origin => origin.shared,
        };
        function.instructions().any(|it| match it.op {
            Op::Intrinsic(op) if op.feature().is_some() => op == Intrinsic::LoadMatrices,
            op => op.effects().reads && it.operands.iter().any(may_be_tile),
        })
    })
}

/// Puts a fence before each arrival that can let a load start.
fn fence_arrivals(function: &mut Function) {
    use Intrinsic::{Arrive, ArriveAt, ArriveExpecting, ProxyFence, ReleaseStage};
    let fence = function.instruction(Op::Intrinsic(ProxyFence), &[], &[]);
    for block in function.blocks.values_mut() {
        for it in std::mem::take(&mut block.instructions) {
            if let Op::Intrinsic(Arrive | ArriveAt | ArriveExpecting | ReleaseStage) = it.op {
                block.instructions.push(fence.clone());
            }
            block.instructions.push(it);
        }
    }
}
