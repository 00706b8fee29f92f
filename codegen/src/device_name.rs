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
/// Each parameter is the pieces of its type's name, in which `$n` is the nth generic parameter.
pub fn device_name(path: &str, generics: &[Generic], parameters: &[&[&str]]) -> String {
    let path: Vec<_> = path.split("::").map(str::to_owned).collect();
    let generics: Vec<_> = (generics.iter())
        .map(|generic| match *generic {
            Generic::Type(name) => Argument::Type(cpp_type(name)),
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
    let parameters: Vec<_> = parameters.iter().map(|p| cpp_type(&p.concat())).collect();
    mangle::function(&path, &generics, &parameters)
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

fn parameter(name: &str) -> Option<usize> {
    name.strip_prefix('$')?.parse().ok()
}

fn ours(name: &str, arguments: &[&str]) -> Type {
    named(vec!["chevrons", name], arguments)
}

fn named(path: Vec<&str>, arguments: &[&str]) -> Type {
    Type::Named {
        path: path.into_iter().map(str::to_owned).collect(),
        arguments: arguments.iter().map(|name| argument(name)).collect(),
    }
}

/// A type's name does not say of what type its const arguments are.
fn argument(name: &str) -> Argument {
    let value = |ty, negative, magnitude| Argument::Value {
        ty,
        negative,
        magnitude,
    };
    if let Some(index) = name.strip_prefix('=').and_then(parameter) {
        Argument::Parameter(index)
    } else if let Ok(truth) = name.parse::<bool>() {
        value(Builtin::Bool, false, truth.into())
    } else if let Ok(magnitude) = name.parse() {
        value(Builtin::U64, false, magnitude)
    } else if let Ok(negative) = name.parse::<i128>() {
        value(Builtin::I64, true, negative.unsigned_abs())
    } else {
        Argument::Type(cpp_type(name))
    }
}

fn cpp_type(name: &str) -> Type {
    if let Some(simple) =
        (builtin(name).map(Type::Builtin)).or(parameter(name).map(Type::Parameter))
    {
        return simple;
    }
    match type_name::parse(name) {
        Name::Reference(to, mutable) | Name::Pointer(to, mutable) => match type_name::parse(to) {
            Name::Slice(element) => ours("Slice", &[element]),
            _ => Type::Pointer(pointee(to, mutable).into()),
        },
        Name::Array(element, len) if parameter(len).is_some() => {
            ours("Array", &[element, &format!("={len}")])
        }
        Name::Array(element, len) => ours("Array", &[element, len]),
        Name::Tuple(fields) => ours(&format!("Tuple{}", fields.len()), &fields),
        Name::Path(path, arguments) => {
            let mut segments = type_name::bare_path(path);
            segments.retain(|segment| !segment.is_empty());
            match segments[..] {
                ["chevrons", .., last] => ours(last, &arguments),
                _ => named(segments, &arguments),
            }
        }
        Name::Slice(_) | Name::Other => named(vec![name], &[]),
    }
}

/// What a pointer points at, as C++ would declare it.
fn pointee(name: &str, mutable: bool) -> Type {
    let plain = match type_name::parse(name) {
        Name::Array(element, len) => {
            let value = || Length::Value(len.parse().unwrap_or(0));
            let len = parameter(len).map_or_else(value, Length::Parameter);
            return Type::Array(pointee(element, mutable).into(), len);
        }
        Name::Tuple(fields) if fields.is_empty() => Type::Builtin(Builtin::Void),
        _ => cpp_type(name),
    };
    match mutable {
        true => plain,
        false => Type::Const(plain.into()),
    }
}
