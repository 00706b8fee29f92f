//! Puts the bodies of functions in place of calls to them.
//!
//! LLVM has inlined what it could see. That leaves other crates' functions, and large ones. Here
//! the reason to inline is that proofs do not cross a call; NVRTC inlines for speed afterwards.

use super::simplify::simplify;
use crate::ir::*;

/// The instructions of a function that is inlined wherever it is called.
const SMALL: usize = 200;
/// A function that has this many takes in no more, so code cannot grow with the depth of calls.
const LARGE: usize = 20_000;
/// The instructions that NVRTC may add by copying one function into its callers.
const COPIED: usize = 2_000;
/// The locals that a callee may add to the frame of a recursive function.
const FEW_BYTES: u64 = 128;

fn size(function: &Function) -> usize {
    function.instructions().count() + function.blocks.len()
}

/// Inlines the functions that are small or have one caller, unless they are recursive or
/// `#[inline(never)]`.
pub fn run(module: &mut Module) {
    let graph = CallGraph::of(module);
    keep_out_of_recursion(module, &graph);
    let calls = count_calls(module, &graph);
    // Fragments stay in registers only within one function.
    let small = if super::tensor::is_used(module) {
        LARGE
    } else {
        SMALL
    };
    let mut sizes = module.functions.alongside(0);
    for &id in &graph.order {
        let mut function = std::mem::take(&mut module.functions[id]);
        let mut room = LARGE.saturating_sub(size(&function));
        inline_calls(&mut function, |callee| {
            let body = &module.functions[callee];
            let is_wanted = !graph.recursive[callee]
                && !body.never_inline
                && (sizes[callee] <= small || calls[callee] == 1);
            room = room.checked_sub(sizes[callee]).filter(|_| is_wanted)?;
            Some(body)
        });
        simplify(&mut function, &module.data);
        sizes[id] = size(&function);
        module.functions[id] = function;
    }
    limit_copies(module);
}

/// NVRTC inlines nearly all that is left, at a cost that is exponential in the depth of calls.
/// Twenty placeholders in a `write!` took it minutes.
fn limit_copies(module: &mut Module) {
    let graph = CallGraph::of(module);
    let calls = count_calls(module, &graph);
    // The instructions that each function would bring into a caller.
    let mut brought = module.functions.alongside(0);
    for &id in graph.order.iter().filter(|&&id| !graph.recursive[id]) {
        let function = &mut module.functions[id];
        let whole = size(function) + function.callees().map(|it| brought[it]).sum::<usize>();
        // A call between tensor-core steps would serialise them.
        function.never_inline |=
            graph.effects[id].waits.is_none() && whole * calls[id].saturating_sub(1) > COPIED;
        brought[id] = if function.never_inline {
            0
        } else {
            whole.min(LARGE)
        };
    }
}

fn count_calls(module: &Module, graph: &CallGraph) -> Table<FunctionId, usize> {
    let mut calls = module.functions.alongside(0);
    for &id in &graph.order {
        (module.functions[id].callees()).for_each(|callee| calls[callee] += 1);
    }
    calls
}

/// Keeps a callee's large locals out of a recursive function, where each level would have a copy.
/// All formatting through `dyn` is such a function, and a float's digits take over a kilobyte.
fn keep_out_of_recursion(module: &mut Module, graph: &CallGraph) {
    // The bytes that each function may bring into a caller.
    let mut bytes = module.functions.alongside(0);
    for &id in &graph.order {
        let function = &module.functions[id];
        let callees = Vec::from_iter(function.callees());
        if graph.recursive[id] {
            for callee in callees.into_iter().filter(|&it| bytes[it] > FEW_BYTES) {
                module.functions[callee].never_inline = true;
            }
        } else if !function.never_inline {
            let own: u64 = function.slots.values().map(|slot| slot.size).sum();
            bytes[id] = own + callees.iter().map(|&it| bytes[it]).max().unwrap_or(0);
        }
    }
}

/// Inlines each call for which `choose` gives a body. The calls in those bodies stay.
pub fn inline_calls<'a>(
    function: &mut Function,
    mut choose: impl FnMut(FunctionId) -> Option<&'a Function>,
) {
    let mut pool = Vec::new();
    for first in function.blocks.ids() {
        let instructions = std::mem::take(&mut function.blocks[first].instructions);
        let terminator = std::mem::take(&mut function.blocks[first].terminator);
        let mut current = first;
        for instruction in instructions {
            let Op::Call(callee) = instruction.op else {
                function.blocks[current].instructions.push(instruction);
                continue;
            };
            let Some(callee) = choose(callee) else {
                function.blocks[current].instructions.push(instruction);
                continue;
            };
            let after = function.blocks.push(Block {
                parameters: instruction.results,
                ..Block::default()
            });
            let slots = add_slots(function, callee, &mut pool);
            let entry = copy_body(function, callee, &slots, after, instruction.at);
            let enter = Terminator::jump(Edge::new(entry, instruction.operands));
            (function.blocks[current].terminator, current) = (enter, after);
        }
        function.blocks[current].terminator = terminator;
    }
}

/// Gives each of the callee's slots one of the caller's. No two calls run at once, so their large
/// slots come from one `pool`.
fn add_slots(
    function: &mut Function,
    callee: &Function,
    pool: &mut Vec<SlotId>,
) -> Table<SlotId, SlotId> {
    let mut taken = 0;
    let place = |&slot: &Slot| {
        if !slot.is_large() {
            return function.slots.push(slot);
        } else if taken == pool.len() {
            pool.push(function.slots.push(slot));
        }
        let id = pool[taken];
        (function.slots[id], taken) = (function.slots[id].or(slot), taken + 1);
        id
    };
    callee.slots.values().map(place).collect()
}

/// Adds the callee's blocks, which return by going to `after`, and gives the first.
fn copy_body(
    function: &mut Function,
    callee: &Function,
    slots: &Table<SlotId, SlotId>,
    after: BlockId,
    call: Option<LocationId>,
) -> BlockId {
    let values = function.types.len() as u32;
    let entry = BlockId::new(function.blocks.len());
    (callee.types.values()).for_each(|&ty| _ = function.types.push(ty));
    for mut block in callee.blocks.values().cloned() {
        for operand in block.uses_mut() {
            match operand {
                Operand::Value(value) => value.0 += values,
                Operand::Address(Symbol::Slot(slot), _) => *slot = slots[*slot],
                Operand::Address(..) | Operand::Constant(..) => {}
            }
        }
        block.parameters.iter_mut().for_each(|it| it.0 += values);
        for instruction in &mut block.instructions {
            instruction.results.iter_mut().for_each(|it| it.0 += values);
            instruction.at = instruction.at.or(call);
        }
        let terminator = &mut block.terminator;
        terminator
            .edges
            .iter_mut()
            .for_each(|it| it.to.0 += entry.0);
        if terminator.exit == Exit::Return {
            *terminator = Terminator::jump(Edge::new(after, &terminator.operands[..]));
        }
        function.blocks.push(block);
    }
    entry
}
