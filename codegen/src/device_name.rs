//! A kernel's device name, from the names of its Rust types.

use crate::mangle::{self, Argument, Builtin, Length, Type};
use crate::type_name::{self, Name};

/// One of a kernel's generic arguments.
pub enum Generic {
    /// A type, by its `type_name`.
    Type(&'static str),
    /// A const: its type's name, and its value extended to 128 bits.
    Const(&'static str, i128),
}

/// The Itanium name of the kernel at `path`.
///
/// Each parameter is its type's name, and the outline in which the signature has it. That has `$n` for the
/// nth generic parameter, and otherwise `_` for each name. A type's name does not say of what types its constants
/// are, so they are looked for in `spelt`, whose types are written as in `Tile<4u32>`.
pub fn device_name(
    path: &str,
    generics: &[Generic],
    parameters: &[(&str, &str)],
    spelt: &[&str],
) -> String {
    let path: Vec<_> = path.split("::").map(str::to_owned).collect();
    let mut generics: Vec<_> = (generics.iter())
        .map(|generic| match *generic {
            Generic::Type(name) => Argument::Type(cpp_type(name, "_", &[])),
            Generic::Const(ty, value) => Argument::Value {
                ty: builtin(ty).unwrap_or(Builtin::U64),
                negative: value < 0 && ty != "u128",
                magnitude: match ty {
                    "u128" => value as u128,
                    _ => value.unsigned_abs(),
                },
            },
        })
        .collect();
    let parameters = (parameters.iter()).map(|(name, outline)| cpp_type(name, outline, &generics));
    let (mut parameters, mut known) = (Vec::from_iter(parameters), Vec::new());
    for name in spelt {
        each_constant(&mut cpp_type(name, "_", &[]), &mut |place, ty| {
            known.push((place, *ty))
        });
    }
    let mut correct = |(path, index): Place, ty: &mut Builtin| {
        // A symbol's path to a type within a method starts at the method.
        let found = known
            .iter()
            .filter(|(it, _)| it.1 == index && path.ends_with(&it.0));
        *ty = found
            .max_by_key(|(it, _)| it.0.len())
            .map_or(*ty, |it| it.1);
    };
    let types = generics.iter_mut().filter_map(|it| match it {
        Argument::Type(ty) => Some(ty),
        _ => None,
    });
    (types.chain(&mut parameters)).for_each(|ty| each_constant(ty, &mut correct));
    mangle::function(&path, &generics, &parameters)
}

/// A generic type's path, without any closure that it is declared in, and the position of an argument.
type Place = (Vec<String>, usize);

fn each_constant(ty: &mut Type, visit: &mut dyn FnMut(Place, &mut Builtin)) {
    match ty {
        Type::Pointer(inner) | Type::Const(inner) | Type::Array(inner, _) => {
            each_constant(inner, visit)
        }
        Type::Named { path, arguments } => {
            for (index, argument) in arguments.iter_mut().enumerate() {
                let path = path.iter().filter(|it| !it.starts_with('{')).cloned();
                match argument {
                    Argument::Type(ty) => each_constant(ty, visit),
                    Argument::Value { ty, .. } => visit((path.collect(), index), ty),
                    Argument::Parameter(_) => {}
                }
            }
        }
        Type::Builtin(_) | Type::Parameter(_) => {}
    }
}

fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        "bool" => Builtin::Bool,
        "char" => Builtin::Char32,
        "i8" => Builtin::I8,
        "i16" => Builtin::I16,
        "i32" => Builtin::I32,
        "i64" | "isize" => Builtin::I64,
        "i128" => Builtin::I128,
        "u8" => Builtin::U8,
        "u16" => Builtin::U16,
        "u32" => Builtin::U32,
        "u64" | "usize" => Builtin::U64,
        "u128" => Builtin::U128,
        "f32" => Builtin::F32,
        "f64" => Builtin::F64,
        _ => return None,
    })
}

/// The generic parameter that an outline is, and its argument.
fn parameter<'a>(outline: &str, generics: &'a [Argument]) -> Option<(usize, &'a Argument)> {
    let index = outline.strip_prefix('$')?.parse().ok()?;
    Some((index, generics.get(index)?))
}

/// The outlines of the types and constants in one. An alias can make them disagree with its name's.
fn within(outline: &str) -> impl Iterator<Item = &str> {
    let parts = match type_name::parse(outline) {
        Name::Reference(to, _) | Name::Pointer(to, _) | Name::Slice(to) => vec![to],
        Name::Array(element, len) => vec![element, len],
        Name::Tuple(parts) | Name::Path(_, parts) => parts,
        Name::Other => Vec::new(),
    };
    parts.into_iter().chain(std::iter::repeat("_"))
}

fn first_within(outline: &str) -> &str {
    within(outline).next().unwrap_or("_")
}

/// A constant's likeliest type, whether it is below zero, and its distance from that.
fn constant(name: &str) -> Option<(Builtin, bool, u128)> {
    if let Some((ty, end @ ("MIN" | "MAX"))) = name.split_once("::") {
        let bits: u32 = ty
            .strip_prefix(['i', 'u'])?
            .replace("size", "64")
            .parse()
            .ok()?;
        let most =
            u128::MAX.checked_shr(128u32.checked_sub(bits)? + u32::from(ty.starts_with('i')))?;
        return Some((
            builtin(ty)?,
            end == "MIN",
            most.wrapping_add((end == "MIN").into()),
        ));
    }
    let letter = || {
        let text = name.strip_prefix('\'')?.strip_suffix('\'')?;
        if let Some(digits) = text.strip_prefix("\\u{") {
            return char::from_u32(u32::from_str_radix(digits.strip_suffix('}')?, 16).ok()?);
        }
        let mut escaped = "\0\t\n\r'\"\\".chars();
        (escaped.find(|it| it.escape_debug().eq(text.chars()))).or(text.parse().ok())
    };
    (name
        .parse()
        .ok()
        .map(|it: bool| (Builtin::Bool, false, it.into())))
    .or(name.parse().ok().map(|it| (Builtin::U64, false, it)))
    .or(name
        .parse()
        .ok()
        .map(|it: i128| (Builtin::I64, true, it.unsigned_abs())))
    .or(letter().map(|it| (Builtin::Char32, false, it.into())))
}

fn argument(name: &str, outline: &str, generics: &[Argument]) -> Argument {
    let is_number = name.starts_with(|c: char| c == '-' || c.is_ascii_digit());
    let suffix = name.find(['i', 'u']).filter(|_| is_number);
    let (value, suffix) = name.split_at(suffix.unwrap_or(name.len()));
    let Some((likeliest, negative, magnitude)) = constant(value) else {
        return Argument::Type(cpp_type(name, outline, generics));
    };
    match parameter(outline, generics) {
        Some((index, &Argument::Value { magnitude: own, .. })) if own == magnitude => {
            Argument::Parameter(index)
        }
        _ => Argument::Value {
            ty: builtin(suffix).unwrap_or(likeliest),
            negative,
            magnitude,
        },
    }
}

fn cpp_type(name: &str, outline: &str, generics: &[Argument]) -> Type {
    if let Some((index, Argument::Type(own))) = parameter(outline, generics)
        && *own == cpp_type(name, "_", &[])
    {
        return Type::Parameter(index);
    } else if let Some(builtin) = builtin(name) {
        return Type::Builtin(builtin);
    }
    let named = |path: &[&str], names: &[&str], outline| Type::Named {
        path: path.iter().map(|&it| it.to_owned()).collect(),
        arguments: (names.iter().zip(within(outline)))
            .map(|(name, outline)| argument(name, outline, generics))
            .collect(),
    };
    match type_name::parse(name) {
        Name::Reference(to, mutable) | Name::Pointer(to, mutable) => match type_name::parse(to) {
            Name::Slice(element) => {
                named(&["chevrons", "Slice"], &[element], first_within(outline))
            }
            _ => Type::Pointer(pointee(to, mutable, first_within(outline), generics).into()),
        },
        Name::Array(element, len) => named(&["chevrons", "Array"], &[element, len], outline),
        Name::Tuple(fields) => named(
            &["chevrons", &format!("Tuple{}", fields.len())],
            &fields,
            outline,
        ),
        Name::Path(path, arguments) => {
            let mut segments = type_name::bare_path(path);
            segments.retain(|segment| !segment.is_empty());
            match segments[..] {
                ["chevrons", .., last] => named(&["chevrons", last], &arguments, outline),
                _ => named(&segments, &arguments, outline),
            }
        }
        Name::Slice(_) | Name::Other => named(&[name], &[], "_"),
    }
}

/// What a pointer points at, as C++ would declare it.
fn pointee(name: &str, mutable: bool, outline: &str, generics: &[Argument]) -> Type {
    let plain = match type_name::parse(name) {
        _ if parameter(outline, generics).is_some() => cpp_type(name, outline, generics),
        Name::Array(element, len) => {
            let len = match argument(len, within(outline).nth(1).unwrap_or("_"), generics) {
                Argument::Parameter(index) => Length::Parameter(index),
                _ => Length::Value(len.parse().unwrap_or(0)),
            };
            return Type::Array(
                pointee(element, mutable, first_within(outline), generics).into(),
                len,
            );
        }
        Name::Tuple(fields) if fields.is_empty() => Type::Builtin(Builtin::Void),
        _ => cpp_type(name, outline, generics),
    };
    match mutable {
        true => plain,
        false => Type::Const(plain.into()),
    }
}
