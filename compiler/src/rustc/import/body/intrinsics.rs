//! LLVM's intrinsics, and the functions of the C library that `std` calls.

use super::calls::Argument;
use super::{Body, Step, Typed};
use crate::ir::*;
use crate::rustc::llvm::Lane;

/// By the name that LLVM or C has for a function of `f64`s.
fn mathematical(name: &str) -> Option<Intrinsic> {
    Some(match name {
        "fabs" => Intrinsic::Abs,
        "floor" => Intrinsic::Floor,
        "ceil" => Intrinsic::Ceil,
        "round" => Intrinsic::Round,
        "roundeven" | "rint" | "nearbyint" => Intrinsic::RoundTiesEven,
        "trunc" => Intrinsic::Trunc,
        "sqrt" => Intrinsic::Sqrt,
        "minnum" | "minimumnum" | "fmin" => Intrinsic::Min,
        "maxnum" | "maximumnum" | "fmax" => Intrinsic::Max,
        "copysign" => Intrinsic::CopySign,
        "fdim" => Intrinsic::AbsSub,
        "fma" | "fmuladd" => Intrinsic::MulAdd,
        "powi" => Intrinsic::PowI,
        "pow" => Intrinsic::Pow,
        "ldexp" => Intrinsic::Scale,
        "hypot" | "_hypot" => Intrinsic::Hypot,
        "atan2" => Intrinsic::Atan2,
        "cbrt" => Intrinsic::Cbrt,
        "erf" => Intrinsic::Erf,
        "erfc" => Intrinsic::Erfc,
        "exp" => Intrinsic::Exp,
        "exp2" => Intrinsic::Exp2,
        "exp10" => Intrinsic::Exp10,
        "expm1" => Intrinsic::ExpM1,
        "log" => Intrinsic::Ln,
        "log1p" => Intrinsic::Ln1p,
        "log2" => Intrinsic::Log2,
        "log10" => Intrinsic::Log10,
        "sin" => Intrinsic::Sin,
        "cos" => Intrinsic::Cos,
        "tan" => Intrinsic::Tan,
        "asin" => Intrinsic::Asin,
        "acos" => Intrinsic::Acos,
        "atan" => Intrinsic::Atan,
        "sinh" => Intrinsic::Sinh,
        "cosh" => Intrinsic::Cosh,
        "tanh" => Intrinsic::Tanh,
        "asinh" => Intrinsic::Asinh,
        "acosh" => Intrinsic::Acosh,
        "atanh" => Intrinsic::Atanh,
        _ => return None,
    })
}

/// An intrinsic's name without the types at its end.
fn stem(name: &str) -> &str {
    let is_type = |part: &str| {
        let digits = part.strip_prefix(['i', 'f', 'v', 'p']);
        digits.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    };
    match name.rsplit_once('.') {
        Some((before, last)) if is_type(last) => stem(before),
        _ => name,
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn c_function(
        &mut self,
        symbol: &str,
        arguments: &[Argument<'a>],
        results: &[Lane],
    ) -> Step<Option<Vec<Operand>>> {
        let known = match (symbol, results) {
            ("strlen", [lane]) if lane.ty == Type::I64 => {
                let text = self.values(arguments)?.pop().ok_or("`strlen` of nothing")?;
                return Ok(Some(vec![self.length_before_nul(text.only()?)]));
            }
            ("memcmp" | "bcmp", [_]) => Some(Intrinsic::CompareBytes),
            (_, [lane]) if lane.ty == Type::F32 => symbol.strip_suffix('f').and_then(mathematical),
            (_, [lane]) if lane.ty == Type::F64 => mathematical(symbol),
            _ => None,
        };
        let Some(op) = known else { return Ok(None) };
        let operands = Vec::from_iter(
            self.values(arguments)?
                .into_iter()
                .flat_map(|it| it.operands),
        );
        Ok(Some(vec![self.intrinsic(op, &operands, results[0].ty)?]))
    }

    fn length_before_nul(&mut self, text: Operand) -> Operand {
        let again = self.function.add_block(&[Type::I64]);
        let done = self.function.add_block(&[]);
        let zero = Operand::Constant(Type::I64, 0);
        self.end(Terminator::jump(Edge::new(again, [zero])));
        self.block = again;
        let length = self.function.blocks[again].parameters[0].into();
        let address = self.one(Op::Offset(1), &[text, length], Type::Ptr);
        let byte = self.one(Op::Load(1), &[address], Type::I8);
        let is_nul = self.compare(Compare::Eq, byte, Operand::Constant(Type::I8, 0));
        let next = Edge::new(again, [self.with(Binary::Add, length, 1u8)]);
        self.end(Terminator::branch(is_nul, Edge::new(done, []), next));
        self.block = done;
        length
    }

    pub(super) fn llvm_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Argument<'a>],
        results: &[Lane],
    ) -> Step<Vec<Operand>> {
        let (name, values) = (stem(name), self.values(arguments)?);
        match (name, &values[..]) {
            _ if values.iter().any(|it| it.ty.is_wide()) => {
                Err(format!("the intrinsic `llvm.{name}` of over 128 bits").into())
            }
            ("memcpy" | "memcpy.inline" | "memmove" | "memset", [to, from, length, _]) => {
                let (op, from, align) = match name {
                    "memset" => {
                        let byte = self.resize(from.only()?, Type::I32, Cast::ZeroExtend);
                        (Intrinsic::Fill, byte, 16)
                    }
                    "memmove" => (Intrinsic::Move, from.only()?, arguments[1].align()),
                    _ => (Intrinsic::Copy, from.only()?, arguments[1].align()),
                };
                let length = self.resize(length.only()?, Type::I64, Cast::ZeroExtend);
                let ends = [(to.only()?, arguments[0].align()), (from, align)];
                let align = Operand::integer(Type::I64, self.align_both(ends, length));
                Ok(self.emit(Op::Intrinsic(op), &[to.only()?, from, length, align], &[]))
            }
            ("expect" | "expect.with.probability" | "threadlocal.address", [value, ..]) => {
                Ok(value.operands.clone())
            }
            // Code gives the same result either way.
            ("is.constant", _) => Ok(vec![false.into()]),
            ("trap" | "debugtrap" | "ubsantrap", _) => {
                let message = self.importer.message(Message::fixed("the thread aborted"));
                self.end(Terminator::new(Exit::Panic(message), vec![], vec![]));
                self.block = self.function.add_block(&[]);
                Ok(Vec::new())
            }
            (_, [a, b]) if name.ends_with(".with.overflow") => self.with_overflow(name, a, b),
            (_, [.., vector]) if name.starts_with("vector.reduce.") => {
                let op = Binary::from_word(&name["vector.reduce.".len()..]);
                let op = op.ok_or_else(|| format!("the intrinsic `llvm.{name}`"))?;
                let all = values.iter().flat_map(|it| it.operands.iter().copied());
                let reduced = all.reduce(|a, b| self.in_lane(op, vector.lanes[0], a, b));
                Ok(Vec::from_iter(reduced))
            }
            _ if name.starts_with("x86.") || name.starts_with("aarch64.") => {
                self.host_intrinsic(name, &values, results)
            }
            _ => {
                let to = *results
                    .first()
                    .ok_or_else(|| format!("the intrinsic `llvm.{name}`"))?;
                self.per_lane(&values, |body, lane, all| body.on_lane(name, lane, all, to))
            }
        }
    }

    /// The alignment of both ends of a copy. A slot is given more, so that it narrows no access.
    fn align_both(&mut self, ends: [(Operand, u64); 2], length: Operand) -> u64 {
        let length = length.constant().unwrap_or(1) as u64;
        let [a, b] = ends.map(|(end, align)| match end {
            Operand::Address(Symbol::Slot(_), offset) => {
                align.max(1 << (offset.cast_unsigned() | length | 16).trailing_zeros())
            }
            _ => align,
        });
        let align = a.min(b).min(16);
        for (end, _) in ends {
            if let Operand::Address(Symbol::Slot(slot), _) = end {
                let slot = &mut self.function.slots[slot];
                slot.align = slot.align.max(align);
            }
        }
        align
    }

    fn with_overflow(&mut self, name: &str, a: &Typed, b: &Typed) -> Step<Vec<Operand>> {
        let (x, y, lane) = (a.only()?, b.only()?, a.lanes[0]);
        let word = name.split('.').next().unwrap_or_default();
        let test = Overflow::from_word(&format!("{word}_overflows"));
        match test.zip(word.get(1..).and_then(Binary::from_word)) {
            Some((test, op)) if lane == Lane::of(lane.ty) && lane.bits > 1 => Ok(vec![
                self.binary(op, x, y),
                self.one(Op::Overflow(test), &[x, y], Type::Bool),
            ]),
            _ => Err(format!("the intrinsic `llvm.{name}` of {} bits", lane.bits).into()),
        }
    }

    fn on_lane(&mut self, name: &str, lane: Lane, all: &[Operand], to: Lane) -> Step<Operand> {
        use Binary::*;
        let (zero, spare) = (Operand::Constant(lane.ty, 0), lane.ty.bits() - lane.bits);
        Ok(match (name, all) {
            ("umin" | "umax" | "smin" | "smax", &[a, b]) => {
                self.in_lane(Binary::from_word(name).unwrap_or(UMin), lane, a, b)
            }
            ("abs", &[a, _]) => {
                let negated = self.in_lane(Sub, lane, zero, a);
                let is_negative = self.compare_integers("slt", lane, a, zero)?;
                self.select(is_negative, negated, a)
            }
            ("usub.sat", &[a, b]) => {
                let greater = self.binary(UMax, a, b);
                self.binary(Sub, greater, b)
            }
            ("uadd.sat", &[a, b]) => {
                let room = self.with(Xor, b, lane.mask());
                let lesser = self.binary(UMin, a, room);
                self.binary(Add, lesser, b)
            }
            ("sadd.sat" | "ssub.sat", &[a, b]) => {
                let (op, order) = if name == "sadd.sat" {
                    (Add, "slt")
                } else {
                    (Sub, "sgt")
                };
                let wrapped = self.in_lane(op, lane, a, b);
                let should_fall = self.compare_integers(order, lane, b, zero)?;
                let has_fallen = self.compare_integers("slt", lane, wrapped, a)?;
                let [greatest, least] = [0, 1].map(|more| (lane.mask() >> 1) + more);
                let [greatest, least] = [greatest, least].map(|it| Operand::Constant(lane.ty, it));
                let limit = self.select(should_fall, least, greatest);
                let overflowed = self.binary(Xor, should_fall, has_fallen);
                self.select(overflowed, limit, wrapped)
            }
            ("scmp" | "ucmp", &[a, b]) => {
                let [less, greater] = if name == "scmp" {
                    ["slt", "sgt"]
                } else {
                    ["ult", "ugt"]
                };
                let is_less = self.compare_integers(less, lane, a, b)?;
                let is_greater = self.compare_integers(greater, lane, a, b)?;
                let otherwise = self.resize(is_greater, to.ty, Cast::ZeroExtend);
                self.select(is_less, Operand::Constant(to.ty, to.mask()), otherwise)
            }
            ("fshl" | "fshr", &[high, low, by]) if lane.bits > 1 => {
                // Each half moves in two steps, so that neither moves by the whole width.
                let by = match spare {
                    0 => self.with(And, by, lane.bits - 1),
                    _ => self.with(URem, by, lane.bits),
                };
                let rest = self.binary(Sub, Operand::integer(lane.ty, lane.bits - 1), by);
                let (high, low, left, right) = match name {
                    "fshl" => (high, self.with(LShr, low, 1u8), by, rest),
                    _ => (self.with(Shl, high, 1u8), low, rest, by),
                };
                let (high, low) = (
                    self.in_lane(Shl, lane, high, left),
                    self.binary(LShr, low, right),
                );
                self.binary(Or, high, low)
            }
            ("ctpop", &[a]) => self.intrinsic(Intrinsic::CountOnes, &[a], lane.ty)?,
            ("ctlz", &[a, _]) => {
                let count = self.intrinsic(Intrinsic::LeadingZeros, &[a], lane.ty)?;
                self.with(Sub, count, spare)
            }
            ("cttz", &[a, _]) => {
                let a = self.with(Or, a, !lane.mask());
                self.intrinsic(Intrinsic::TrailingZeros, &[a], lane.ty)?
            }
            ("bswap" | "bitreverse", &[a]) => {
                let op = if name == "bswap" {
                    Intrinsic::SwapBytes
                } else {
                    Intrinsic::ReverseBits
                };
                let reversed = self.intrinsic(op, &[a], lane.ty)?;
                self.with(LShr, reversed, spare)
            }
            ("fptoui.sat" | "fptosi.sat", &[a]) if to.bits == to.ty.bits() => {
                self.convert(name.trim_end_matches(".sat"), lane, a, to)
            }
            ("is.fpclass", &[a, Operand::Constant(_, classes)]) => self.is_in(lane, a, classes)?,
            ("ptrmask", &[pointer, mask]) => {
                let address = self.retype(pointer, Type::I64);
                let masked = self.binary(And, address, mask);
                self.retype(masked, Type::Ptr)
            }
            _ => match mathematical(name) {
                Some(op) => self.intrinsic(op, all, lane.ty)?,
                None => return Err(format!("the intrinsic `llvm.{name}`").into()),
            },
        })
    }

    /// Each of LLVM's classes of floats is a range of the bits without the sign, or with one sign.
    fn is_in(&mut self, lane: Lane, a: Operand, classes: u128) -> Step<Operand> {
        let ty = Lane::with_bits(lane.bits)?.ty;
        let (bits, sign) = (self.retype(a, ty), 1u128 << (lane.bits - 1));
        let normal = 1u128 << if ty == Type::I32 { 23 } else { 52 };
        let infinity = sign - normal;
        let numbers = [0..1, 1..normal, normal..infinity, infinity..infinity + 1];
        let nans = [
            infinity + 1..infinity + normal / 2,
            infinity + normal / 2..sign,
        ];
        let mut ranges = Vec::new();
        for (index, range) in nans.into_iter().enumerate() {
            ranges.extend([(index, 0, range.clone()), (index, sign, range)]);
        }
        for (index, range) in numbers.into_iter().enumerate() {
            ranges.extend([(6 + index, 0, range.clone()), (5 - index, sign, range)]);
        }
        let mut any = false.into();
        for (_, sign, range) in ranges.into_iter().filter(|it| classes >> it.0 & 1 == 1) {
            let above = self.with(Binary::Sub, bits, sign + range.start);
            let length = Operand::Constant(ty, range.end - range.start);
            let is_within = self.compare(Compare::ULt, above, length);
            any = self.binary(Binary::Or, any, is_within);
        }
        Ok(any)
    }
}
