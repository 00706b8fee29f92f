//! The values that memory safety depends on: addresses, sizes, checks, and all that they come from.

use super::bounds::bounding_conditions;
use crate::ir::*;
use crate::passes::network::{Network, Node};
use crate::passes::origins::{Origin, Origins, addressed_functions};

struct Nodes {
    values: Table<FunctionId, Table<Value, Node>>,
    results: Table<FunctionId, Vec<Node>>,
    /// NVRTC keeps a slot in registers if it can, so what is stored there is followed too.
    slots: Table<FunctionId, Table<SlotId, Node>>,
    /// What is read from a slot that is not known, and what is written to one.
    any_read: Node,
    any_written: Node,
    always: Node,
}

impl Nodes {
    fn local(&self, origin: Origin, unknown: Node) -> Option<Node> {
        match origin.object {
            Some((owner, Symbol::Slot(slot))) => Some(self.slots[owner][slot]),
            _ => origin.local.then_some(unknown),
        }
    }
}

pub(super) struct Critical {
    nodes: Nodes,
    facts: Vec<bool>,
}

impl Critical {
    pub fn of(module: &Module, origins: &Origins) -> Critical {
        let (mut network, functions) = (Network::default(), &module.functions);
        let mut results = |it: &Function| it.results.iter().map(|_| network.node()).collect();
        let nodes = Nodes {
            results: functions.values().map(&mut results).collect(),
            values: (functions.values().map(|it| network.nodes(&it.types))).collect(),
            slots: (functions.values().map(|it| network.nodes(&it.slots))).collect(),
            any_read: network.node(),
            any_written: network.node(),
            always: network.node(),
        };
        network.raise(nodes.always, true);
        for &slot in nodes.slots.values().flat_map(Table::values) {
            network.link(nodes.any_read, slot);
            network.link(slot, nodes.any_written);
        }
        let addressed = addressed_functions(module);
        for (id, function) in functions.iter().filter(|it| !it.1.blocks.is_empty()) {
            for &result in nodes.results[id].iter().filter(|_| addressed[id]) {
                network.raise(result, true);
            }
            let mut linker = Linker {
                module,
                id,
                origins,
                nodes: &nodes,
                network: &mut network,
            };
            function
                .instructions()
                .for_each(|it| linker.instruction(it));
            linker.edges();
            (bounding_conditions(module, function).into_iter())
                .for_each(|it| linker.needs(nodes.always, it));
        }
        let facts = network.solve();
        Critical { nodes, facts }
    }

    pub fn value(&self, function: FunctionId, value: Value) -> bool {
        self.facts[self.nodes.values[function][value]]
    }

    /// Whether what is written there may be read back as a critical value, by a load that stays plain.
    pub fn contents(&self, origin: Origin) -> bool {
        let node = self.nodes.local(origin, self.nodes.any_written);
        node.is_some_and(|node| self.facts[node])
    }
}

struct Linker<'a> {
    module: &'a Module,
    id: FunctionId,
    origins: &'a Origins,
    nodes: &'a Nodes,
    network: &'a mut Network<bool>,
}

impl Linker<'_> {
    /// If `node` is critical then so is `operand`.
    fn needs(&mut self, node: Node, operand: Operand) {
        if let Operand::Value(value) = operand {
            self.network.link(node, self.nodes.values[self.id][value]);
        }
    }

    fn instruction(&mut self, it: &Instruction) {
        let (nodes, function) = (self.nodes, &self.module.functions[self.id]);
        let results = it.results.iter().map(|&it| nodes.values[self.id][it]);
        let mut outputs = Vec::from_iter(results);
        if let Op::Call(callee) = it.op {
            let parameters = &self.module.functions[callee].blocks[Function::ENTRY].parameters;
            for (&parameter, &operand) in parameters.iter().zip(&it.operands) {
                self.needs(nodes.values[callee][parameter], operand);
            }
            let pairs = outputs.iter().zip(&nodes.results[callee]);
            return pairs.for_each(|(&result, &returned)| self.network.link(result, returned));
        }
        let effects = it.op.effects();
        // Foreign code may trust any argument, and reads them from memory.
        outputs.extend(matches!(it.op, Op::Foreign(_)).then_some(nodes.always));
        if it.op == Op::CallIndirect {
            outputs = vec![nodes.always];
        } else if let Op::Assembly(_) | Op::Cast(Cast::Bits) = it.op {
            // Inline PTX can take an address as a number.
            for &operand in &it.operands {
                if function.type_of(operand) == Type::Ptr {
                    self.needs(nodes.always, operand);
                }
            }
        } else if effects.reads || effects.writes {
            use Intrinsic::{CompareBytes, Copy, Fill, Move, TextWord};
            // The other operands of an access are sizes, if they are not what it writes.
            let (addresses, sizes) = match it.op {
                Op::Intrinsic(Copy | Move | CompareBytes) => (0..2, 2..3),
                Op::Intrinsic(TextWord) => (0..1, 1..3),
                Op::Intrinsic(Fill) => (0..1, 2..3),
                // Any operand of a copy in the background may be an address.
                Op::Intrinsic(op) if op.feature().is_some() && op.effects().waits.is_none() => {
                    (0..0, 0..it.operands.len())
                }
                _ => {
                    let first = it.operands.first().map(|&it| function.type_of(it));
                    (0..usize::from(first == Some(Type::Ptr)), 0..0)
                }
            };
            (addresses.clone().chain(sizes))
                .for_each(|at| self.needs(nodes.always, it.operands[at]));
            let origin = |at: usize| self.origins.get(self.id, it.operands[at]);
            let origins = Vec::from_iter(addresses.map(origin));
            let written = origins.first().filter(|_| effects.writes);
            outputs.extend(written.and_then(|&it| nodes.local(it, nodes.any_written)));
            // A critical load that may be contended is pinned, and nothing is forwarded through that.
            let read = origins
                .iter()
                .skip(usize::from(effects.writes && !effects.orders));
            for &origin in read.filter(|it| !it.is_contended()) {
                if let Some(source) = nodes.local(origin, nodes.any_read) {
                    outputs.iter().for_each(|&it| self.network.link(it, source));
                }
            }
        }
        for output in outputs {
            (it.operands.iter()).for_each(|&operand| self.needs(output, operand));
        }
    }

    fn edges(&mut self) {
        let (nodes, function) = (self.nodes, &self.module.functions[self.id]);
        let (blocks, flow) = (&function.blocks, Flow::of(function));
        let mut incoming = blocks.alongside(Vec::new());
        for &id in &flow.order {
            let terminator = &blocks[id].terminator;
            (terminator.edges.iter()).for_each(|edge| incoming[edge.to].push((id, edge)));
            if terminator.exit == Exit::Return {
                let pairs = nodes.results[self.id].iter().zip(&terminator.operands);
                pairs.for_each(|(&result, &operand)| self.needs(result, operand));
            }
        }
        // A branch between two arguments is a `select`, so its condition is needed too. These stand
        // for the branches that choose the edge into each block, and the edge back to it.
        let choices = [self.network.nodes(blocks), self.network.nodes(blocks)];
        let mut seen_for = blocks.alongside(None);
        for &id in &flow.order[1..] {
            let is_back = |it: &&(BlockId, &Edge)| flow.dominates(id, it.0);
            let (back, forward): (Vec<_>, Vec<_>) = incoming[id].iter().partition(is_back);
            let ways = [(forward, flow.dominator[id]), (back, Some(id))];
            for ((edges, top), choice) in ways.into_iter().zip([choices[0][id], choices[1][id]]) {
                for (position, &parameter) in blocks[id].parameters.iter().enumerate() {
                    let node = nodes.values[self.id][parameter];
                    let argument = |it: &(BlockId, &Edge)| it.1.arguments[position];
                    edges.iter().for_each(|it| self.needs(node, argument(it)));
                    if edges.iter().any(|it| argument(it) != argument(&edges[0])) {
                        self.network.link(node, choice);
                    }
                }
                let mut pending = Vec::from_iter(edges.iter().map(|it| it.0));
                while let Some(from) = pending.pop() {
                    if seen_for[from].replace(choice) == Some(choice) {
                        continue;
                    }
                    (blocks[from].terminator.operands.iter())
                        .for_each(|&it| self.needs(choice, it));
                    if Some(from) != top {
                        (choices.iter()).for_each(|inner| self.network.link(choice, inner[from]));
                        pending.extend(flow.dominator[from]);
                    }
                }
            }
        }
    }
}
