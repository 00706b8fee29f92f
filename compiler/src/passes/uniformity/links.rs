//! The rules by which one disagreement between threads leads to another.

use super::{Level, Uniformity};
use crate::ir::*;
use crate::passes::network::{Network, Node};

pub(super) struct Linker<'a> {
    pub found: &'a Uniformity,
    pub function: &'a Function,
    pub definitions: Table<Value, Option<&'a Instruction>>,
    pub network: Network<Level>,
}

impl Linker<'_> {
    fn link_operand(&mut self, operand: Operand, to: Node) {
        match operand {
            Operand::Value(value) => self.network.link(self.found.nodes.values[value], to),
            Operand::Address(Symbol::Slot(_), _) => self.network.raise(to, Level::Thread),
            Operand::Address(..) | Operand::Constant(..) => {}
        }
    }

    pub fn link_blocks(&mut self) {
        let (found, blocks) = (self.found, &self.function.blocks);
        for &parameter in &blocks[Function::ENTRY].parameters {
            (self.network).raise(found.nodes.values[parameter], Level::Thread);
        }
        for id in blocks.ids().filter(|&id| !found.is_followed(id)) {
            self.network.raise(found.nodes.control[id], Level::Thread);
        }
        let mut incoming = blocks.alongside([Vec::new(), Vec::new()]);
        let restarted = found.paths.restarted_loops(&found.flow);
        for &id in &found.flow.order {
            let parting = self.link_terminator(id);
            for edge in &blocks[id].terminator.edges {
                // Threads that meet at a loop's header are otherwise all entering it, or all going back.
                let goes_back = found.flow.dominates(edge.to, id) && !restarted[edge.to];
                incoming[edge.to][usize::from(goes_back)].push((parting, edge));
            }
        }
        for &id in &found.flow.order {
            (incoming[id].iter()).for_each(|edges| self.link_parameters(id, edges));
        }
    }

    /// Gives the node of who agrees on taking an onward edge, of the threads that stay.
    fn link_terminator(&mut self, id: BlockId) -> Node {
        let Uniformity { nodes, paths, .. } = self.found;
        let (blocks, onward) = (&self.function.blocks, &paths.onward[id]);
        let (terminator, choice) = (&blocks[id].terminator, nodes.choice[id]);
        self.network.link(nodes.control[id], choice);
        if terminator.edges.len() > 1 {
            self.link_operand(terminator.operands[0], choice);
        }
        let may_leave = self.found.may_leave(self.function, id);
        let meeting = paths.meeting(id);
        for &to in onward {
            self.network.link(nodes.presence[id], nodes.presence[to]);
            if may_leave {
                self.network.link(choice, nodes.presence[to]);
            }
            if self.found.first_panic[id].is_some() {
                self.network.raise(nodes.presence[to], Level::Thread);
            }
            for split in paths.until(to, meeting) {
                self.network.link(choice, nodes.control[split]);
            }
            for split in paths.until(to, paths.postdominator(id)) {
                self.network.link(nodes.control[id], nodes.control[split]);
            }
        }
        if onward.len() > 1 {
            choice
        } else {
            nodes.control[id]
        }
    }

    fn link_parameters(&mut self, id: BlockId, incoming: &[(Node, &Edge)]) {
        let nodes = &self.found.nodes;
        for (position, &parameter) in self.function.blocks[id].parameters.iter().enumerate() {
            let node = nodes.values[parameter];
            // This is also why a counter differs after a loop that threads leave in different rounds.
            self.network.link(nodes.control[id], node);
            // Threads that were split still agree if they all bring the same argument.
            let usual = incoming.last().map(|(_, edge)| edge.arguments[position]);
            for &(parting, edge) in incoming {
                self.link_operand(edge.arguments[position], node);
                if Some(edge.arguments[position]) != usual {
                    self.network.link(parting, node);
                }
            }
        }
    }

    pub fn link_instruction(&mut self, block: BlockId, it: &Instruction, effects: Effects) {
        let nodes = &self.found.nodes;
        // The branches of a callee are not followed, and it may hold waits for smaller groups too.
        let is_call = matches!(it.op, Op::Call(_) | Op::CallIndirect);
        let steps: &[Node] = match effects.waits {
            None => &[],
            Some(Group::Warp) => &[nodes.warp_calls],
            Some(Group::Warpgroup) if !is_call => &[nodes.warp_calls],
            Some(Group::Block | Group::Cluster | Group::Grid) if !is_call => &[nodes.barriers],
            Some(_) => &[nodes.barriers, nodes.warp_calls],
        };
        for &step in steps {
            match is_call {
                true => self.network.raise(step, Level::Thread),
                false => self.network.link(nodes.control[block], step),
            }
        }
        let operands = match effects.waits {
            None => &it.operands[..],
            Some(Group::Warp) if !is_call => &it.operands[..1],
            Some(_) => &[],
        };
        let level = match effects.spread {
            Spread::Operands | Spread::Block => Level::Block,
            Spread::Warpgroup => Level::Warpgroup,
            Spread::Warp => Level::Warp,
            Spread::Thread => Level::Thread,
        };
        for &result in &it.results {
            let node = nodes.values[result];
            if let Some(numbers) = self.found.lanes.get(result.into()) {
                self.network.raise(node, numbers.level());
                continue;
            }
            if let Some((factor, rest)) =
                self.found
                    .lanes
                    .quotient(self.function, &self.definitions, it)
            {
                self.network.raise(node, rest);
                self.link_operand(factor, node);
                continue;
            }
            self.network.raise(node, level);
            // A roll call that pairs with another says no in every thread, and that is known.
            if effects.waits != Some(Group::Warpgroup) || is_call {
                steps.iter().for_each(|&step| self.network.link(step, node));
            }
            operands.iter().for_each(|&it| self.link_operand(it, node));
        }
    }
}
