//! Works out a lane's share of each address of `ldmatrix` and `cp.async` once, before the loop that uses it.
//!
//! Fragments take so many registers that NVRTC would rather work a swizzle out again in every round. Here an
//! address is cut into its terms, and those that depend on the thread's place but not on the round are
//! added up early and [held](Intrinsic::Hold). What is left is the same for the whole warp. Likewise,
//! the tests of whether a round's tiles are whole become one comparison with a held limit.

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

/// The order in which an address's terms are added.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Kind {
    Held,
    Changing,
    Launch,
    Constant,
}

/// Each sum of an address and a term that a block has made so far.
type Steps = HashMap<(Operand, Term), Operand>;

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

/// The operations that hold a value of a type, and their results' types.
fn holding(ty: Type) -> Vec<(Op, Type)> {
    let (hold, cast) = (Op::Intrinsic(Intrinsic::Hold), Op::Cast(Cast::Bits));
    match ty {
        Type::Ptr => vec![(cast, Type::I64), (hold, Type::I64), (cast, ty)],
        _ => vec![(hold, ty)],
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
        let mut steps = Steps::new();
        for mut it in std::mem::take(&mut self.function.blocks[id].instructions) {
            for &position in addresses(it.op) {
                it.operands[position] = self.regroup(id, it.operands[position], &mut steps);
            }
            self.function.blocks[id].instructions.push(it);
        }
        if self.function.blocks[id].terminator.exit == Exit::Branch
            && let Some(test) = self.one_test(id)
        {
            self.function.blocks[id].terminator.operands[0] = test;
        }
    }

    /// A block's condition as one comparison, if it has several parts, and all that changes in them is
    /// one number, which has to be below some limits.
    fn one_test(&mut self, id: BlockId) -> Option<Operand> {
        let mut pending = self.function.blocks[id].terminator.operands.clone();
        let (mut fixed, mut limits, mut tested) = (Vec::new(), Vec::new(), None);
        while let Some(part) = pending.pop() {
            if self.source(part).is_some() {
                fixed.push(part);
                continue;
            }
            let it = self.definitions[part.value()?].clone()?;
            match (it.op, &it.operands[..]) {
                (Op::Binary(Binary::And), both) if fixed.len() + limits.len() < 32 => {
                    pending.extend(both)
                }
                (Op::Compare(op @ (Compare::SLt | Compare::ULt)), &[number, limit])
                    if *tested.get_or_insert((op, number)) == (op, number) =>
                {
                    self.source(limit)?;
                    limits.push(limit);
                }
                _ => return None,
            }
        }
        let (op, number) = tested.filter(|_| fixed.len() + limits.len() > 1)?;
        let ty = self.function.type_of(number);
        matches!(ty, Type::I32 | Type::I64).then_some(())?;
        let (least, never) = match op {
            Compare::SLt => (Binary::SMin, Operand::Constant(ty, 1 << (ty.bits() - 1))),
            _ => (Binary::UMin, Operand::Constant(ty, 0)),
        };
        let mut limit = self.hoist(limits[0]);
        for &other in &limits[1..] {
            let operands = vec![limit, self.hoist(other)];
            limit = self.add(Op::Binary(least), operands, ty);
        }
        for part in fixed {
            let operands = vec![self.hoist(part), limit, never];
            limit = self.add(Op::Select, operands, ty);
        }
        let limit = self.hold(limit);
        Some(
            self.function
                .append(id, Op::Compare(op), &[number, limit], Type::Bool),
        )
    }

    /// The same address, with its terms in order.
    fn regroup(&mut self, id: BlockId, address: Operand, steps: &mut Steps) -> Operand {
        let (ty, mut terms) = (self.function.type_of(address), Vec::new());
        self.cut(address, &mut terms);
        let mut kinds = Vec::from_iter(terms.into_iter().map(|term| match self.source(term.0) {
            Some(_) if self.function.type_of(term.0) == Type::Ptr => (Kind::Held, term),
            Some(Source::Position) => (Kind::Held, term),
            None => (Kind::Changing, term),
            Some(Source::Launch) if term.0.constant().is_some() => (Kind::Constant, term),
            Some(Source::Launch) => (Kind::Launch, term),
        }));
        kinds.sort_by_key(|it| it.0);
        let (held, rest) = kinds.split_at(kinds.partition_point(|it| it.0 == Kind::Held));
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
        for &(kind, (term, scale)) in rest {
            sum = match steps.get(&(sum, (term, scale))) {
                Some(&known) => known,
                None => {
                    let next = match kind == Kind::Launch && ty == Type::Ptr {
                        true => self.stride(id, sum, (term, scale)),
                        false => self.function.append(id, step(scale), &[sum, term], ty),
                    };
                    steps.insert((sum, (term, scale)), next);
                    next
                }
            };
        }
        sum
    }

    /// Moves a pointer on. It is held too, or NVRTC would turn a row of such sums into dearer products.
    fn stride(&mut self, id: BlockId, pointer: Operand, (term, scale): Term) -> Operand {
        let mut count = self.hoist(term);
        if self.function.type_of(count) != Type::I64 {
            count = self.add(Op::Cast(Cast::SignExtend), vec![count], Type::I64);
        }
        let factors = vec![count, Operand::Constant(Type::I64, scale.into())];
        let bytes = self.add(Op::Binary(Binary::Mul), factors, Type::I64);
        let bytes = self.hold(bytes);
        let next = self
            .function
            .append(id, Op::Offset(1), &[pointer, bytes], Type::Ptr);
        (holding(Type::Ptr).into_iter())
            .fold(next, |it, (op, ty)| self.function.append(id, op, &[it], ty))
    }

    fn hold(&mut self, value: Operand) -> Operand {
        let steps = holding(self.function.type_of(value));
        steps
            .into_iter()
            .fold(value, |it, (op, ty)| self.add(op, vec![it], ty))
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
                self.cut_index((index, scale), terms);
            }
            _ => terms.push((sum, 1)),
        }
    }

    /// An index is signed, so only a sum that cannot overflow has terms.
    fn cut_index(&self, (index, scale): Term, terms: &mut Vec<Term>) {
        match index.value().and_then(|it| self.definitions[it].as_ref()) {
            Some(it) if it.op == Op::Binary(Binary::AddExact) && terms.len() < 32 => {
                it.operands
                    .iter()
                    .for_each(|&part| self.cut_index((part, scale), terms));
            }
            _ => terms.push((index, scale)),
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
