//! Merges the copies of a wait that rustc has put in two arms of a branch.
//!
//! Both arms go to one copy, which then sends each thread back to its own arm. Every thread runs the
//! same operations in the same order as before, so it does not matter whether the two were ever one.

mod repair;

use super::origins::Origins;
use super::simplify::simplify;
use super::tensor::retest::aligned_to;
use super::uniformity::{Level, Uniformity};
use crate::ir::*;

/// Each round merges one more wait of a row of them. A row of `.aligned` instructions gets as many
/// more as it needs, since to leave one apart is a panic.
const MOST_ROUNDS: usize = 64;
/// How many blocks after a wait its copy is looked for.
const REACH: usize = 1024;

/// A block, and the position of an instruction in it.
type Place = (BlockId, usize);

/// Merges the waits that threads may reach apart.
pub fn run(module: &mut Module) {
    let graph = CallGraph::of(module);
    let mut pending = Vec::from_iter(module.functions.ids());
    pending.retain(|&id| {
        let waits = |it: &&Instruction| graph.effects_of(it.op).waits.is_some();
        module.functions[id].instructions().filter(waits).count() > 1
    });
    let instructions = module.functions.values().flat_map(Function::instructions);
    let aligned = instructions.filter_map(|it| aligned_to(it.op)).count();
    for _ in 0..MOST_ROUNDS + aligned {
        if pending.is_empty() {
            return;
        }
        let origins = Origins::of(module);
        pending.retain(|&id| {
            let uniformity = Uniformity::within(module, id, &graph, &origins);
            let function = &mut module.functions[id];
            let pairs = find_pairs(function, &graph, &uniformity);
            if !pairs.is_empty() {
                merge_all(function, &pairs);
                simplify(function, &module.data);
            }
            !pairs.is_empty()
        });
    }
}

fn are_copies(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    // Lanes with different masks need not wait for each other, and must not be made to.
    let has_mask = a.op.effects().waits == Some(Group::Warp);
    (a.op, a.at) == (b.op, b.at)
        && function.types_of(&a.operands) == function.types_of(&b.operands)
        && function.types_of(&a.results) == function.types_of(&b.results)
        && (!has_mask || a.operands[0] == b.operands[0])
}

/// Pairs in one loop, of which neither leads to the other within a round. No two pairs overlap in
/// the order of the blocks. So merging them makes no new cycle.
fn find_pairs(function: &Function, graph: &CallGraph, uniformity: &Uniformity) -> Vec<[Place; 2]> {
    let (blocks, flow) = (&function.blocks, &uniformity.flow);
    let mut apart = blocks.alongside(Vec::new());
    for &id in &flow.order {
        for (position, it) in blocks[id].instructions.iter().enumerate() {
            let needed = match graph.effects_of(it.op).waits {
                None => continue,
                Some(Group::Warp) => aligned_to(it.op).unwrap_or(Level::Warp),
                Some(Group::Warpgroup) => Level::Warpgroup,
                Some(_) => Level::Block,
            };
            if uniformity.control(id) > needed {
                apart[id].push((position, it));
            }
        }
    }
    let mut reached_from = blocks.alongside(None);
    let mut pair_from = |rank: usize| {
        let first = flow.order[rank];
        reached_from[first] = Some(first);
        let mut others = Vec::new();
        for (rank, &id) in flow.order.iter().enumerate().skip(rank + 1).take(REACH) {
            if (flow.predecessors[id].iter()).any(|&from| reached_from[from] == Some(first)) {
                reached_from[id] = Some(first);
            } else if flow.innermost[id] == flow.innermost[first] {
                others.extend(
                    apart[id]
                        .iter()
                        .map(|&(position, it)| (rank, (id, position), it)),
                );
            }
        }
        apart[first].iter().find_map(|&(position, wait)| {
            let &(rank, copy, _) = others.iter().find(|it| are_copies(function, wait, it.2))?;
            Some((rank, [(first, position), copy]))
        })
    };
    let (mut pairs, mut next) = (Vec::new(), 0);
    for (rank, &id) in flow.order.iter().enumerate() {
        if rank >= next
            && !apart[id].is_empty()
            && let Some((last, pair)) = pair_from(rank)
        {
            pairs.push(pair);
            next = last + 1;
        }
    }
    pairs
}

/// A wait that has been taken out from between two blocks. Its results are the second's parameters.
struct Cut {
    before: BlockId,
    wait: Instruction,
    after: BlockId,
}

fn cut(function: &mut Function, (before, position): Place) -> Cut {
    let after = function.add_block(&[]);
    let block = &mut function.blocks[before];
    let mut rest = Block {
        parameters: Vec::new(),
        instructions: block.instructions.split_off(position + 1),
        terminator: std::mem::replace(
            &mut block.terminator,
            Terminator::jump(Edge::new(after, [])),
        ),
    };
    let wait = block.instructions.remove(position);
    rest.parameters.clone_from(&wait.results);
    function.blocks[after] = rest;
    Cut {
        before,
        wait,
        after,
    }
}

fn merge_all(function: &mut Function, pairs: &[[Place; 2]]) {
    let cuts = Vec::from_iter(pairs.iter().map(|pair| pair.map(|it| cut(function, it))));
    let flow = Flow::of(function);
    let conditions = Vec::from_iter(
        cuts.iter()
            .map(|it| separating_condition(function, &flow, it)),
    );
    for (mut pair, condition) in cuts.into_iter().zip(conditions) {
        if let Some((_, false)) = condition {
            pair.reverse();
        }
        merge(function, pair, condition.map(|it| it.0));
    }
    repair::run(function, &flow);
}

/// A condition that tells which of the two a thread is at, and its value at the first.
fn separating_condition(
    function: &Function,
    flow: &Flow,
    pair: &[Cut; 2],
) -> Option<(Operand, bool)> {
    let [a, b] = [pair[0].before, pair[1].before];
    let mut dominators = std::iter::successors(Some(a), |&it| flow.dominator[it]);
    let branch = &function.blocks[dominators.find(|&it| flow.dominates(it, b))?].terminator;
    let is_behind = |edge: usize, block| {
        let to = branch.edges[edge].to;
        flow.predecessors[to].len() == 1 && flow.dominates(to, block)
    };
    let fits = |&edge: &usize| is_behind(edge, a) && is_behind(1 - edge, b);
    let edge = (branch.exit == Exit::Branch).then(|| (0..2).find(fits))??;
    Some((branch.operands[0], edge == 0))
}

fn merge(function: &mut Function, [first, second]: [Cut; 2], is_first: Option<Operand>) {
    let joined = function.add_block(&[]);
    let mut edges = [Edge::new(joined, []), Edge::new(joined, [])];
    let mut either = |a: Operand, b: Operand| {
        if a == b {
            return a;
        }
        let parameter = function.types.push(function.type_of(a));
        function.blocks[joined].parameters.push(parameter);
        edges[0].arguments.push(a);
        edges[1].arguments.push(b);
        parameter.into()
    };
    let mut wait = first.wait;
    for (a, &b) in wait.operands.iter_mut().zip(&second.wait.operands) {
        *a = either(*a, b);
    }
    let is_first = is_first.unwrap_or_else(|| either(true.into(), false.into()));
    for (before, edge) in [first.before, second.before].into_iter().zip(edges) {
        function.blocks[before].terminator = Terminator::jump(edge);
    }
    for result in &mut wait.results {
        *result = function.types.push(function.types[*result]);
    }
    let results = Vec::from_iter(wait.results.iter().map(|&it| Operand::from(it)));
    let [then, otherwise] = [first.after, second.after].map(|to| Edge::new(to, &results[..]));
    function.blocks[joined].instructions.push(wait);
    function.blocks[joined].terminator = Terminator::branch(is_first, then, otherwise);
}
