//! Runs a counted loop several rounds at a time, with its checks made once for them all.
//!
//! A check is a way out of a loop, so NVRTC does not unroll it, and each load waits for a branch.
//!
//! ```text
//! for j in start..end { sum += values[j] * x[columns[j]] }
//! ```
//!
//! gets a loop before it that asks whether `j + 7` is below `end` and both lengths, loads eight
//! columns, asks whether the greatest is within `x`, and then does eight rounds with no test. On any
//! other answer, nothing has happened yet, and the first loop takes over. So that one does the last
//! rounds, and every panic that was tested for.

mod early;
mod unroll;

use super::counting::{Loops, Rounds, Test};
use super::origins::Origins;
use super::simplify::simplify;
use crate::ir::*;
use early::{Judge, Reach};

/// The most rounds of a batch, and its most instructions.
const ROUNDS: usize = 8;
const INSTRUCTIONS: usize = 512;
/// The most instructions that one function gains.
const GROWTH: usize = 4096;

/// How one loop is batched.
struct Plan {
    rounds: usize,
    /// The blocks to copy: the loop's, and those on the way to its panics.
    blocks: Vec<BlockId>,
    /// The tests on the numbers that it counts.
    tests: Vec<Test>,
    /// Those that keep its early loads in bounds.
    reaches: Vec<Reach>,
    /// The blocks whose other checks are made early, in order.
    stages: Vec<BlockId>,
    /// Those, and the blocks of the tests.
    settled: Vec<BlockId>,
}

/// Batches the innermost loops of the kernel's own function that have checks.
pub fn run(module: &mut Module) {
    let mut kernel = module.functions[Module::KERNEL].clone();
    let loops = Loops::of(&module.functions[Module::KERNEL], &module.parameters);
    let has_checks = loops.doomed.values().any(|&it| it);
    if loops.flow.loops.is_empty() || !has_checks {
        return;
    }
    let (origins, mut room) = (Origins::of(module), GROWTH);
    for rounds in (0..loops.flow.loops.len()).filter_map(|it| loops.rounds(it)) {
        if let Some(plan) = plan(&rounds, &origins, &mut room) {
            unroll::write(&mut kernel, &rounds, &plan);
        }
    }
    if room < GROWTH {
        simplify(&mut kernel, &module.data);
        module.functions[Module::KERNEL] = kernel;
    }
}

fn plan(rounds: &Rounds<'_>, origins: &Origins, room: &mut usize) -> Option<Plan> {
    let Loops { function, flow, .. } = rounds.loops;
    let is_copied = |it| rounds.contains(it) || rounds.loops.doomed[it];
    let blocks = rounds.loops.reached_from(rounds.header, is_copied);
    let instructions = |blocks: &[BlockId]| {
        Vec::from_iter(
            blocks
                .iter()
                .flat_map(|&it| &function.blocks[it].instructions),
        )
    };
    let (body, size) = (instructions(&rounds.blocks), instructions(&blocks).len());
    let origin = |it: &Instruction| origins.get(Module::KERNEL, it.operands[0]);
    let is_access = |it: &Instruction| matches!(it.op, Op::Load(_) | Op::Store(_));
    // A local array gets into registers only if NVRTC unrolls all of the loop.
    let rules_out = |it: &&Instruction| {
        it.op.effects().waits.is_some()
            || it.op == Op::Intrinsic(Intrinsic::Unroll)
            || is_access(it) && origin(it).local
    };
    let is_innermost = |&it: &BlockId| flow.innermost[it] == flow.innermost[rounds.header];
    let is_suitable = rounds.blocks.iter().all(is_innermost)
        && rounds.is_counted()
        && body.iter().any(|it| is_access(it))
        && !instructions(&blocks).iter().any(rules_out);
    // Rounds that branch cannot overlap, so more of them would gain little.
    let straight = straight_start(rounds);
    let most = ROUNDS >> usize::from(straight.len() < rounds.blocks.len());
    let count = 1 << (INSTRUCTIONS / size.max(1)).clamp(1, most).ilog2();
    if !is_suitable || count == 1 {
        return None;
    }

    let mut plan = Plan {
        rounds: count,
        blocks,
        tests: Vec::new(),
        reaches: Vec::new(),
        stages: Vec::new(),
        settled: Vec::new(),
    };
    for &id in &rounds.blocks {
        if let Some(tests) = rounds.tests_at(id) {
            plan.tests.extend(tests);
            plan.settled.push(id);
        }
    }
    let judge = Judge {
        rounds,
        origins,
        writes: body.iter().any(|it| it.op.effects().writes),
    };
    for id in straight {
        if let Some((condition, _)) = rounds.turn(id).filter(|_| !plan.settled.contains(&id)) {
            // A later load may be safe only because of this check.
            let Some(reaches) = judge.needs(condition) else {
                break;
            };
            plan.reaches.extend(reaches);
            plan.stages.push(id);
            plan.settled.push(id);
        }
    }
    let is_check =
        |&id: &BlockId| (function.blocks[id].successors()).any(|it| rounds.loops.doomed[it]);
    let fits = |test: &Test| {
        let bits = function.type_of(test.moving).bits();
        test.step.unsigned_abs() < (1 << (bits - 1)) / count as u128
    };
    let mut tests = plan
        .tests
        .iter()
        .chain(plan.reaches.iter().map(|it| &it.test));
    let is_wanted = plan.settled.iter().any(is_check) && tests.all(fits);
    *room = room
        .checked_sub(count * size.max(1))
        .filter(|_| is_wanted)?;
    Some(plan)
}

/// The blocks that a round goes through before it first has a choice within the loop.
fn straight_start(rounds: &Rounds<'_>) -> Vec<BlockId> {
    let Loops { function, flow, .. } = rounds.loops;
    let next = |&id: &BlockId| {
        let edges = &function.blocks[id].terminator.edges;
        let stays = rounds
            .turn(id)
            .map(|it| it.1)
            .or((edges.len() == 1).then_some(0));
        Some(edges[stays?].to).filter(|&it| flow.predecessors[it].len() == 1)
    };
    std::iter::successors(Some(rounds.header), next).collect()
}
