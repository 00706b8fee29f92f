//! The numbers of a loop that each round moves by a constant, and the tests on them.
//!
//! Unlike the prover, this looks only at the loop's own instructions, and assumes nothing of wrapping.

use super::merge::harmless;
use crate::ir::*;
use std::collections::BTreeSet;

/// How far a definition is followed.
const DEPTH: u32 = 8;

/// What is needed to look at the loops of one function.
pub(super) struct Loops<'a> {
    pub function: &'a Function,
    pub flow: Flow,
    pub definitions: Table<Value, Option<&'a Instruction>>,
    pub doomed: Table<BlockId, bool>,
    pub parameters: &'a Table<ParameterId, Parameter>,
    homes: Table<Value, BlockId>,
    /// The position of each block in the flow's order.
    ranks: Table<BlockId, usize>,
}

/// A loop that has one way round.
pub(super) struct Rounds<'a> {
    pub loops: &'a Loops<'a>,
    pub header: BlockId,
    /// In reverse postorder, with those of the loops within it.
    pub blocks: Vec<BlockId>,
    position: usize,
    latch: BlockId,
    /// What a round adds to each of the header's parameters, if that is a constant.
    steps: Vec<(Value, i128)>,
}

/// What a number has to be for the loop to go on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Below { signed: bool },
    Above { signed: bool },
    Apart,
}

/// A test that passes if `moving` is strictly on one side of `limit`, which the loop does not change.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub moving: Operand,
    pub step: i128,
    pub side: Side,
    pub limit: Operand,
    /// How `moving` is extended, if the limit is wider. The side is then unsigned and below.
    pub extension: Option<Cast>,
}

impl<'a> Loops<'a> {
    pub fn of(function: &'a Function, parameters: &'a Table<ParameterId, Parameter>) -> Self {
        let flow = Flow::of(function);
        let mut homes = function.types.alongside(Function::ENTRY);
        let mut ranks = function.blocks.alongside(0);
        for (rank, &id) in flow.order.iter().enumerate() {
            ranks[id] = rank;
            (function.blocks[id].definitions()).for_each(|value| homes[value] = id);
        }
        Loops {
            function,
            definitions: function.definitions(),
            doomed: flow.doomed(function),
            flow,
            homes,
            ranks,
            parameters,
        }
    }

    /// The loop at a position in the flow's list.
    pub fn rounds(&'a self, position: usize) -> Option<Rounds<'a>> {
        let (flow, header) = (&self.flow, self.flow.loops[position].header);
        let mut latches =
            (flow.predecessors[header].iter()).filter(|&&it| flow.dominates(header, it));
        let latch = *latches.next().filter(|_| latches.next().is_none())?;
        let mut rounds = Rounds {
            loops: self,
            header,
            blocks: Vec::new(),
            position,
            latch,
            steps: Vec::new(),
        };
        rounds.blocks = self.reached_from(header, |it| rounds.contains(it));
        let edges = &self.function.blocks[latch].terminator.edges;
        let next = &edges.iter().find(|it| it.to == header)?.arguments;
        let pairs = self.function.blocks[header].parameters.iter().zip(next);
        let step = |(&variable, &next)| Some((variable, self.distance(variable, next, DEPTH)?));
        rounds.steps = pairs.filter_map(step).collect();
        Some(rounds)
    }

    /// The blocks that lie on ways from one through only those that are wanted, in reverse postorder.
    pub fn reached_from(
        &self,
        first: BlockId,
        is_wanted: impl Fn(BlockId) -> bool,
    ) -> Vec<BlockId> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![first]);
        while let Some(id) = pending.pop() {
            if is_wanted(id) && found.insert(self.ranks[id]) {
                pending.extend(self.function.blocks[id].successors());
            }
        }
        found.into_iter().map(|it| self.flow.order[it]).collect()
    }

    pub fn definition(&self, operand: Operand) -> Option<(Op, &'a [Operand])> {
        let instruction = self.definitions[operand.value()?]?;
        Some((instruction.op, &instruction.operands))
    }

    /// The constant that has been added to a variable to get `to`.
    fn distance(&self, variable: Value, to: Operand, depth: u32) -> Option<i128> {
        use Binary::{Add, AddExact, Sub, SubExact};
        if to == variable.into() {
            let ty = self.function.types[variable];
            return (!ty.is_float() && matches!(ty.bits(), 8..=64)).then_some(0);
        }
        let (op, &[from, Operand::Constant(ty, bits)]) = self.definition(to)? else {
            return None;
        };
        let scale = match op {
            Op::Binary(Add | AddExact) => 1,
            Op::Binary(Sub | SubExact) => -1,
            Op::Offset(scale) => scale.into(),
            _ => return None,
        };
        let before = self.distance(variable, from, depth.checked_sub(1)?)?;
        before.checked_add(ty.signed(bits).checked_mul(scale)?)
    }
}

impl Rounds<'_> {
    pub fn contains(&self, block: BlockId) -> bool {
        (self.loops.flow.loops_around(block)).any(|it| it == self.position)
    }

    pub fn defines(&self, value: Value) -> bool {
        self.contains(self.loops.homes[value])
    }

    pub fn step_of(&self, variable: Value) -> Option<i128> {
        Some(self.steps.iter().find(|it| it.0 == variable)?.1)
    }

    /// The condition and the edge that stays, if each round comes to this block and may leave there.
    pub fn turn(&self, id: BlockId) -> Option<(Operand, usize)> {
        let (loops, terminator) = (self.loops, &self.loops.function.blocks[id].terminator);
        let (Exit::Branch, [a, b]) = (&terminator.exit, &terminator.edges[..]) else {
            return None;
        };
        let is_turn = self.contains(a.to) != self.contains(b.to)
            && loops.flow.dominates(id, self.latch)
            && loops.flow.innermost[id] == Some(self.position);
        is_turn.then(|| (terminator.operands[0], usize::from(self.contains(b.to))))
    }

    /// The tests at a [turn](Self::turn), if it has no other kind.
    pub fn tests_at(&self, id: BlockId) -> Option<Vec<Test>> {
        let (condition, stays) = self.turn(id)?;
        self.tests(condition, stays == 0, DEPTH)
    }

    /// Whether it ends, other than by a panic, after a number of rounds that is fixed when it begins.
    pub fn is_counted(&self) -> bool {
        let leaves = |to| !self.contains(to) && !self.loops.doomed[to];
        let ends = |&&id: &&BlockId| self.loops.function.blocks[id].successors().any(leaves);
        let mut ends = self.blocks.iter().filter(ends).peekable();
        ends.peek().is_some() && ends.all(|&id| self.tests_at(id).is_some())
    }

    /// Whether an operand is the same in every round, and is harmless to work out before any.
    pub fn is_invariant(&self, operand: Operand) -> bool {
        self.is_invariant_within(operand, DEPTH)
    }

    fn is_invariant_within(&self, operand: Operand, depth: u32) -> bool {
        let Some(value) = operand.value().filter(|&it| self.defines(it)) else {
            return true;
        };
        self.loops.definitions[value].is_some_and(|it| {
            depth > 0
                && self.early(it).is_some()
                && (it.operands.iter()).all(|&it| self.is_invariant_within(it, depth - 1))
        })
    }

    /// What does the work of an instruction before the tests that guard it.
    pub fn early(&self, instruction: &Instruction) -> Option<Op> {
        harmless(instruction, self.loops.parameters).filter(|it| !it.effects().pinned)
    }

    /// What each round adds to an operand, apart from wrapping.
    fn step(&self, operand: Operand, depth: u32) -> Option<i128> {
        use Binary::*;
        if self.is_invariant(operand) {
            return Some(0);
        }
        let Some((op, operands)) = self.loops.definition(operand) else {
            return self.step_of(operand.value()?);
        };
        let step = |operand| self.step(operand, depth.checked_sub(1)?);
        match (op, operands) {
            (Op::Binary(Add | AddExact), &[a, b]) => step(a)?.checked_add(step(b)?),
            (Op::Binary(Sub | SubExact), &[a, b]) => step(a)?.checked_sub(step(b)?),
            (Op::Binary(Mul | MulExact), &[a, Operand::Constant(ty, bits)]) => {
                step(a)?.checked_mul(ty.signed(bits))
            }
            (Op::Binary(Shl), &[a, Operand::Constant(_, amount @ ..8)]) => {
                step(a)?.checked_mul(1 << amount)
            }
            (Op::Cast(Cast::Truncate), &[a]) => step(a),
            _ => None,
        }
    }

    /// Tests that, if all pass, give a condition this outcome.
    fn tests(&self, condition: Operand, outcome: bool, depth: u32) -> Option<Vec<Test>> {
        use Compare::*;
        let (depth, never) = (depth.checked_sub(1)?, Operand::from(!outcome));
        let both = |a, first, b| {
            Some([self.tests(a, first, depth)?, self.tests(b, outcome, depth)?].concat())
        };
        let (op, a, b) = match (self.loops.definition(condition)?, outcome) {
            ((Op::Binary(Binary::Xor), &[a, Operand::Constant(_, bit)]), _) => {
                return self.tests(a, outcome != (bit == 1), depth);
            }
            ((Op::Binary(Binary::And), &[a, b]), true)
            | ((Op::Binary(Binary::Or), &[a, b]), false) => return both(a, outcome, b),
            ((Op::Select, &[test, a, b]), _) if b == never => return both(test, true, a),
            ((Op::Select, &[test, a, b]), _) if a == never => return both(test, false, b),
            ((Op::Compare(op), &[a, b]), true) => (op, a, b),
            ((Op::Compare(op), &[a, b]), false) => (op, b, a),
            _ => return None,
        };
        let signed = matches!(op, SLt | SLe);
        let sides = match op {
            ULt | ULe | SLt | SLe => [Side::Below { signed }, Side::Above { signed }],
            Eq | Ne if (op == Ne) == outcome => [Side::Apart; 2],
            _ => return None,
        };
        let test = self
            .test(a, sides[0], b)
            .or_else(|| self.test(b, sides[1], a));
        Some(vec![test?])
    }

    pub fn test(&self, moving: Operand, side: Side, limit: Operand) -> Option<Test> {
        const BELOW: Side = Side::Below { signed: false };
        let (moving, side, extension) = match (self.loops.definition(moving), side) {
            (
                Some((Op::Cast(cast @ (Cast::ZeroExtend | Cast::SignExtend)), &[narrow])),
                BELOW | Side::Apart,
            ) => (narrow, BELOW, Some(cast)),
            _ => (moving, side, None),
        };
        let step = self.step(moving, DEPTH)?;
        let is_known = match side {
            Side::Below { signed } => step > 0 || !signed,
            Side::Above { .. } => step < 0,
            Side::Apart => true,
        };
        let bits = self.loops.function.type_of(moving).bits();
        let is_known = is_known && step != 0 && matches!(bits, 8..=64);
        (is_known && self.is_invariant(limit)).then_some(Test {
            moving,
            step,
            side,
            limit,
            extension,
        })
    }
}
