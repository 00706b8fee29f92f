//! Works out a lane's share of each address of `ldmatrix` and `cp.async` once, before the loop that uses it.
//!
//! Fragments take so many registers that NVRTC would rather work a swizzle out again in every round. Here an
//! address is cut into its terms, and those that depend on the thread's place but not on the round are
//! added up early and [held](Intrinsic::Hold). What is left is the same for the whole warp.

use crate::ir::*;
use crate::passes::merge::harmless;
use std::collections::HashMap;

/// An operand, and the bytes that each one of it stands for in a pointer.
type Term = (Operand, u64);

/// What a value that is the same in every round depends on.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Source {
    Launch,
    Position,
}

struct Hoister<'a> {
    parameters: &'a Table<ParameterId, Parameter>,
    function: &'a mut Function,
    definitions: Table<Value, Option<Instruction>>,
    is_in_loop: Table<Value, bool>,
    sources: HashMap<Value, Option<Source>>,
    /// The block before the loop, and what has been added to it.
    before: BlockId,
    added: HashMap<(Op, Vec<Operand>, Type), Operand>,
}

fn addresses(op: Op) -> &'static [usize] {
    match op {
        Op::Intrinsic(Intrinsic::LoadMatrices) => &[1],
        Op::Intrinsic(Intrinsic::CopyAsync) => &[0, 1],
        _ => &[],
    }
}

/// Rewrites the addresses in each of the kernel's loops that has a product.
pub fn run(module: &mut Module) {
    let function = &mut module.functions[Module::KERNEL];
    if function
        .instructions()
        .all(|it| addresses(it.op).is_empty())
    {
        return;
    }
    let flow = Flow::of(function);
    for (position, found) in flow.loops.iter().enumerate() {
        let blocks = Vec::from_iter(
            flow.order
                .iter()
                .copied()
                .filter(|&id| flow.innermost[id] == Some(position)),
        );
        let mut instructions = blocks
            .iter()
            .flat_map(|&id| &function.blocks[id].instructions);
        let (Some(before), true) = (
            flow.dominator[found.header],
            instructions.any(|it| it.op == Op::Intrinsic(Intrinsic::Mma)),
        ) else {
            continue;
        };
        let mut is_in_loop = function.types.alongside(false);
        for &id in flow
            .order
            .iter()
            .filter(|&&id| flow.loops_around(id).any(|it| it == position))
        {
            function.blocks[id]
                .definitions()
                .for_each(|it| is_in_loop[it] = true);
        }
        let mut hoister = Hoister {
            parameters: &module.parameters,
            definitions: function
                .definitions()
                .values()
                .map(|it| it.cloned())
                .collect(),
            function,
            is_in_loop,
            sources: HashMap::new(),
            before,
            added: HashMap::new(),
        };
        blocks.into_iter().for_each(|id| hoister.rewrite(id));
    }
    crate::passes::simplify::simplify(function, &module.data);
}

impl Hoister<'_> {
    fn rewrite(&mut self, id: BlockId) {
        for mut it in std::mem::take(&mut self.function.blocks[id].instructions) {
            for &position in addresses(it.op) {
                it.operands[position] = self.regroup(id, it.operands[position]);
            }
            self.function.blocks[id].instructions.push(it);
        }
    }

    /// The same address, as the held terms, then those that change, and then those of the launch.
    fn regroup(&mut self, id: BlockId, address: Operand) -> Operand {
        let (ty, mut terms) = (self.function.type_of(address), Vec::new());
        self.cut(address, &mut terms);
        let mut kinds = Vec::from_iter(terms.into_iter().map(|term| match self.source(term.0) {
            Some(_) if self.function.type_of(term.0) == Type::Ptr => (0, term),
            Some(Source::Position) => (0, term),
            None => (1, term),
            Some(Source::Launch) => (2 + u8::from(term.0.constant().is_some()), term),
        }));
        kinds.sort_by_key(|it| it.0);
        let (held, rest) = kinds.split_at(kinds.partition_point(|it| it.0 == 0));
        let starts_well = held
            .first()
            .is_some_and(|it| self.function.type_of(it.1.0) == ty);
        if !starts_well {
            return address;
        }
        let step = |scale| {
            if ty == Type::Ptr {
                Op::Offset(scale)
            } else {
                Op::Binary(Binary::Add)
            }
        };
        let mut sum = self.hoist(held[0].1.0);
        for &(_, (term, scale)) in &held[1..] {
            let operands = vec![sum, self.hoist(term)];
            sum = self.add(step(scale), operands, ty);
        }
        sum = self.hold(sum);
        for &(_, (term, scale)) in rest {
            sum = self.function.append(id, step(scale), &[sum, term], ty);
        }
        sum
    }

    fn hold(&mut self, sum: Operand) -> Operand {
        const HOLD: Op = Op::Intrinsic(Intrinsic::Hold);
        if self.function.type_of(sum) != Type::Ptr {
            return self.add(HOLD, vec![sum], Type::I32);
        }
        let steps = [
            (Op::Cast(Cast::Bits), Type::I64),
            (HOLD, Type::I64),
            (Op::Cast(Cast::Bits), Type::Ptr),
        ];
        steps
            .into_iter()
            .fold(sum, |value, (op, ty)| self.add(op, vec![value], ty))
    }

    fn cut(&self, sum: Operand, terms: &mut Vec<Term>) {
        let definition = sum.value().and_then(|it| self.definitions[it].as_ref());
        match definition.map(|it| (it.op, &it.operands[..])) {
            Some((Op::Binary(Binary::Add | Binary::AddExact), &[a, b])) if terms.len() < 32 => {
                self.cut(a, terms);
                self.cut(b, terms);
            }
            Some((Op::Offset(scale), &[pointer, index])) => {
                self.cut(pointer, terms);
                terms.push((index, scale));
            }
            _ => terms.push((sum, 1)),
        }
    }

    /// `None` if it can change from round to round.
    fn source(&mut self, operand: Operand) -> Option<Source> {
        let Operand::Value(value) = operand else {
            return Some(Source::Launch);
        };
        if let Some(&known) = self.sources.get(&value) {
            return known;
        }
        let definition = self.definitions[value]
            .clone()
            .filter(|it| self.early(it).is_some());
        let source = match definition {
            None => (!self.is_in_loop[value]).then_some(Source::Position),
            Some(it) if matches!(it.op, Op::Intrinsic(_)) => it
                .operands
                .iter()
                .all(|it| it.value().is_none())
                .then_some(Source::Position),
            Some(it) => (it.operands.iter())
                .try_fold(Source::Launch, |most, &it| Some(most.max(self.source(it)?))),
        };
        self.sources.insert(value, source);
        source
    }

    fn early(&self, it: &Instruction) -> Option<Op> {
        match it.op {
            _ if it.results.len() != 1 => None,
            Op::Intrinsic(
                Intrinsic::ThreadIndex | Intrinsic::BlockIndex | Intrinsic::SharedAddress,
            ) => Some(it.op),
            _ => harmless(it, self.parameters).filter(|op| !op.effects().pinned),
        }
    }

    /// The same value before the loop.
    fn hoist(&mut self, operand: Operand) -> Operand {
        let Some(value) = operand.value().filter(|&it| self.is_in_loop[it]) else {
            return operand;
        };
        let it = self.definitions[value].clone().expect("it does not change");
        let operands = Vec::from_iter(it.operands.iter().map(|&it| self.hoist(it)));
        self.add(
            self.early(&it).expect("it is harmless"),
            operands,
            self.function.types[value],
        )
    }

    fn add(&mut self, op: Op, operands: Vec<Operand>, ty: Type) -> Operand {
        let entry = self.added.entry((op, operands, ty));
        *entry.or_insert_with_key(|(_, operands, _)| {
            self.function.append(self.before, op, operands, ty)
        })
    }
}
