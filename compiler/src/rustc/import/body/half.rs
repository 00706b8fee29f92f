//! Calls of the `half` and `float8` crates that become a GPU's own instructions.

use super::calls::Argument;
use super::{Body, Step, types};
use crate::ir::*;
use crate::rustc::half::{self, Double, Format, Operation};
use crate::rustc::llvm::Lane;

impl<'a> Body<'_, 'a> {
    /// `None` if it is to stay a call.
    pub(super) fn half(
        &mut self,
        (format, operation): (Format, Operation),
        arguments: &[Argument<'a>],
        results: &[Lane],
    ) -> Step<Option<Vec<Operand>>> {
        use Type::{Bool, F32, F64, I8, I16, Ptr};
        let values = self.values(arguments)?;
        let all = Vec::from_iter(values.into_iter().flat_map(|it| it.operands));
        let (given, wanted) = (self.function.types_of(&all), types(results));
        let result = match (operation, &given[..], &wanted[..]) {
            (Operation::Widen, [I16 | Ptr], [F32]) => self.widen(format, all[0]),
            (Operation::Widen, [I16 | Ptr], [F64]) => {
                let single = self.widen(format, all[0]);
                self.one(Op::Cast(Cast::Float), &[single], F64)
            }
            (Operation::FromF32, [F32], [I16 | I8]) => self.narrow(format, all[0]),
            (Operation::FromF64, [F64], [I16]) if format == Format::F16 => {
                match half::double(self.text.functions.keys().copied()) {
                    Some(Double::Once) => self.one(Op::Intrinsic(Intrinsic::F64ToF16), &all, I16),
                    Some(Double::Twice) => {
                        let single = self.one(Op::Cast(Cast::Float), &all, F32);
                        self.narrow(format, single)
                    }
                    None => return Ok(None),
                }
            }
            (Operation::Arithmetic(op), [I16 | Ptr, I16 | Ptr], [I16]) => {
                self.half_arithmetic(format, op, [all[0], all[1]])
            }
            (Operation::Assign(op), [Ptr, I16 | Ptr], []) => {
                let result = self.half_arithmetic(format, op, [all[0], all[1]]);
                return Ok(Some(self.emit(Op::Store(2), &[all[0], result], &[])));
            }
            // Those of `&f16` take references to references, and are `core`'s.
            (Operation::Compare(op), [Ptr, Ptr], [Bool]) => {
                let [a, b] = [all[0], all[1]].map(|it| self.widen(format, it));
                self.compare(op, a, b)
            }
            (Operation::CompareBackwards(op), [Ptr, Ptr], [Bool]) => {
                let [a, b] = [all[0], all[1]].map(|it| self.widen(format, it));
                self.compare(op, b, a)
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    /// The bits of a number, given it or a reference to it.
    fn half_bits(&mut self, a: Operand) -> Operand {
        match self.function.type_of(a) {
            Type::Ptr => self.one(Op::Load(2), &[a], Type::I16),
            _ => a,
        }
    }

    fn widen(&mut self, format: Format, a: Operand) -> Operand {
        let op = match format {
            Format::F16 => Intrinsic::F16ToF32,
            Format::Bf16 => Intrinsic::Bf16ToF32,
            Format::Fp8(exponent) => {
                let byte = self.one(Op::Load(1), &[a], Type::I8);
                let operands = [
                    Operand::integer(Type::I32, exponent),
                    self.resize(byte, Type::I16, Cast::ZeroExtend),
                ];
                let halves = self.one(Op::Intrinsic(Intrinsic::Fp8x2ToF16x2), &operands, Type::I32);
                let low = self.resize(halves, Type::I16, Cast::ZeroExtend);
                return self.widen(Format::F16, low);
            }
        };
        let bits = self.half_bits(a);
        self.one(Op::Intrinsic(op), &[bits], Type::F32)
    }

    fn narrow(&mut self, format: Format, a: Operand) -> Operand {
        let op = match format {
            Format::F16 => Intrinsic::F32ToF16,
            Format::Bf16 => Intrinsic::F32ToBf16,
            Format::Fp8(exponent) => {
                let operands = [
                    Operand::integer(Type::I32, exponent),
                    a,
                    Operand::Constant(Type::F32, 0),
                ];
                let pair = self.one(Op::Intrinsic(Intrinsic::F32ToFp8x2), &operands, Type::I16);
                let byte = self.resize(pair, Type::I8, Cast::ZeroExtend);
                if exponent == 4 {
                    return byte;
                }
                // The instruction's NaN is not the one that the crate's `is_nan` and comparisons know.
                let [theirs, known] = [0x7f, 0x7e].map(|it| Operand::Constant(Type::I8, it));
                let is_nan = self.compare(Compare::Eq, byte, theirs);
                return self.select(is_nan, known, byte);
            }
        };
        self.one(Op::Intrinsic(op), &[a], Type::I16)
    }

    /// `half` computes in `f32` and then rounds, which gives what the 16-bit instructions do.
    fn half_arithmetic(&mut self, format: Format, op: Binary, pair: [Operand; 2]) -> Operand {
        let native = match (format, op) {
            (Format::F16, Binary::FAdd) => Intrinsic::F16Add,
            (Format::F16, Binary::FSub) => Intrinsic::F16Sub,
            (Format::F16, Binary::FMul) => Intrinsic::F16Mul,
            (Format::Bf16, Binary::FAdd) => Intrinsic::Bf16Add,
            (Format::Bf16, Binary::FSub) => Intrinsic::Bf16Sub,
            (Format::Bf16, Binary::FMul) => Intrinsic::Bf16Mul,
            _ => {
                let [a, b] = pair.map(|it| self.widen(format, it));
                let single = self.binary(op, a, b);
                return self.narrow(format, single);
            }
        };
        let pair = pair.map(|it| self.half_bits(it));
        self.one(Op::Intrinsic(native), &pair, Type::I16)
    }
}
