//! C++ literals with exactly the bits and the type of Rust's.

use crate::types::{Float, Int, Type};

pub fn scalar(ty: Type, bits: u128) -> String {
    match ty {
        Type::Int(int) => integer(int, bits),
        Type::Bool => (bits != 0).to_string(),
        Type::Char => integer(Int::U32, bits),
        // Where the shortest decimal is unusual, the bits leave nothing to the C++ compiler.
        Type::Float(Float::F32) => match f32::from_bits(bits as u32) {
            x if x.is_normal() || x == 0.0 => format!("{x:?}f"),
            _ => format!("__builtin_bit_cast(f32, {bits:#x}u)"),
        },
        Type::Float(Float::F64) => match f64::from_bits(bits as u64) {
            x if x.is_normal() || x == 0.0 => format!("{x:?}"),
            _ => format!("__builtin_bit_cast(f64, {bits:#x}ull)"),
        },
        _ => format!("Text({bits})"),
    }
}

pub fn integer(int: Int, bits: u128) -> String {
    let (name, value) = (int.name(), int.extend(bits));
    match (int.bits, int.signed) {
        (128, _) if bits >> 64 != 0 => {
            format!(
                "{name}(u128({:#x}ull) << 64 | {:#x}ull)",
                bits >> 64,
                bits as u64
            )
        }
        (128, _) => format!("{name}({bits}ull)"),
        (32 | 64, true) if bits == int.min() => format!("{name}({bits:#x}ull)"),
        (64, true) => format!("{value}ll"),
        (64, false) => format!("{value}ull"),
        (32, true) => format!("{value}"),
        (32, false) => format!("{value}u"),
        _ => format!("{name}({value})"),
    }
}
