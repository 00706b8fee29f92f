//! Tells `ptxas` that a warp's index is the same in all its lanes, by passing it through a shuffle.
//!
//! The descriptors of a `wgmma` are then worked out once for the warp, in its uniform registers.

use crate::ir::*;

/// Replaces each `thread_idx().x >> 5`, in a kernel that has a `wgmma`.
pub fn run(module: &mut Module) {
    if !super::has(module, |op| op.feature() == Some(Feature::Wgmma)) {
        return;
    }
    let kernel = &mut module.functions[Module::KERNEL];
    let shuffle = kernel.instruction(Op::Intrinsic(Intrinsic::WarpIndex), &[], &[Type::I32]);
    let (index, definitions) = (shuffle.results[0], kernel.definitions());
    let is = |it: &Instruction, op, last| {
        it.op == op && it.operands.last().and_then(|it| it.constant()) == Some(last)
    };
    let is_index = |it: &Option<&Instruction>| {
        let shifted = it.filter(|it| is(it, Op::Binary(Binary::LShr), 5));
        let thread = shifted.and_then(|it| definitions[it.operands[0].value()?]);
        thread.is_some_and(|it| is(it, Op::Intrinsic(Intrinsic::ThreadIndex), 0))
    };
    let is_index: Table<Value, bool> = definitions.values().map(is_index).collect();
    kernel.substitute(|value| is_index[value].then_some(index.into()));
    // No thread has left yet.
    kernel.blocks[Function::ENTRY]
        .instructions
        .insert(0, shuffle);
    crate::passes::simplify::simplify(kernel, &module.data);
}
