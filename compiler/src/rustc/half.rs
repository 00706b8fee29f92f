//! The functions of the `half` and `float8` crates that a GPU has instructions for.
//!
//! The crate does its arithmetic on bits, or with the host's instructions. The nested build keeps
//! LLVM from inlining these functions, and the importer replaces their calls. Those that are
//! inlined all the same give the same values, more slowly, except for [`Operation::FromF64`].

use crate::ir::{Binary, Compare};
use std::collections::BTreeSet;

pub const CRATE: &str = "half";

const PORTABLE_FROM_F64: &str = "half::binary16::arch::f64_to_f16_fallback";
const FOR_EACH_OF_A_SLICE: &str = "half::binary16::arch::slice_fallback";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Format {
    F16,
    Bf16,
    /// With this many bits of exponent. Only its conversions from and to wider floats are known.
    Fp8(u8),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Operation {
    /// To `f32` or `f64`.
    Widen,
    FromF32,
    /// How it rounds depends on the host: see [`Double`].
    FromF64,
    Arithmetic(Binary),
    /// Likewise, into the place that the first operand points to.
    Assign(Binary),
    Compare(Compare),
    /// Likewise, with the operands changing places.
    CompareBackwards(Compare),
}

/// How the host's instructions make an `f16` of an `f64`. Without them `half` rounds the upper word.
#[derive(Clone, Copy)]
pub enum Double {
    /// x86's round it to an `f32` first.
    Twice,
    /// Arm's round it once.
    Once,
}

const MODULES: [(Format, &str, &str); 4] = [
    (Format::Fp8(4), "float8::F8E4M3", "float8::F8E4M3"),
    (Format::Fp8(5), "float8::F8E5M2", "float8::F8E5M2"),
    (Format::F16, "half::binary16::", "half::binary16::f16"),
    (Format::Bf16, "half::bfloat::", "half::bfloat::bf16"),
];

/// Each operator's trait, and its word in the names of the private functions.
const OPERATORS: [(&str, &str, Binary); 5] = [
    ("Add", "add", Binary::FAdd),
    ("Sub", "subtract", Binary::FSub),
    ("Mul", "multiply", Binary::FMul),
    ("Div", "divide", Binary::FDiv),
    ("Rem", "remainder", Binary::FRem),
];

fn path(symbol: &str) -> Option<String> {
    let path = (symbol.contains(CRATE) || symbol.contains("float8"))
        .then(|| format!("{:#}", rustc_demangle::demangle(symbol)))?;
    // Linking numbers the copies of a function that several crates have, as in `from_f64.12`.
    path.split('.').next().map(str::to_owned)
}

/// What a symbol does, if it is one of these functions.
pub fn recognise(symbol: &str) -> Option<(Format, Operation)> {
    let path = path(symbol)?;
    let (owner, name) = path.rsplit_once("::")?;
    let bare = owner.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
    let owner = bare.unwrap_or(owner);
    // Only arithmetic on references is the crate's own. `core` compares them, and takes references to them.
    if owner.starts_with('&') && !owner.contains(" as core::ops::arith::") {
        return None;
    }
    let owner = owner.replace('&', "");
    let (format, _, ty) = MODULES.into_iter().find(|it| owner.starts_with(it.1))?;
    let operation = match owner.split_once(" as ") {
        // Any crate can implement an operator for `f16` and a type of its own.
        Some((this, of)) if this == ty => method(&of.replace(&format!("<{ty}>"), ""), name),
        Some(_) => None,
        None => function(name),
    };
    let is_conversion = |it: &Operation| matches!(it, Operation::Widen | Operation::FromF32);
    let is_fp8 = matches!(format, Format::Fp8(_));
    Some((format, operation.filter(|it| !is_fp8 || is_conversion(it))?))
}

/// Like [`recognise`], for a call from the function that the line tables name as `caller`.
///
/// In an optimised library rustc has already inlined `f16::from_f64`, and left a call of the portable
/// code for hosts that lack the instructions. So has the conversion of a slice in any build. `from_f64_const`
/// calls the same code, on every host.
pub fn recognise_call(
    symbol: &str,
    caller: impl FnOnce() -> Option<String>,
) -> Option<(Format, Operation)> {
    match path(symbol)?.as_str() {
        PORTABLE_FROM_F64 => match caller()? {
            it if path(&it)?.starts_with(FOR_EACH_OF_A_SLICE) => {
                Some((Format::F16, Operation::FromF64))
            }
            it => recognise(&it),
        },
        _ => recognise(symbol),
    }
}

fn method(of: &str, name: &str) -> Option<Operation> {
    let operator = |of| OPERATORS.iter().find(|it| it.0 == of).map(|it| it.2);
    Some(match (of, name) {
        ("core::cmp::PartialEq", "eq") => Operation::Compare(Compare::FEq),
        ("core::cmp::PartialOrd", "lt") => Operation::Compare(Compare::FLt),
        ("core::cmp::PartialOrd", "le") => Operation::Compare(Compare::FLe),
        ("core::cmp::PartialOrd", "gt") => Operation::CompareBackwards(Compare::FLt),
        ("core::cmp::PartialOrd", "ge") => Operation::CompareBackwards(Compare::FLe),
        _ => {
            let of = of.strip_prefix("core::ops::arith::")?;
            match of.strip_suffix("Assign") {
                Some(of) => Operation::Assign(operator(of)?),
                None => Operation::Arithmetic(operator(of)?),
            }
        }
    })
}

/// An optimised build of `half` has inlined some of its functions into others, so every layer counts.
fn function(name: &str) -> Option<Operation> {
    if matches!(name, "f64_to_f16" | "f64_to_f16_fp16" | "from_f64") {
        return Some(Operation::FromF64);
    }
    let mut endings = ["_const", "_fallback", "_x86_f16c", "_fp16"].iter();
    let stem = endings.find_map(|it| name.strip_suffix(it)).unwrap_or(name);
    match stem {
        "from_f32" | "f32_to_f16" | "f32_to_bf16" => Some(Operation::FromF32),
        "to_f32" | "f16_to_f32" | "bf16_to_f32" => Some(Operation::Widen),
        "to_f64" | "f16_to_f64" | "bf16_to_f64" => Some(Operation::Widen),
        _ => {
            let word = stem.strip_suffix("_f16")?;
            let operator = OPERATORS.iter().find(|it| it.1 == word)?;
            Some(Operation::Arithmetic(operator.2))
        }
    }
}

/// The instructions that `half` was built to use, if any, by the functions of a text that has
/// [`Operation::FromF64`]. The host is taken to have them.
pub fn double<'a>(symbols: impl Iterator<Item = &'a str>) -> Option<Double> {
    let mut paths = symbols.filter_map(path);
    paths.find_map(|it| {
        match it
            .strip_prefix("half::binary16::arch::")?
            .split_once("::")?
            .0
        {
            "x86" => Some(Double::Twice),
            "aarch64" => Some(Double::Once),
            _ => None,
        }
    })
}

/// Whether `f16::from_f64`, with its choice of instructions, may have been inlined in LLVM's `text`.
pub fn inlines_from_f64(text: &str) -> bool {
    text.split("\ndefine ").skip(1).any(|rest| {
        let (header, rest) = rest.split_once('\n').unwrap_or_default();
        let body = rest.split("\n}").next().unwrap_or_default();
        let mut words = header.split(['@', '"', '(']);
        let chooses = ["f64_to_f16_fp16", "f64x4_to_f16x4", "f64x8_to_f16x8"]
            .iter()
            .any(|it| body.contains(it))
            || body.contains("f32_to_f16_x86_f16c") && body.contains("fptrunc");
        chooses && words.all(|it| recognise(it).is_none())
    })
}

/// Whether LLVM must not inline this function.
pub fn is_kept(symbol: &str) -> bool {
    recognise(symbol).is_some() || path(symbol).is_some_and(|it| it == PORTABLE_FROM_F64)
}

/// The functions to be [kept](is_kept) that have code in LLVM's `text`, inlined or not.
pub fn symbols_in(text: &str) -> BTreeSet<String> {
    let names = text.split("linkageName: \"").skip(1);
    let symbols = names.filter_map(|rest| Some(rest.split_once('"')?.0));
    let known = symbols.filter(|symbol| is_kept(symbol));
    known.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manglings_are_known_and_other_crates_methods_are_not() {
        let operation = |path: &str| recognise(&path.replace('H', "half::binary16::f16"));
        for (path, expected) in [
            ("H::from_f32", Some(Operation::FromF32)),
            ("<H>::to_f64_const", Some(Operation::Widen)),
            ("<H>::from_f64_const", None),
            ("H::from_f64.12", Some(Operation::FromF64)),
            (
                "<&H as core::ops::arith::Sub<H>>::sub",
                Some(Operation::Arithmetic(Binary::FSub)),
            ),
            (
                "<H as core::ops::arith::MulAssign<&H>>::mul_assign",
                Some(Operation::Assign(Binary::FMul)),
            ),
            ("<H as core::ops::arith::Add<mine::Metres>>::add", None),
            ("<H as core::cmp::PartialEq<mine::Metres>>::eq", None),
            ("<&H as core::cmp::PartialEq>::eq", None),
            ("<&&H as core::cmp::PartialOrd>::lt", None),
            ("<H as mine::Convert>::from_f32", None),
        ] {
            assert_eq!(operation(path).map(|it| it.1), expected, "{path}");
        }
    }
}
