//! Writes the loop of batches that a plan describes.

use super::Plan;
use super::early::Reach;
use crate::ir::*;
use crate::passes::counting::{Rounds, Side, Test};
use std::collections::HashMap;

struct Writer<'a> {
    function: &'a mut Function,
    rounds: &'a Rounds<'a>,
    /// The first block of a batch, and the one that is being written.
    header: BlockId,
    block: BlockId,
    /// For each round of a batch, what the loop's values are there.
    values: Vec<HashMap<Value, Operand>>,
}

pub fn write(function: &mut Function, rounds: &Rounds<'_>, plan: &Plan) {
    let variables = &rounds.loops.function.blocks[rounds.header].parameters;
    let header = function.add_block(&function.types_of(variables));
    for &id in &rounds.loops.flow.predecessors[rounds.header] {
        if !rounds.contains(id) {
            let edges = function.blocks[id].terminator.edges.iter_mut();
            (edges.filter(|it| it.to == rounds.header)).for_each(|it| it.to = header);
        }
    }
    let mut writer = Writer {
        function,
        rounds,
        header,
        block: header,
        values: vec![HashMap::new(); plan.rounds],
    };
    let all_pass = writer.counted(plan);
    writer.go_on_if(all_pass);
    for &id in &plan.stages {
        let all_pass = writer.stage(id);
        writer.go_on_if(all_pass);
    }
    writer.copy_rounds(plan);
}

impl Writer<'_> {
    fn emit(&mut self, op: Op, operands: &[Operand], ty: Type) -> Operand {
        self.function.append(self.block, op, operands, ty)
    }

    fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        self.emit(Op::Binary(op), &[a, b], self.function.type_of(a))
    }

    fn constant_like(&self, other: Operand, number: i128) -> Operand {
        Operand::integer(self.function.type_of(other), number)
    }

    fn all(&mut self, conditions: Vec<Operand>) -> Operand {
        (conditions.into_iter()).fold(true.into(), |a, b| self.binary(Binary::And, a, b))
    }

    fn batch_variables(&self) -> Vec<Operand> {
        let parameters = self.function.blocks[self.header].parameters.iter();
        parameters.map(|&it| it.into()).collect()
    }

    /// Otherwise the plain loop takes over, from the start of this batch.
    fn go_on_if(&mut self, condition: Operand) {
        let next = self.function.add_block(&[]);
        let plain = Edge::new(self.rounds.header, self.batch_variables());
        self.function.blocks[self.block].terminator =
            Terminator::branch(condition, Edge::new(next, []), plain);
        self.block = next;
    }

    /// What an operand is in one round. It is worked out here if it has not been. `is_guarded` says
    /// that the tests before it have passed.
    fn in_round(&mut self, round: usize, operand: Operand, is_guarded: bool) -> Operand {
        let Some(value) = operand.value().filter(|&it| self.rounds.defines(it)) else {
            return operand;
        };
        if let Some(&known) = self.values[round].get(&value) {
            return known;
        }
        let Some(original) = self.rounds.loops.definitions[value] else {
            let found = self.variable(round, value);
            self.values[round].insert(value, found);
            return found;
        };
        let operands = original.operands.iter();
        let operands = Vec::from_iter(operands.map(|&it| self.in_round(round, it, is_guarded)));
        let op = self.rounds.early(original).filter(|_| !is_guarded);
        self.copy(round, original, op.unwrap_or(original.op), &operands);
        self.values[round][&value]
    }

    fn copy(&mut self, round: usize, original: &Instruction, op: Op, operands: &[Operand]) {
        let types = self.function.types_of(&original.results);
        let copy = self.function.instruction(op, operands, &types);
        let results = copy.results.iter().map(|&it| Operand::from(it));
        self.values[round].extend(original.results.iter().copied().zip(results));
        let at = original.at;
        (self.function.blocks[self.block].instructions).push(Instruction { at, ..copy });
    }

    /// A parameter of the header that moves by a constant.
    fn variable(&mut self, round: usize, variable: Value) -> Operand {
        let original = self.rounds.loops.function;
        let mut parameters = original.blocks[self.rounds.header].parameters.iter();
        let position = parameters.position(|&it| it == variable);
        let position = position.expect("the plan moves only counted variables");
        if round == 0 {
            return self.batch_variables()[position];
        }
        // With its own step, each is as exact as it was, and so can share an address with the first.
        let latches = self.rounds.blocks.iter();
        let mut edges = latches.flat_map(|&it| &original.blocks[it].terminator.edges);
        let back = edges.find(|it| it.to == self.rounds.header);
        self.in_round(
            round - 1,
            back.expect("it is a loop").arguments[position],
            true,
        )
    }

    /// Whether the tests pass in every round of this batch.
    fn counted(&mut self, plan: &Plan) -> Operand {
        let (mut tests, mut joined) = (Vec::new(), Vec::<Test>::new());
        tests.extend(
            plan.tests
                .iter()
                .map(|&it| (it, self.in_round(0, it.limit, false))),
        );
        tests.extend(plan.reaches.iter().map(|it| (it.test, self.end_of(it))));
        for (test, limit) in tests {
            let limit = self.fitted(test, limit);
            let is_alike = |it: &&mut Test| (it.moving, it.side) == (test.moving, test.side);
            match (joined.iter_mut().find(is_alike), test.side) {
                (Some(same), Side::Below { signed }) => {
                    let least = if signed { Binary::SMin } else { Binary::UMin };
                    same.limit = self.binary(least, same.limit, limit);
                }
                _ => joined.push(Test { limit, ..test }),
            }
        }
        let each = Vec::from_iter(joined.into_iter().map(|test| self.passes_throughout(test)));
        // These are not exact, as the rounds' own may be.
        self.values[0].clear();
        self.all(each)
    }

    /// The first index or pointer at which a load would leave its slice.
    fn end_of(&mut self, reach: &Reach) -> Operand {
        let start = |id| Operand::Address(Symbol::Parameter(id), 0);
        let element = self.rounds.loops.parameters[reach.slice]
            .element
            .unwrap_or(1);
        let mut len = self.emit(
            Op::Load(8),
            &[start(ParameterId(reach.slice.0 + 1))],
            Type::I64,
        );
        if self.function.type_of(reach.test.moving) == Type::Ptr {
            let end = self.emit(Op::Offset(element), &[start(reach.slice), len], Type::Ptr);
            let end = self.number(end);
            return self.binary(
                Binary::Sub,
                end,
                Operand::integer(Type::I64, reach.last_byte),
            );
        }
        for &count in &reach.skipped {
            let mut count = self.in_round(0, count, false);
            if self.function.type_of(count) != Type::I64 {
                count = self.emit(Op::Cast(Cast::SignExtend), &[count], Type::I64);
            }
            len = self.binary(Binary::Sub, len, count);
        }
        self.binary(
            Binary::Sub,
            len,
            Operand::integer(Type::I64, reach.last_byte / element),
        )
    }

    /// The limit, in the type of the number that moves. A lower one only makes a test stricter.
    fn fitted(&mut self, test: Test, limit: Operand) -> Operand {
        let ty = self.function.type_of(test.moving);
        match test.extension {
            Some(cast) => self.narrowed(limit, ty, ty.mask() >> u8::from(cast == Cast::SignExtend)),
            None => self.number(limit),
        }
    }

    fn narrowed(&mut self, limit: Operand, ty: Type, most: u128) -> Operand {
        let limit = self.binary(
            Binary::UMin,
            limit,
            self.constant_like(limit, most.cast_signed()),
        );
        self.emit(Op::Cast(Cast::Truncate), &[limit], ty)
    }

    fn number(&mut self, operand: Operand) -> Operand {
        match self.function.type_of(operand) {
            Type::Ptr => self.emit(Op::Cast(Cast::Bits), &[operand], Type::I64),
            _ => operand,
        }
    }

    /// Moves the limit nearer by as much as the batch moves, which NVRTC then does before the loop.
    fn passes_throughout(&mut self, test: Test) -> Operand {
        use Binary::*;
        let now = self.in_round(0, test.moving, false);
        let (now, limit) = (self.number(now), test.limit);
        let (ty, far) = (
            self.function.type_of(now),
            test.step.abs() * (self.values.len() as i128 - 1),
        );
        let (span, half) = (Operand::integer(ty, far), 1 << (ty.bits() - 1));
        let (op, lesser, greater) = match test.side {
            Side::Apart if test.step > 0 => (Compare::ULt, span, self.binary(Sub, limit, now)),
            Side::Apart => (Compare::ULt, span, self.binary(Sub, now, limit)),
            Side::Below { signed } => {
                let (op, most, least) = match signed {
                    true => (Compare::SLt, SMax, far - half),
                    false => (Compare::ULt, UMax, far),
                };
                let limit = self.binary(most, limit, Operand::integer(ty, least));
                // One that moves down must not pass zero.
                let lowest = if test.step < 0 {
                    self.binary(Sub, now, span)
                } else {
                    now
                };
                (op, lowest, self.binary(Sub, limit, span))
            }
            Side::Above { signed } => {
                let (op, least, most) = match signed {
                    true => (Compare::SLt, SMin, half - 1 - far),
                    false => (Compare::ULt, UMin, -1 - far),
                };
                let limit = self.binary(least, limit, Operand::integer(ty, most));
                (op, self.binary(Add, limit, span), now)
            }
        };
        self.emit(Op::Compare(op), &[lesser, greater], Type::Bool)
    }

    /// Whether the check that ends a block passes in every round.
    fn stage(&mut self, id: BlockId) -> Operand {
        let (rounds, all) = (self.rounds, 0..self.values.len());
        let (condition, stays) = rounds.turn(id).expect("a stage is a check");
        let (index, len) = match (rounds.loops.definition(condition), stays) {
            (Some((Op::Compare(Compare::ULt), &[index, len])), 0)
            | (Some((Op::Compare(Compare::ULe), &[len, index])), 1)
                if rounds.is_invariant(len) && self.function.type_of(len).is_integer() =>
            {
                (index, self.in_round(0, len, true))
            }
            _ => {
                let each = Vec::from_iter(all.map(|round| {
                    let outcome = self.in_round(round, condition, true);
                    self.binary(Binary::Xor, outcome, (stays == 1).into())
                }));
                return self.all(each);
            }
        };
        let (index, len) = match rounds.loops.definition(index) {
            Some((Op::Cast(Cast::ZeroExtend), &[narrow])) => {
                let ty = self.function.type_of(narrow);
                (narrow, self.narrowed(len, ty, ty.mask()))
            }
            _ => (index, len),
        };
        let each = Vec::from_iter(all.map(|round| self.in_round(round, index, true)));
        let most = each
            .into_iter()
            .reduce(|a, b| self.binary(Binary::UMax, a, b));
        self.emit(
            Op::Compare(Compare::ULt),
            &[most.unwrap_or(index), len],
            Type::Bool,
        )
    }

    /// Writes what is left of each round, and goes back for the next batch.
    fn copy_rounds(&mut self, plan: &Plan) {
        let (original, first) = (self.rounds.loops.function, self.rounds.header);
        let mut add_block = |id: BlockId| {
            let types = original.types_of(&original.blocks[id].parameters);
            (id, self.function.add_block(&types))
        };
        let copies =
            (0..plan.rounds).map(|_| plan.blocks.iter().map(|&id| add_block(id)).collect());
        let copies: Vec<HashMap<_, _>> = copies.collect();
        let enter = Edge::new(copies[0][&first], self.batch_variables());
        self.function.blocks[self.block].terminator = Terminator::jump(enter);

        for (round, blocks) in copies.iter().enumerate() {
            let next = copies.get(round + 1).map_or(self.header, |it| it[&first]);
            for &id in &plan.blocks {
                let block = &original.blocks[id];
                self.block = blocks[&id];
                let parameters = &self.function.blocks[self.block].parameters;
                for (&old, &new) in block.parameters.iter().zip(parameters) {
                    self.values[round].entry(old).or_insert(new.into());
                }
                let now = |values: &HashMap<_, _>, it: &Operand| {
                    *it.value().and_then(|it| values.get(&it)).unwrap_or(it)
                };
                for it in &block.instructions {
                    let values = &self.values[round];
                    if !it.results.first().is_some_and(|it| values.contains_key(it)) {
                        let operands = Vec::from_iter(it.operands.iter().map(|it| now(values, it)));
                        self.copy(round, it, it.op, &operands);
                    }
                }
                let mut end = match self.rounds.turn(id).filter(|_| plan.settled.contains(&id)) {
                    Some((_, stays)) => Terminator::jump(block.terminator.edges[stays].clone()),
                    None => block.terminator.clone(),
                };
                end.uses_mut()
                    .for_each(|it| *it = now(&self.values[round], it));
                for edge in &mut end.edges {
                    edge.to = if edge.to == first {
                        next
                    } else {
                        blocks[&edge.to]
                    };
                }
                self.function.blocks[self.block].terminator = end;
            }
        }
    }
}
