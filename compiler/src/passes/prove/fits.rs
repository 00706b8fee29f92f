//! Finds the index arithmetic that can be done in `i32`.

use super::prover::Prover;
use super::solver::Sum;
use crate::ir::*;

const SMALL: [i128; 2] = [i32::MIN as i128, i32::MAX as i128];
const NATURAL: [i128; 2] = [0, SMALL[1]];

impl Prover<'_> {
    /// The operand as a signed number, if it is within these limits.
    fn fitting(&mut self, operand: Operand, limits: [i128; 2]) -> Option<Sum> {
        let is_wide = matches!(self.function.type_of(operand), Type::I32 | Type::I64);
        let sum = self.sum(operand);
        (is_wide && self.is_within(sum, limits)).then_some(sum)
    }

    fn is_extended(&self, operand: Operand) -> bool {
        matches!(
            self.survey.definition(operand),
            Some((Op::Cast(Cast::ZeroExtend), _))
        )
    }

    fn all_fit(&mut self, operands: &[Operand], limits: [i128; 2]) -> bool {
        self.attempt(|this| {
            operands
                .iter()
                .all(|&it| this.fitting(it, limits).is_some())
        })
    }

    pub fn plan_parameter(&mut self, parameter: Value) {
        if self.survey.indexes[parameter]
            && self.function.types[parameter] == Type::I64
            && let (Some(_), given) = self.apart(|this| this.fitting(parameter.into(), SMALL))
        {
            self.plan.narrow[parameter] = Some((None, given));
        }
    }

    pub fn plan_instruction(&mut self, instruction: &Instruction, result: Value) {
        if (self.survey.indexes[result] || matches!(instruction.op, Op::Offset(_)))
            && let (Some(op), given) = self.apart(|this| this.narrow_op(instruction, result))
        {
            self.plan.narrow[result] = Some((Some(op), given));
        }
    }

    /// The operation that gives the same number from the operands' low 32 bits.
    fn narrow_op(&mut self, instruction: &Instruction, result: Value) -> Option<Op> {
        use Binary::*;
        let (op, operands) = (instruction.op, &instruction.operands[..]);
        let is_long = self.function.type_of(*operands.last()?) == Type::I64;
        let fits = match (op, operands) {
            (Op::Binary(op @ (Add | Sub | Mul | Shl)), &[a, b]) => return self.exact(op, a, b),
            (Op::Compare(op @ (Compare::ULt | Compare::ULe)), _)
                if self.all_fit(operands, NATURAL) =>
            {
                return Some(Op::Compare(if op == Compare::ULt {
                    Compare::SLt
                } else {
                    Compare::SLe
                }));
            }
            _ if !is_long => false,
            // An index from memory may be any `u32`.
            (Op::Compare(Compare::ULt), &[index, _]) if self.is_extended(index) => {
                self.all_fit(operands, [0, u32::MAX.into()])
            }
            (Op::Offset(_), [_, index]) => self.all_fit(&[*index], SMALL),
            (Op::Select, _) | (Op::Binary(And), [_, Operand::Constant(..)]) => {
                self.all_fit(&[result.into()], SMALL)
            }
            (Op::Binary(LShr), [_, Operand::Constant(_, ..32)])
            | (Op::Binary(UDiv | URem | SDiv | SRem), _) => self.all_fit(operands, NATURAL),
            // Extending the sign keeps both orders.
            (Op::Compare(_) | Op::Binary(And | Or | Xor | UMin | UMax | SMin | SMax), _)
            | (Op::Binary(AShr), [_, Operand::Constant(_, ..32)]) => self.all_fit(operands, SMALL),
            _ => false,
        };
        fits.then_some(op)
    }

    fn exact(&mut self, op: Binary, a: Operand, b: Operand) -> Option<Op> {
        let (x, y) = (self.fitting(a, SMALL)?, self.fitting(b, SMALL)?);
        let is_strided = |it: Operand| it.value().is_some_and(|it| self.plan.strided.contains(&it));
        let (op, result) = match (op, b) {
            // NVRTC would unroll a grid-stride loop, and pay for that with a division in every thread.
            (Binary::Add, Operand::Value(_)) if is_strided(a) || is_strided(b) => (op, x + y),
            (Binary::Add, _) => (Binary::AddExact, x + y),
            (Binary::Sub, _) => (Binary::SubExact, x - y),
            (Binary::Mul, _) => (Binary::MulExact, self.solver.atoms.product(x, y)),
            (Binary::Shl, Operand::Constant(_, amount @ ..31)) => {
                (Binary::MulExact, x * (1 << amount))
            }
            _ => return None,
        };
        self.is_within(result, SMALL).then_some(Op::Binary(op))
    }
}
