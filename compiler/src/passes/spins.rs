//! Ends the loops that wait for a thread that has panicked.
//!
//! A loop may wait if it has an atomic step, and a branch in it depends on that or on memory, and its
//! rounds are not counted. In a kernel that can panic, each round of such a loop asks whether it waits in vain.

use super::counting::Loops;
use crate::ir::*;

/// Guards every loop that may wait. It adds ways out, so it comes before the passes about threads.
pub fn run(module: &mut Module) {
    let graph = CallGraph::of(module);
    if !graph.panics[Module::KERNEL] || !graph.effects[Module::KERNEL].orders {
        return;
    }
    // Nobody sees it, since only a launch's first panic is recorded.
    let message = module
        .messages
        .push(Message::fixed("another thread has panicked"));
    for &id in &graph.order {
        let function = &mut module.functions[id];
        let heads = heads_of_waits(&Loops::of(function, &module.parameters), &graph);
        if heads.is_empty() {
            continue;
        }
        let slot = function.slots.push(Slot { size: 4, align: 4 });
        let (rounds, stop) = (
            Operand::Address(Symbol::Slot(slot), 0),
            function.add_block(&[]),
        );
        function.blocks[stop].terminator.exit = Exit::Panic(message);
        let zero = function.instruction(
            Op::Store(4),
            &[rounds, Operand::Constant(Type::I32, 0)],
            &[],
        );
        function.blocks[Function::ENTRY]
            .instructions
            .insert(0, zero);
        for head in heads {
            let rest = function.split_off_body(head);
            let in_vain = function.append(
                head,
                Op::Intrinsic(Intrinsic::WaitsInVain),
                &[rounds],
                Type::Bool,
            );
            function.blocks[head].terminator =
                Terminator::branch(in_vain, Edge::new(stop, []), Edge::new(rest, []));
        }
    }
}

/// The values that may depend on what another thread has done.
fn observed(function: &Function, graph: &CallGraph) -> Table<Value, bool> {
    let (mut users, mut pending) = (function.types.alongside(Vec::new()), Vec::<Value>::new());
    for block in function.blocks.values() {
        for instruction in &block.instructions {
            let is_parameter = matches!(
                instruction.operands[..],
                [Operand::Address(Symbol::Parameter(_), _)]
            ) && matches!(instruction.op, Op::Load(_));
            let effects = graph.effects_of(instruction.op);
            if effects.reads && !is_parameter || effects.waits.is_some() {
                pending.extend(&instruction.results);
            }
            let values = instruction.operands.iter().filter_map(|it| it.value());
            values.for_each(|it| users[it].extend(&instruction.results));
        }
        for edge in &block.terminator.edges {
            for (&to, from) in function.blocks[edge.to]
                .parameters
                .iter()
                .zip(&edge.arguments)
            {
                from.value().into_iter().for_each(|it| users[it].push(to));
            }
        }
    }
    let mut observed = function.types.alongside(false);
    while let Some(value) = pending.pop() {
        observed[value] = true;
        pending.append(&mut users[value]);
    }
    observed
}

/// A block of each cycle that may wait.
fn heads_of_waits(loops: &Loops<'_>, graph: &CallGraph) -> Vec<BlockId> {
    let Loops { function, flow, .. } = loops;
    let observed = observed(function, graph);
    // For each loop, and last for the whole function: whether it has a step, and such a branch.
    let mut has = vec![(false, false); flow.loops.len() + 1];
    for &id in &flow.order {
        let block = &function.blocks[id];
        let retry = Op::Intrinsic(Intrinsic::AtomicRetry);
        let operations = || block.instructions.iter().map(|it| it.op);
        let steps = operations().any(|op| op != retry && graph.effects_of(op).orders);
        // The loops around a retried exchange do not wait at its branch.
        let retries = !steps
            && operations().any(|op| op == retry)
            && block.successors().any(|to| flow.dominates(to, id));
        // A check, as of an index that was loaded, is not what a loop waits at.
        let goes_on =
            |to: &BlockId| !matches!(function.blocks[*to].terminator.exit, Exit::Panic(_));
        let condition = block.terminator.operands.first().and_then(|it| it.value());
        let chooses = block.successors().filter(goes_on).count() > 1
            && !retries
            && condition.is_some_and(|it| observed[it]);
        for around in flow.loops_around(id).chain([flow.loops.len()]) {
            has[around] = (has[around].0 || steps, has[around].1 || chooses);
        }
    }
    for (position, has) in has.iter_mut().enumerate().take(flow.loops.len()) {
        has.0 = has.0 && !loops.rounds(position).is_some_and(|it| it.is_counted());
    }
    let (mut is_passed, mut heads) = (function.blocks.alongside(false), Vec::new());
    for &id in &flow.order {
        is_passed[id] = true;
        for to in function.blocks[id].successors().filter(|&to| is_passed[to]) {
            let natural = flow.innermost[to].filter(|_| flow.dominates(to, id));
            heads.extend((has[natural.unwrap_or(flow.loops.len())] == (true, true)).then_some(to));
        }
    }
    heads.sort();
    heads.dedup();
    heads
}
