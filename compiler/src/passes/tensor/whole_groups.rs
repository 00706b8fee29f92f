//! Drops the tests of whether a warp, a warpgroup or the block is whole, where it must be.
//!
//! A group is whole at the start, and after a test that it has passed. It stays so until some of its
//! threads can leave without the others.

use crate::ir::*;
use crate::passes::simplify::simplify;
use crate::passes::uniformity::{Level, Uniformity};

const TESTS: [(Intrinsic, Level); 3] = [
    (Intrinsic::WholeWarp, Level::Warp),
    (Intrinsic::WholeWarpgroup, Level::Warpgroup),
    (Intrinsic::WholeBlock, Level::Block),
];

/// The group that an instruction tests.
pub(super) fn tested(it: &Instruction) -> Option<Level> {
    Some(TESTS.iter().find(|test| it.op == Op::Intrinsic(test.0))?.1)
}

/// Drops the tests, and lets one lane give a stage back for a warp that is whole.
pub fn run(module: &mut Module) {
    drop_tests(module);
    let is_release = |it: &Instruction| it.op == Op::Intrinsic(Intrinsic::ReleaseStage);
    let kernel = &module.functions[Module::KERNEL];
    if !kernel.instructions().any(is_release) {
        return;
    }
    let (uniformity, graph) = (Uniformity::of(module), CallGraph::of(module));
    for (id, position) in done_as_one(kernel, &uniformity, &graph, Level::Warp, is_release) {
        let release = &mut module.functions[Module::KERNEL].blocks[id].instructions[position];
        release.operands[0] = Operand::Constant(Type::I32, 32);
    }
}

/// A test of a warp is a way for one warp to leave, so dropping it may settle those of larger groups.
fn drop_tests(module: &mut Module) {
    while (module.functions[Module::KERNEL].instructions()).any(|it| tested(it).is_some()) {
        let (uniformity, graph) = (Uniformity::of(module), CallGraph::of(module));
        let kernel = &mut module.functions[Module::KERNEL];
        let mut passes = kernel.types.alongside(false);
        for (_, level) in TESTS {
            let is_test = |it: &Instruction| tested(it) == Some(level);
            for (id, position) in done_as_one(kernel, &uniformity, &graph, level, is_test) {
                passes[kernel.blocks[id].instructions[position].results[0]] = true;
            }
        }
        if !passes.values().any(|&it| it) {
            return;
        }
        kernel.substitute(|value| passes[value].then_some(Operand::Constant(Type::I32, 1)));
        for block in kernel.blocks.values_mut() {
            block.instructions.retain_mut(|it| {
                match tested(it).filter(|_| passes[it.results[0]]) {
                    Some(Level::Block) => {
                        it.op = Op::Intrinsic(Intrinsic::Barrier);
                        (it.operands, it.results) = (Vec::new(), Vec::new());
                        true
                    }
                    dropped => dropped.is_none(),
                }
            });
        }
        simplify(kernel, &module.data);
    }
}

/// Whether each wait of such a group can pair only with itself.
fn is_in_step(kernel: &Function, uniformity: &Uniformity, level: Level) -> bool {
    let splits_a_warpgroup = |&id: &BlockId| {
        let mut instructions = kernel.blocks[id].instructions.iter();
        uniformity.control(id) > level
            && instructions.any(|it| it.op.effects().waits == Some(Group::Warpgroup))
    };
    match level {
        Level::Block => uniformity.barriers_are_in_step(),
        _ => {
            uniformity.warp_calls_are_in_step()
                && !uniformity.flow.order.iter().any(splits_a_warpgroup)
        }
    }
}

/// The places of the chosen instructions that only whole groups of a level run, with the same operands.
fn done_as_one(
    kernel: &Function,
    uniformity: &Uniformity,
    graph: &CallGraph,
    level: Level,
    is_chosen: impl Fn(&Instruction) -> bool,
) -> Vec<(BlockId, usize)> {
    if !is_in_step(kernel, uniformity, level) {
        return Vec::new();
    }
    let mut starts_whole = kernel.blocks.alongside(true);
    loop {
        let (mut found, mut is_settled) = (Vec::new(), true);
        for &id in &uniformity.flow.order {
            let (mut is_whole, is_together) = (starts_whole[id], uniformity.control(id) <= level);
            for (position, it) in kernel.blocks[id].instructions.iter().enumerate() {
                let mut values = it.operands.iter().filter_map(|it| it.value());
                if is_chosen(it)
                    && is_whole
                    && is_together
                    && values.all(|it| uniformity.value(it) <= level)
                {
                    found.push((id, position));
                }
                is_whole &= !graph.may_panic(it.op);
                // The library panics if a test fails.
                is_whole |= is_together && tested(it).is_some_and(|it| it <= level);
            }
            if !is_whole || uniformity.may_leave(kernel, id) && uniformity.choice(id) > level {
                for to in kernel.blocks[id].successors() {
                    is_settled &= !std::mem::replace(&mut starts_whole[to], false);
                }
            }
        }
        if is_settled {
            return found;
        }
    }
}
