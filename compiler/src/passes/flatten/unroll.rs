//! Puts copies of a loop's body before the loop, one for each round that it seems to make.
//!
//! The last copy leads on to the loop itself, so a wrong count changes no result. With the right one
//! every test folds, and the loop is never reached.

use crate::ir::*;
use crate::passes::simplify::simplify;
use std::collections::{BTreeMap, HashMap};

const MOST_ROUNDS: usize = 256;
/// The instructions that a function may come to.
const LARGE: usize = 100_000;
/// The blocks that are followed to count the rounds of one loop.
const MOST_STEPS: usize = 50_000;

fn is_hint(it: &Instruction) -> bool {
    it.op == Op::Intrinsic(Intrinsic::Unroll) && it.operands[0].constant() == Some(0)
}

/// Unrolls the innermost loops that can be, and says whether there were any.
pub(super) fn run(function: &mut Function, data: &Table<DataId, Data>) -> bool {
    let flow = Flow::of(function);
    let mut members = vec![Vec::new(); flow.loops.len()];
    let mut is_marked = vec![false; flow.loops.len()];
    for &id in &flow.order {
        flow.loops_around(id).for_each(|it| members[it].push(id));
        if let Some(inner) = flow.innermost[id] {
            is_marked[inner] |= function.blocks[id].instructions.iter().any(is_hint);
        }
    }
    let mut order = Vec::from_iter((0..flow.loops.len()).filter(|&it| is_marked[it]));
    order.sort_by_key(|&it| members[it].len());
    let mut room = LARGE.saturating_sub(function.instructions().count());
    // The loop that each block is being unrolled with, and the rounds of those loops.
    let (mut owners, mut chosen) = (function.blocks.alongside(None), Vec::new());
    for position in order {
        let blocks = &members[position];
        let size = |&id: &BlockId| function.blocks[id].instructions.len() + 1;
        if blocks.iter().all(|&id| owners[id].is_none())
            && let Some(copies) = count(function, &flow, position)
            && let Some(left) = room.checked_sub(copies * blocks.iter().map(size).sum::<usize>())
        {
            blocks.iter().for_each(|&id| owners[id] = Some(position));
            chosen.push((position, copies));
            room = left;
        }
    }
    if chosen.is_empty() {
        return false;
    }
    spill_escapes(function, &owners);
    for (position, copies) in chosen {
        for &id in members[position]
            .iter()
            .filter(|&&id| flow.innermost[id] == Some(position))
        {
            function.blocks[id].instructions.retain(|it| !is_hint(it));
        }
        peel(function, &members[position], copies);
    }
    // The spilled values get their parameters only where the copies that are left need them.
    simplify(function, data);
    true
}

/// How often the header is run, if the constants that the loop starts with decide that.
fn count(function: &Function, flow: &Flow, position: usize) -> Option<usize> {
    let header = flow.loops[position].header;
    let is_within = |id| flow.loops_around(id).any(|it| it == position);
    let outside = flow.predecessors[header]
        .iter()
        .filter(|&&it| !is_within(it));
    let mut edges = outside.flat_map(|&it| &function.blocks[it].terminator.edges);
    let mut edge = edges.find(|it| it.to == header)?;
    let (mut known, mut rounds) = (HashMap::<Value, Option<u128>>::new(), 0);
    let bits = |known: &HashMap<_, _>, it: &Operand| match *it {
        Operand::Value(value) => known.get(&value).copied().flatten(),
        other => other.constant(),
    };
    for _ in 0..MOST_STEPS {
        rounds += usize::from(edge.to == header);
        if !is_within(edge.to) || rounds > MOST_ROUNDS + 1 {
            return (!is_within(edge.to)).then_some(rounds);
        }
        let block = &function.blocks[edge.to];
        let arguments = Vec::from_iter(edge.arguments.iter().map(|it| bits(&known, it)));
        known.extend(block.parameters.iter().copied().zip(arguments));
        for it in block.instructions.iter().filter(|it| it.results.len() == 1) {
            let operand =
                |operand: &Operand| Some((function.type_of(*operand), bits(&known, operand)?));
            let operands: Option<Vec<_>> = it.operands.iter().map(operand).collect();
            let result =
                operands.and_then(|all| evaluate(it.op, &all, function.types[it.results[0]]));
            known.insert(it.results[0], result);
        }
        let end = &block.terminator;
        let staying = end.edges.iter().filter(|it| is_within(it.to));
        let likely = staying.min_by_key(|it| flow.loops_around(it.to).count());
        edge = end
            .edge_for(end.operands.first().and_then(|it| bits(&known, it)))
            .or(likely)?;
    }
    None
}

/// Sends through a slot each value that is defined in one of the loops and used outside it.
fn spill_escapes(function: &mut Function, owners: &Table<BlockId, Option<usize>>) {
    let mut homes = function.types.alongside(None);
    for (id, block) in function.blocks.iter() {
        block
            .definitions()
            .for_each(|value| homes[value] = owners[id]);
    }
    let mut slots = BTreeMap::new();
    for id in function.blocks.ids() {
        let mut block = std::mem::take(&mut function.blocks[id]);
        let mut loads = BTreeMap::new();
        for operand in block.uses_mut() {
            let escapes = |&it: &Value| homes[it].is_some() && homes[it] != owners[id];
            let Some(value) = operand.value().filter(escapes) else {
                continue;
            };
            let ty = function.types[value];
            let (size, align) = (ty.bytes(), ty.bytes());
            let slot = *slots
                .entry(value)
                .or_insert_with(|| function.slots.push(Slot { size, align }));
            let address = [Operand::Address(Symbol::Slot(slot), 0)];
            let load = loads
                .entry(value)
                .or_insert_with(|| function.instruction(Op::Load(align), &address, &[ty]));
            *operand = load.results[0].into();
        }
        block.instructions.splice(..0, loads.into_values());
        function.blocks[id] = block;
    }
    for id in function.blocks.ids().filter(|&id| owners[id].is_some()) {
        for value in Vec::from_iter(function.blocks[id].definitions()) {
            if let Some(&slot) = slots.get(&value) {
                let operands = [Operand::Address(Symbol::Slot(slot), 0), value.into()];
                let store =
                    function.instruction(Op::Store(function.slots[slot].align), &operands, &[]);
                function.blocks[id].instructions.push(store);
            }
        }
    }
}

/// The first of `blocks` is the header.
fn peel(function: &mut Function, blocks: &[BlockId], copies: usize) {
    let (header, first) = (blocks[0], function.blocks.len());
    let places = HashMap::<BlockId, usize>::from_iter(blocks.iter().copied().zip(0..));
    let copy_of = |copy: usize, place: usize| match copy < copies {
        true => BlockId::new(first + copy * blocks.len() + place),
        false => header,
    };
    for id in function.blocks.ids().filter(|id| !places.contains_key(id)) {
        let edges = function.blocks[id].terminator.edges.iter_mut();
        edges
            .filter(|it| it.to == header)
            .for_each(|it| it.to = copy_of(0, 0));
    }
    let defined = Vec::from_iter(
        blocks
            .iter()
            .flat_map(|&id| function.blocks[id].definitions()),
    );
    for copy in 0..copies {
        let renew = |&old: &Value| (old, function.types.push(function.types[old]));
        let renamed = HashMap::<Value, Value>::from_iter(defined.iter().map(renew));
        for &id in blocks {
            let mut block = function.blocks[id].clone();
            for operand in block.uses_mut() {
                if let Operand::Value(value) = operand {
                    *value = *renamed.get(value).unwrap_or(value);
                }
            }
            let results = block.instructions.iter_mut().flat_map(|it| &mut it.results);
            (block.parameters.iter_mut().chain(results)).for_each(|it| *it = renamed[it]);
            for edge in &mut block.terminator.edges {
                if let Some(&place) = places.get(&edge.to) {
                    edge.to = copy_of(copy + usize::from(place == 0), place);
                }
            }
            function.blocks.push(block);
        }
    }
}
