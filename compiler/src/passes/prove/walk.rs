//! Goes down the dominator tree, so that the facts at each block are those of the tests above it.

use super::prover::{Prover, Stake};
use super::solver::Given;
use crate::ir::*;

impl<'a> Prover<'a> {
    pub fn walk(&mut self) {
        let (flow, doomed) = (&self.survey.flow, &self.survey.doomed);
        let mut children = self.function.blocks.alongside(Vec::new());
        for &block in flow.order.iter().rev().filter(|&&it| !doomed[it]) {
            flow.dominator[block]
                .into_iter()
                .for_each(|parent| children[parent].push(block));
        }
        self.define_positions();
        // Siblings come in reverse postorder, so a join comes after the edges that lead to it.
        let mut pending = vec![Function::ENTRY];
        while let Some(block) = pending.pop() {
            if let Some(parent) = flow.dominator[block] {
                self.go_back(self.ends[parent]);
            }
            self.block = block;
            self.enter(block);
            self.go_through(block);
            self.leave(block);
            pending.append(&mut children[block]);
        }
    }

    /// Notes what follows from taking an edge. A check that goes says nothing new.
    fn take(&mut self, from: BlockId, edge: &Edge) {
        self.stake = Stake::Nothing;
        let terminator = &self.function.blocks[from].terminator;
        let position = terminator.edges.element_offset(edge);
        match (&terminator.exit, position) {
            _ if self.plan.outcomes[from].is_some() => {}
            (Exit::Branch, Some(position)) => self.suppose(terminator.operands[0], position == 0),
            (Exit::Switch(cases), Some(position)) if position < cases.len() => {
                let tested = terminator.operands[0];
                let case = Operand::Constant(self.function.type_of(tested), cases[position]);
                self.resolve_case(tested, cases[position]);
                self.apart(|this| this.suppose_equal(tested, case));
            }
            _ => {}
        }
    }

    fn stake_on(&mut self, value: Value) {
        self.stake = if self.survey.indexes[value] {
            Stake::Index
        } else {
            Stake::Nothing
        };
    }

    fn enter(&mut self, block: BlockId) {
        let survey = self.survey;
        let mut entrances =
            (survey.incoming[block].iter()).filter(|it| !survey.flow.dominates(block, it.0));
        if let (Some(&(from, edge)), None) = (entrances.next(), entrances.next()) {
            self.take(from, edge);
            self.arrive(from, edge);
        }
        let parameters = &self.function.blocks[block].parameters;
        for (position, &parameter) in parameters.iter().enumerate() {
            if survey.relevant[parameter] {
                self.define(parameter, |this| this.joined(block, position));
            }
        }
        if survey.latch_counts[block] > 0 {
            self.enter_loop(block);
        }
        for &parameter in parameters {
            self.stake_on(parameter);
            self.plan_parameter(parameter);
        }
    }

    fn go_through(&mut self, block: BlockId) {
        for instruction in &self.function.blocks[block].instructions {
            for &result in &instruction.results {
                self.stake_on(result);
                if self.survey.relevant[result] {
                    self.evaluate(instruction, result);
                }
                self.plan_instruction(instruction, result);
            }
            self.plan_access(instruction);
        }
    }

    fn leave(&mut self, block: BlockId) {
        let terminator: &'a Terminator = &self.function.blocks[block].terminator;
        if terminator.exit == Exit::Branch {
            let passing = self.survey.passing(terminator);
            self.stake = if passing.is_some() {
                Stake::Check
            } else {
                Stake::Nothing
            };
            // To specialise on any other branch would need a new variant whenever the sizes change. But
            // an extent of several axes is often whole blocks, and its test is then a good part of a stencil.
            let is_extent = block == Function::ENTRY
                && self.module.is_over
                && self.module.block.is_some_and(|shape| shape[1] > 1);
            self.plan.outcomes[block] = [true, false].into_iter().find_map(|outcome| {
                passing
                    .is_none_or(|passing| passing == outcome)
                    .then_some(())?;
                let (shown, given) = self.apart(|this| this.show(terminator.operands[0], outcome));
                (shown && (passing.is_some() || is_extent && outcome || given == Given::NOTHING))
                    .then_some((outcome, given))
            });
        }
        self.ends[block] = self.mark();
        for edge in &terminator.edges {
            let goes_round = self.survey.flow.dominates(edge.to, block);
            let parameters = &self.function.blocks[edge.to].parameters;
            let matters = match goes_round {
                true => parameters.iter().any(|it| self.guessed.contains_key(it)),
                false => {
                    self.entrances(edge.to) > 1
                        && parameters.iter().any(|&it| self.survey.relevant[it])
                }
            };
            if matters && !self.survey.doomed[edge.to] {
                self.take(block, edge);
                match goes_round {
                    true => self.go_round(edge),
                    false => self.arrive(block, edge),
                }
                self.go_back(self.ends[block]);
            }
        }
    }
}
