//! Arithmetic on constants. rustc promotes `&(1 + 2)` to a static, so it has to be a constant here.

use crate::ir::{BinaryOp, UnaryOp};
use crate::types::{Float, Int, Type};

/// `bool` and `char` compute as the unsigned integers that hold them.
fn as_int(ty: Type) -> Option<Int> {
    match ty {
        Type::Int(int) => Some(int),
        Type::Bool => Some(Int::new(1, false)),
        Type::Char => Some(Int::U32),
        _ => None,
    }
}

pub fn unary(op: UnaryOp, ty: Type, bits: u128) -> u128 {
    let int = as_int(ty).unwrap_or(Int::U64);
    match (op, ty) {
        (UnaryOp::Neg, Type::Float(float)) => bits ^ 1 << (float.bytes() * 8 - 1),
        (UnaryOp::Neg, _) => int.truncate(bits.wrapping_neg()),
        (UnaryOp::Not, _) => int.truncate(!bits),
    }
}

/// The wrapping result, where there is one.
pub fn binary(op: BinaryOp, ty: Type, a: u128, b: u128) -> Option<u128> {
    use BinaryOp::*;
    if op.compares() {
        let order = match ty {
            Type::Float(float) => float.value(a).partial_cmp(&float.value(b)),
            Type::Int(int) if int.signed => Some(int.extend(a).cmp(&int.extend(b))),
            _ => Some(a.cmp(&b)),
        };
        let holds = order.map_or(op == Ne, |order| match op {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Lt => order.is_lt(),
            Le => order.is_le(),
            Gt => order.is_gt(),
            _ => order.is_ge(),
        });
        return Some(holds.into());
    }
    if let Type::Float(float) = ty {
        // An `f64` has over twice the digits of an `f32`, so rounding twice changes nothing.
        let (a, b) = (float.value(a), float.value(b));
        return Some(float.bits(match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div => a / b,
            _ => a % b,
        }));
    }
    let int = as_int(ty)?;
    let shift = b as u32 % int.bits;
    Some(int.truncate(match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div if int.signed => int.extend(a).checked_div(int.extend(b))? as u128,
        Rem if int.signed => int.extend(a).checked_rem(int.extend(b))? as u128,
        Div => a.checked_div(b)?,
        Rem => a.checked_rem(b)?,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Shl => a << shift,
        Shr if int.signed => (int.extend(a) >> shift) as u128,
        _ => a >> shift,
    }))
}

/// Whether an addition, subtraction or multiplication overflows.
pub fn overflows(op: BinaryOp, int: Int, a: u128, b: u128) -> bool {
    macro_rules! checked {
        ($a:expr, $b:expr) => {
            match op {
                BinaryOp::Add => $a.checked_add($b),
                BinaryOp::Sub => $a.checked_sub($b),
                _ => $a.checked_mul($b),
            }
        };
    }
    match int.signed {
        true => checked!(int.extend(a), int.extend(b)).is_none_or(|exact| !int.holds(exact)),
        false => checked!(a, b).is_none_or(|exact| int.truncate(exact) != exact),
    }
}

pub fn cast(from: Type, to: Type, bits: u128) -> Option<u128> {
    let source = as_int(from);
    Some(match (from, to) {
        (Type::Float(from), Type::Float(to)) => to.bits(from.value(bits)),
        (Type::Float(from), Type::Int(to)) if to.signed => {
            let least = to.extend(to.min());
            to.truncate((from.value(bits) as i128).clamp(least, !least) as u128)
        }
        (Type::Float(from), Type::Int(to)) => (from.value(bits) as u128).min(to.truncate(!0)),
        (_, Type::Float(to)) => match (to, source?.signed) {
            (Float::F32, true) => (source?.extend(bits) as f32).to_bits().into(),
            (Float::F32, false) => (bits as f32).to_bits().into(),
            (Float::F64, true) => (source?.extend(bits) as f64).to_bits().into(),
            (Float::F64, false) => (bits as f64).to_bits().into(),
        },
        _ => as_int(to)?.truncate(source?.extend(bits) as u128),
    })
}
