//! Writes the offset of an element of a view as one would by hand.
//!
//! `v[[y - 1, x]]` is at `(y - 1) * w + x`. As `(y * w + x) - w` it shares its work with its neighbours.

use super::expand::{add, replace};
use crate::ir::*;

/// How many terms of a sum are looked at.
const TERMS: u32 = 8;

/// Replaces each `view_offset`.
pub fn run(module: &mut Module) {
    let is_offset = |it: &Instruction| it.op == Op::Intrinsic(Intrinsic::ViewOffset);
    for function in (module.functions.values_mut()).filter(|it| it.instructions().any(is_offset)) {
        let binary = |it: &Option<&Instruction>| match (it.as_ref()?.op, &it.as_ref()?.operands[..])
        {
            (Op::Binary(op), &[a, b]) => Some((op, a, b)),
            _ => None,
        };
        let definitions = function.definitions().values().map(binary).collect();
        replace(function, |function, op, offset, code| {
            let mut writer = Writer {
                function,
                code,
                definitions: &definitions,
                steps: Vec::new(),
            };
            (op == Intrinsic::ViewOffset).then(|| writer.regrouped(offset))
        });
    }
}

struct Writer<'a> {
    function: &'a mut Function,
    code: &'a mut Vec<Instruction>,
    definitions: &'a Table<Value, Option<(Binary, Operand, Operand)>>,
    /// The constants that have been taken out of indices, each with its stride.
    steps: Vec<(Operand, Operand)>,
}

impl Writer<'_> {
    fn apply(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        add(self.function, self.code, Op::Binary(op), &[a, b], Type::I64)
    }

    fn definition(&self, operand: Operand) -> Option<(Binary, Operand, Operand)> {
        *self.definitions.get(operand.value()?)?
    }

    fn regrouped(&mut self, offset: Operand) -> Operand {
        let mut sum = self.without_steps(offset, TERMS);
        for (step, stride) in std::mem::take(&mut self.steps) {
            let distance = self.apply(Binary::Mul, stride, step);
            sum = self.apply(Binary::Add, sum, distance);
        }
        sum
    }

    fn without_steps(&mut self, sum: Operand, terms: u32) -> Operand {
        let before = self.steps.len();
        let (op, a, b) = match self.definition(sum) {
            Some((Binary::Add, a, b)) if terms > 0 => (
                Binary::Add,
                self.without_steps(a, terms - 1),
                self.without_steps(b, terms - 1),
            ),
            Some((Binary::Mul, a, b)) => match self.index(a, b) {
                Some(index) => (Binary::Mul, index, b),
                None => (Binary::Mul, a, self.index(b, a).unwrap_or(b)),
            },
            _ => return sum,
        };
        match self.steps.len() == before {
            true => sum,
            false => self.apply(op, a, b),
        }
    }

    /// An index without the constant that has been added to it, if one has.
    fn index(&mut self, index: Operand, stride: Operand) -> Option<Operand> {
        let (Binary::Add, rest, step @ Operand::Constant(..)) = self.definition(index)? else {
            return None;
        };
        self.steps.push((step, stride));
        Some(rest)
    }
}
