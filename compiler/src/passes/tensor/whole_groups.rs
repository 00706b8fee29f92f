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
fn tested(it: &Instruction) -> Option<Level> {
    Some(TESTS.iter().find(|test| it.op == Op::Intrinsic(test.0))?.1)
}

/// A test of a warp is a way for one warp to leave, so dropping it may settle those of larger groups.
pub fn run(module: &mut Module) {
    while (module.functions[Module::KERNEL].instructions()).any(|it| tested(it).is_some()) {
        let (uniformity, graph) = (Uniformity::of(module), CallGraph::of(module));
        let kernel = &mut module.functions[Module::KERNEL];
        let mut passes = kernel.types.alongside(false);
        for (_, level) in TESTS
            .into_iter()
            .filter(|it| is_in_step(kernel, &uniformity, it.1))
        {
            needless(kernel, &uniformity, &graph, level)
                .into_iter()
                .for_each(|it| passes[it] = true);
        }
        if !passes.values().any(|&it| it) {
            return;
        }
        kernel.substitute(|value| passes[value].then_some(Operand::Constant(Type::I32, 1)));
        for block in kernel.blocks.values_mut() {
            block.instructions.retain_mut(|it| {
                match tested(it).filter(|_| passes[it.results[0]]) {
                    Some(Level::Block) => {
                        (it.op, it.results) = (Op::Intrinsic(Intrinsic::Barrier), Vec::new());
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

/// The results of the tests of one level that cannot fail.
fn needless(
    kernel: &Function,
    uniformity: &Uniformity,
    graph: &CallGraph,
    level: Level,
) -> Vec<Value> {
    let mut starts_whole = kernel.blocks.alongside(true);
    loop {
        let (mut found, mut is_settled) = (Vec::new(), true);
        for &id in &uniformity.flow.order {
            let (mut is_whole, is_together) = (starts_whole[id], uniformity.control(id) <= level);
            for it in &kernel.blocks[id].instructions {
                let mut values = it.operands.iter().filter_map(|it| it.value());
                if tested(it) == Some(level)
                    && is_whole
                    && is_together
                    && values.all(|it| uniformity.value(it) <= level)
                {
                    found.push(it.results[0]);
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
