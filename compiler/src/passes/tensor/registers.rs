//! Keeps a kernel's `setmaxnreg`s only if they are sure to complete.
//!
//! A warpgroup that asks for more registers waits until others have given some up. So each warpgroup
//! has to come to its one request whole, before it waits for anything, and the requests have to fit.

use crate::ir::*;
use crate::passes::uniformity::{Level, Uniformity};

const REQUEST: Op = Op::Intrinsic(Intrinsic::SetRegisters);
const IN_A_MULTIPROCESSOR: u32 = 64 << 10;

/// Tells each request how many registers the kernel starts with, or else drops them all.
pub fn run(module: &mut Module, min_blocks: Option<u32>) {
    if !super::has(module, |op| op == Intrinsic::SetRegisters) {
        return;
    }
    let start = starting_registers(module, min_blocks.unwrap_or(1));
    for id in module.functions.ids() {
        for block in module.functions[id].blocks.values_mut() {
            block.instructions.retain_mut(|it| match start {
                _ if it.op != REQUEST => true,
                Some(start) if id == Module::KERNEL => {
                    it.operands[1] = Operand::integer(Type::I32, start);
                    true
                }
                _ => false,
            });
        }
    }
}

/// `None` unless the requests are safe.
fn starting_registers(module: &Module, blocks: u32) -> Option<u32> {
    let threads = module
        .max_threads
        .filter(|&it| it % 128 == 0 && module.block == Some([it, 1, 1]))?;
    let start = Some(IN_A_MULTIPROCESSOR / (threads * blocks) / 8 * 8).filter(|&it| it < 256)?;
    let (kernel, uniformity) = (&module.functions[Module::KERNEL], Uniformity::of(module));
    let mut total = 0;
    for first in (0..threads as usize).step_by(128) {
        total += request_of(kernel, &uniformity, first)?.unwrap_or(start);
    }
    (total <= threads / 128 * start).then_some(start)
}

/// What the warpgroup that starts at a thread asks for, if it asks. `None` if that is not sure.
fn request_of(kernel: &Function, uniformity: &Uniformity, thread: usize) -> Option<Option<u32>> {
    // The request that it has come to, and whether all of it is still sure to come to one.
    let mut pending = vec![(Function::ENTRY, None, true)];
    let (mut seen, mut request) = (std::collections::HashSet::new(), None);
    while let Some(state @ (id, mut made, mut is_sure)) = pending.pop() {
        if !seen.insert(state) {
            continue;
        }
        let block = &kernel.blocks[id];
        for it in &block.instructions {
            if it.op == REQUEST {
                let count = it.operands[0].constant()? as u32;
                (is_sure && made.is_none() && *request.get_or_insert((id, count)) == (id, count))
                    .then_some(())?;
                made = Some(count);
            }
            let effects = it.op.effects();
            is_sure &= !effects.orders
                && effects.waits.is_none()
                && !matches!(it.op, Op::Intrinsic(op) if op.feature().is_some());
        }
        let condition = block
            .terminator
            .operands
            .first()
            .filter(|_| block.terminator.edges.len() > 1);
        let numbers = condition.and_then(|&it| uniformity.lanes.get(it));
        let agreed =
            numbers.filter(|it| (thread..thread + 128).all(|other| it.of(other) == it.of(thread)));
        if let Some(edge) = block
            .terminator
            .edge_for(agreed.map(|it| it.of(thread).into()))
        {
            pending.push((edge.to, made, is_sure));
            continue;
        }
        // Only a choice that the whole block makes before any request may skip one.
        let is_unanimous = uniformity.is_followed(id) && uniformity.choice(id) == Level::Block;
        let leaves = |to| is_unanimous && made.is_none() && !leads_to_request(kernel, to);
        let onward = Vec::from_iter(block.successors().filter(|&to| !leaves(to)));
        pending.extend(
            onward
                .iter()
                .map(|&to| (to, made, is_sure && onward.len() == 1)),
        );
    }
    Some(request.map(|it| it.1))
}

fn leads_to_request(kernel: &Function, start: BlockId) -> bool {
    let (mut seen, mut pending) = (kernel.blocks.alongside(false), vec![start]);
    while let Some(id) = pending.pop() {
        if kernel.blocks[id]
            .instructions
            .iter()
            .any(|it| it.op == REQUEST)
        {
            return true;
        } else if !std::mem::replace(&mut seen[id], true) {
            pending.extend(kernel.blocks[id].successors());
        }
    }
    false
}
