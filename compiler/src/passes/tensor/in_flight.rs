//! Keeps anything from happening to a `wgmma`'s sums before they are waited for.
//!
//! Rust's types keep the user from reading them. But they must not be moved through memory either, as they
//! are when a pending product is passed to a function that is not inlined, and no thread may end meanwhile.

use crate::ir::*;
use crate::passes::uniformity::{Level, Uniformity};
use std::collections::{BTreeMap, HashSet};

fn is_product(op: Op) -> bool {
    matches!(
        op,
        Op::Intrinsic(Intrinsic::Wgmma | Intrinsic::WgmmaFromRegisters)
    )
}

fn has_products(function: &Function) -> bool {
    function.instructions().any(|it| is_product(it.op))
}

/// Makes each product whose sums could be touched finish at once.
pub fn guard_sums(module: &mut Module) {
    for function in module.functions.values_mut().filter(|it| has_products(it)) {
        // The library holds the sums straight after each wait.
        let is_harmless = |op| {
            is_product(op) || matches!(op, Op::Intrinsic(Intrinsic::Hold) | Op::Cast(Cast::Bits))
        };
        let is_touched = function.reaching(
            |it| {
                if is_harmless(it.op) {
                    &[]
                } else {
                    &it.operands
                }
            },
            |op| op == Op::Cast(Cast::Bits),
        );
        finish_at_once(function, |it| it.results.iter().any(|&sum| is_touched[sum]));
    }
}

/// Has a warpgroup wait for its products on each way to a panic. If some of its threads could go
/// without the rest, which could not wait, every product finishes at once. So do those of a function that
/// is not inlined, which `ptxas` would serialise anyway.
pub fn guard_exits(module: &mut Module) {
    for id in module.functions.ids().filter(|&id| id != Module::KERNEL) {
        if has_products(&module.functions[id]) {
            finish_each_row(&mut module.functions[id]);
        }
    }
    if !has_products(&module.functions[Module::KERNEL]) {
        return;
    }
    let uniformity = Uniformity::of(module);
    let kernel = &mut module.functions[Module::KERNEL];
    let Some(exits) = exits_in_flight(kernel, &uniformity) else {
        return finish_each_row(kernel);
    };
    for ((from, edge), is_open) in exits {
        let between = kernel.add_block(&[]);
        let onward = std::mem::replace(
            &mut kernel.blocks[from].terminator.edges[edge],
            Edge::new(between, []),
        );
        // `ptxas` makes up a product for a group that has none.
        kernel.blocks[between].instructions = wait_for_all(kernel)[usize::from(!is_open)..].into();
        kernel.blocks[between].terminator = Terminator::jump(onward);
    }
}

/// How far the latest product has got.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Done,
    Committed,
    Open,
}

/// The edges towards a panic that may be taken with a product under way, if only whole warpgroups take
/// them, and whether it may have yet to be committed.
fn exits_in_flight(
    kernel: &Function,
    uniformity: &Uniformity,
) -> Option<BTreeMap<(BlockId, usize), bool>> {
    let (doomed, mut exits) = (uniformity.flow.doomed(kernel), BTreeMap::new());
    let mut pending = vec![(Function::ENTRY, Progress::Done)];
    let mut seen = kernel.blocks.alongside([false; 3]);
    while let Some((id, mut progress)) = pending.pop() {
        if std::mem::replace(&mut seen[id][progress as usize], true) {
            continue;
        }
        let block = &kernel.blocks[id];
        for it in &block.instructions {
            progress = match (it.op, progress) {
                (op, _) if is_product(op) => Progress::Open,
                (_, Progress::Done) => Progress::Done,
                (Op::Call(_) | Op::Foreign(_), _) => return None,
                (Op::Intrinsic(Intrinsic::WgmmaCommit), _) => Progress::Committed,
                (Op::Intrinsic(Intrinsic::WgmmaWait), Progress::Committed)
                    if it.operands[0].constant() == Some(0) =>
                {
                    Progress::Done
                }
                _ => progress,
            };
        }
        let in_flight = progress != Progress::Done;
        if in_flight && matches!(block.terminator.exit, Exit::Return | Exit::Panic(_)) {
            return None;
        }
        for (edge, to) in block.successors().enumerate() {
            let is_exit = in_flight && doomed[to] && !doomed[id];
            if is_exit {
                let level = uniformity
                    .choice(id)
                    .max(uniformity.together(id, block.instructions.len()));
                (level <= Level::Warpgroup).then_some(())?;
                *exits.entry((id, edge)).or_default() |= progress == Progress::Open;
            }
            pending.push((to, if is_exit { Progress::Done } else { progress }));
        }
    }
    Some(exits)
}

fn wait_for_all(function: &mut Function) -> [Instruction; 2] {
    [Intrinsic::WgmmaCommit, Intrinsic::WgmmaWait]
        .map(|op| function.instruction(Op::Intrinsic(op), &[Operand::Constant(Type::I32, 0)], &[]))
}

/// Waits after each row of products that add to the same sums.
fn finish_each_row(function: &mut Function) {
    let mut is_added_to = function.types.alongside(false);
    for block in function.blocks.values() {
        let results = block.instructions.iter().filter_map(|it| it.results.last());
        let own = HashSet::<&Value>::from_iter(results);
        let products = block.instructions.iter().filter(|it| is_product(it.op));
        let sums = products.filter_map(|it| it.operands.last()?.value());
        sums.filter(|sum| own.contains(sum))
            .for_each(|sum| is_added_to[sum] = true);
    }
    finish_at_once(function, |it| {
        it.results.last().is_some_and(|&sum| !is_added_to[sum])
    });
}

/// Follows each chosen product with a wait.
fn finish_at_once(function: &mut Function, is_chosen: impl Fn(&Instruction) -> bool) {
    for id in function.blocks.ids() {
        let mut code = Vec::new();
        for mut it in std::mem::take(&mut function.blocks[id].instructions) {
            if !is_product(it.op) || !is_chosen(&it) {
                code.push(it);
                continue;
            }
            let early = Vec::from_iter(
                it.results
                    .iter()
                    .map(|&sum| function.types.push(function.types[sum])),
            );
            let hold = Instruction {
                op: Op::Intrinsic(Intrinsic::Hold),
                operands: early.iter().map(|&it| it.into()).collect(),
                results: std::mem::replace(&mut it.results, early),
                at: it.at,
            };
            code.push(it);
            code.extend(wait_for_all(function));
            code.push(hold);
        }
        function.blocks[id].instructions = code;
    }
}
