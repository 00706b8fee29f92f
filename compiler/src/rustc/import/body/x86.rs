//! The arithmetic that every x86-64 has, which crates therefore use with no test for it.
//!
//! `core::arch` writes most of SSE and SSE2 as plain vector code. These are the rest, less the
//! approximate reciprocals, whose results differ between processors.

use super::{Body, Step, Typed, refuse};
use crate::ir::*;
use crate::rustc::llvm::Lane;

/// The predicates of `cmpps`, by their numbers.
const PREDICATES: [&str; 8] = ["oeq", "olt", "ole", "uno", "une", "uge", "ugt", "ord"];

impl Body<'_, '_> {
    pub(super) fn host_intrinsic(
        &mut self,
        name: &str,
        values: &[Typed],
        results: &[Lane],
    ) -> Step<Vec<Operand>> {
        let unknown = || refuse(format!("use the host's instruction `{name}`"));
        let prefixes = ["x86.sse.", "x86.sse2.", "x86."];
        let operation = prefixes.iter().find_map(|it| name.strip_prefix(it));
        let (Some(operation), Some(&to)) = (operation, results.last()) else {
            return unknown();
        };
        let (operation, shape) = operation.split_once('.').unwrap_or((operation, ""));
        let mut lanes = match (operation, values) {
            ("addcarry" | "subborrow", [carry, a, b]) => {
                self.with_carry(operation == "addcarry", carry.only()?, a.only()?, b.only()?)
            }
            // Each gives its second operand for a NaN, and for two zeros.
            ("min" | "max", [_, _]) => self.per_lane(values, |body, _, it| {
                let predicate = if operation == "min" { "olt" } else { "ogt" };
                let wins = body.compare_floats(predicate, it[0], it[1])?;
                Ok(body.select(wins, it[0], it[1]))
            })?,
            ("cmp", [_, _, number]) => {
                let Some(number @ 0..8) = number.only()?.constant() else {
                    return unknown();
                };
                self.per_lane(values, |body, lane, it| {
                    let holds = body.compare_floats(PREDICATES[number as usize], it[0], it[1])?;
                    let mask = body.resize(holds, Lane::with_bits(lane.bits)?.ty, Cast::SignExtend);
                    Ok(body.retype(mask, lane.ty))
                })?
            }
            (_, [a, b]) if let Some((_, relation)) = operation.split_once("comi") => {
                let predicate = format!("o{relation}").replace("oneq", "une");
                let holds = self.compare_floats(&predicate, a.operands[0], b.operands[0])?;
                return Ok(vec![self.resize(holds, to.ty, Cast::ZeroExtend)]);
            }
            ("cvtsd2ss", [a, b]) => {
                let first = self.one(Op::Cast(Cast::Float), &b.operands[..1], to.ty);
                [&[first], &a.operands[1..]].concat()
            }
            (_, [a]) if operation.starts_with("cvt") && to.ty.is_integer() => {
                let mut lanes = vec![Operand::Constant(to.ty, 0); results.len()];
                for (lane, &float) in lanes.iter_mut().zip(&a.operands) {
                    *lane = self.whole(float, operation.starts_with("cvtt"), to.ty)?;
                }
                lanes
            }
            ("psll" | "psrl" | "psra", [a, count]) => self.shift_all(operation, a, count)?,
            ("packsswb" | "packssdw" | "packuswb", [a, b]) => {
                let (least, greatest) = match operation {
                    "packuswb" => (0, to.mask()),
                    _ => (!(to.mask() >> 1), to.mask() >> 1),
                };
                let narrow = |(_, wide)| {
                    let raised = self.with(Binary::SMax, wide, least);
                    let clamped = self.with(Binary::SMin, raised, greatest);
                    self.resize(clamped, to.ty, Cast::ZeroExtend)
                };
                a.each().chain(b.each()).map(narrow).collect()
            }
            ("pmadd" | "psad", [a, b]) => self.sums(operation == "pmadd", a, b, results),
            _ => return unknown(),
        };
        // These work on the first lane, and pass the others on.
        if matches!(shape, "ss" | "sd") {
            lanes.splice(1.., values[0].operands[1..].iter().copied());
        }
        Ok(lanes)
    }

    /// The carry as a byte, and then the sum or the difference.
    fn with_carry(&mut self, adds: bool, carry: Operand, a: Operand, b: Operand) -> Vec<Operand> {
        let carry = self.with(Binary::UMin, carry, 1u8);
        let carry = self.resize(carry, self.function.type_of(a), Cast::ZeroExtend);
        let (op, test) = match adds {
            true => (Binary::Add, Overflow::UAdd),
            false => (Binary::Sub, Overflow::USub),
        };
        let (mut result, mut carries) = (a, false.into());
        for term in [b, carry] {
            let overflows = self.one(Op::Overflow(test), &[result, term], Type::Bool);
            carries = self.binary(Binary::Or, carries, overflows);
            result = self.binary(op, result, term);
        }
        vec![self.resize(carries, Type::I8, Cast::ZeroExtend), result]
    }

    /// What is out of range, or a NaN, gives the least integer.
    fn whole(&mut self, float: Operand, truncates: bool, to: Type) -> Step<Operand> {
        let ty = self.function.type_of(float);
        let float = match truncates {
            true => float,
            false => self.intrinsic(Intrinsic::RoundTiesEven, &[float], ty)?,
        };
        let least = Operand::Constant(to, 1 << (to.bits() - 1));
        let limit = self.one(Op::Cast(Cast::FromUnsigned), &[least], ty);
        let fits = self.compare(Compare::FLt, float, limit);
        let whole = self.one(Op::Cast(Cast::ToSigned), &[float], to);
        Ok(self.select(fits, whole, least))
    }

    /// The count is the low 64 bits of a vector, and may be more than a lane has.
    fn shift_all(&mut self, operation: &str, a: &Typed, count: &Typed) -> Step<Vec<Operand>> {
        let count = self.reinterpret(&Vec::from_iter(count.each()), &[Lane::of(Type::I64)])?[0];
        let lane = a.lanes[0];
        let by = self.with(Binary::UMin, count, lane.bits - 1);
        let fits = self.compare(Compare::Eq, by, count);
        let by = self.resize(by, lane.ty, Cast::ZeroExtend);
        let shift = |(_, item)| {
            let shifted = match operation {
                "psra" => return self.binary(Binary::AShr, item, by),
                "psrl" => self.binary(Binary::LShr, item, by),
                _ => self.binary(Binary::Shl, item, by),
            };
            self.select(fits, shifted, Operand::Constant(lane.ty, 0))
        };
        Ok(a.each().map(shift).collect())
    }

    /// Adds up the signed products, or else the distances, of the lanes that lie under each result.
    fn sums(&mut self, multiplies: bool, a: &Typed, b: &Typed, results: &[Lane]) -> Vec<Operand> {
        let mut sums = Vec::from_iter(results.iter().map(|it| Operand::Constant(it.ty, 0)));
        for (index, (&x, &y)) in a.operands.iter().zip(&b.operands).enumerate() {
            let at = index * results.len() / a.operands.len();
            let term = if multiplies {
                let [x, y] = [x, y].map(|it| self.resize(it, results[at].ty, Cast::SignExtend));
                self.binary(Binary::Mul, x, y)
            } else {
                let [high, low] = [Binary::UMax, Binary::UMin].map(|op| self.binary(op, x, y));
                let distance = self.binary(Binary::Sub, high, low);
                self.resize(distance, results[at].ty, Cast::ZeroExtend)
            };
            sums[at] = self.binary(Binary::Add, sums[at], term);
        }
        sums
    }
}
