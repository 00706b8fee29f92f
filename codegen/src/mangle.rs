//! Device names, in the mangling of the Itanium C++ ABI that profilers and `c++filt` read.
//!
//! Nothing here depends on the host. Different signatures get different names, because the
//! mangling can be read back and so can the escape that turns Rust names into C++ ones.

use std::fmt::Write;

/// A C++ fundamental type, named after its Rust counterpart where it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// `void`
    Void,
    /// `bool`
    Bool,
    /// `signed char`
    I8,
    /// `short`
    I16,
    /// `int`
    I32,
    /// `long long`
    I64,
    /// `__int128`
    I128,
    /// `unsigned char`
    U8,
    /// `unsigned short`
    U16,
    /// `unsigned int`
    U32,
    /// `unsigned long long`
    U64,
    /// `unsigned __int128`
    U128,
    /// `float`
    F32,
    /// `double`
    F64,
    /// `char32_t`
    Char32,
    /// `char16_t`
    Char16,
    /// `char`, whose sign depends on the host.
    Char,
    /// `long`, whose width depends on the host.
    Long,
    /// `unsigned long`, whose width depends on the host.
    UnsignedLong,
}

impl Builtin {
    fn code(self) -> &'static str {
        match self {
            Self::Void => "v",
            Self::Bool => "b",
            Self::I8 => "a",
            Self::I16 => "s",
            Self::I32 => "i",
            Self::I64 => "x",
            Self::I128 => "n",
            Self::U8 => "h",
            Self::U16 => "t",
            Self::U32 => "j",
            Self::U64 => "y",
            Self::U128 => "o",
            Self::F32 => "f",
            Self::F64 => "d",
            Self::Char32 => "Di",
            Self::Char16 => "Ds",
            Self::Char => "c",
            Self::Long => "l",
            Self::UnsignedLong => "m",
        }
    }
}

/// A C++ type in a kernel's signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A fundamental type.
    Builtin(Builtin),
    /// `T*`
    Pointer(Box<Type>),
    /// `const T`
    Const(Box<Type>),
    /// `T[N]`
    Array(Box<Type>, Length),
    /// A struct, union or enum.
    Named {
        /// Its Rust path, outermost segment first.
        path: Vec<String>,
        /// Its template arguments, if it is generic.
        arguments: Vec<Argument>,
    },
    /// The kernel's template parameter at this index.
    Parameter(usize),
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// A known length.
    Value(u64),
    /// The kernel's template parameter at this index.
    Parameter(usize),
}

/// A template argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A type.
    Type(Type),
    /// An integer, `bool` or character.
    Value {
        /// The value's type.
        ty: Builtin,
        /// Whether it is below zero.
        negative: bool,
        /// Its distance from zero.
        magnitude: u128,
    },
    /// The kernel's value parameter at this index.
    Parameter(usize),
}

/// The symbol of `void path<arguments>(parameters)`, a valid identifier in C and in PTX.
///
/// ```
/// use chevrons_codegen::mangle::{Builtin, Type, function};
///
/// let path = ["app".to_owned(), "scale".to_owned()];
/// let floats = Type::Pointer(Box::new(Type::Builtin(Builtin::F32)));
/// assert_eq!(function(&path, &[], &[floats.clone(), floats]), "_ZN3app5scaleEPfS0_");
/// ```
pub fn function(path: &[String], arguments: &[Argument], parameters: &[Type]) -> String {
    let path: Vec<_> = path.iter().map(|segment| identifier(segment)).collect();
    let arguments: Vec<_> = arguments.iter().map(Argument::canonical).collect();
    let mut mangler = Mangler {
        text: "_Z".to_owned(),
        seen: Vec::new(),
    };
    mangler.name(&path, &arguments);
    // Only a template's symbol holds its return type.
    if !arguments.is_empty() {
        mangler.text.push('v');
    }
    if parameters.is_empty() {
        mangler.text.push('v');
    }
    for parameter in parameters {
        mangler.ty(&match parameter.canonical() {
            Type::Const(inner) => *inner,
            Type::Array(element, _) => Type::Pointer(element),
            other => other,
        });
    }
    mangler.text
}

/// A segment of a Rust path as an ASCII identifier. Different names give different identifiers.
///
/// Every escape starts with `_U`: `größe` becomes `gr_U00F6__U00DF_e`, and `{{closure}}` becomes
/// `_U_closure`. A name that holds `_U` itself has that underscore escaped.
pub fn identifier(segment: &str) -> String {
    let mut name = segment.strip_prefix("r#").unwrap_or(segment);
    let mut escaped = String::new();
    if let Some(inner) = name.strip_prefix("{{").and_then(|n| n.strip_suffix("}}")) {
        escaped.push_str("_U_");
        name = inner;
    } else if name.is_empty() {
        escaped.push_str("_U");
    }
    for (at, c) in name.char_indices() {
        let plain = match c {
            '_' => !name[at..].starts_with("_U"),
            '0'..='9' => at > 0,
            _ => c.is_ascii_alphabetic(),
        };
        if plain {
            escaped.push(c);
        } else {
            let _ = write!(escaped, "_U{:04X}_", u32::from(c));
        }
    }
    escaped
}

impl Type {
    /// The one spelling that C++ has for this type, so that equal types compare equal.
    fn canonical(&self) -> Self {
        match self {
            Self::Builtin(_) | Self::Parameter(_) => self.clone(),
            Self::Pointer(target) => Self::Pointer(Box::new(target.canonical())),
            Self::Const(inner) => inner.canonical().constant(),
            Self::Array(element, length) => Self::Array(Box::new(element.canonical()), *length),
            Self::Named { path, arguments } => Self::Named {
                path: path.iter().map(|segment| identifier(segment)).collect(),
                arguments: arguments.iter().map(Argument::canonical).collect(),
            },
        }
    }

    fn constant(self) -> Self {
        match self {
            Self::Const(_) => self,
            Self::Array(element, length) => Self::Array(Box::new(element.constant()), length),
            _ => Self::Const(Box::new(self)),
        }
    }

    fn prefix(path: &[String]) -> Self {
        Self::Named {
            path: path.to_vec(),
            arguments: Vec::new(),
        }
    }
}

impl Argument {
    fn canonical(&self) -> Self {
        match self {
            Self::Type(ty) => Self::Type(ty.canonical()),
            Self::Value { .. } | Self::Parameter(_) => self.clone(),
        }
    }
}

struct Mangler {
    text: String,
    /// What `S_`, `S0_`, `S1_` and so on stand for. Namespaces and templates are held as types
    /// with no arguments.
    seen: Vec<Type>,
}

impl Mangler {
    fn ty(&mut self, ty: &Type) {
        if self.substitute(ty) {
            return;
        }
        match ty {
            Type::Builtin(builtin) => return self.text.push_str(builtin.code()),
            Type::Pointer(target) => {
                self.text.push('P');
                self.ty(target);
            }
            Type::Const(inner) => {
                self.text.push('K');
                self.ty(inner);
            }
            Type::Array(element, length) => {
                self.text.push('A');
                match *length {
                    Length::Value(length) => self.number(length),
                    Length::Parameter(index) => self.parameter(index),
                }
                self.text.push('_');
                self.ty(element);
            }
            Type::Named { path, arguments } => self.name(path, arguments),
            Type::Parameter(index) => self.parameter(*index),
        }
        self.seen.push(ty.clone());
    }

    fn name(&mut self, path: &[String], arguments: &[Argument]) {
        let nested = match path {
            [std, _] if std == "std" => false,
            _ => path.len() > 1,
        };
        if nested {
            self.text.push('N');
        }
        if arguments.is_empty() {
            self.segments(path);
        } else {
            self.prefix(path);
            self.text.push('I');
            arguments.iter().for_each(|each| self.argument(each));
            self.text.push('E');
        }
        if nested {
            self.text.push('E');
        }
    }

    fn prefix(&mut self, path: &[String]) {
        let prefix = Type::prefix(path);
        if !self.substitute(&prefix) {
            self.segments(path);
            self.seen.push(prefix);
        }
    }

    fn segments(&mut self, path: &[String]) {
        let Some((last, scope)) = path.split_last() else {
            return;
        };
        match scope {
            [] => {}
            [std] if std == "std" => self.text.push_str("St"),
            _ => self.prefix(scope),
        }
        self.number(last.len());
        self.text.push_str(last);
    }

    fn argument(&mut self, argument: &Argument) {
        match *argument {
            Argument::Type(ref ty) => self.ty(ty),
            Argument::Value {
                ty,
                negative,
                magnitude,
            } => {
                let sign = if negative { "n" } else { "" };
                let _ = write!(self.text, "L{}{sign}{magnitude}E", ty.code());
            }
            Argument::Parameter(index) => {
                self.text.push('X');
                self.parameter(index);
                self.text.push('E');
            }
        }
    }

    fn parameter(&mut self, index: usize) {
        self.text.push('T');
        if let Some(index) = index.checked_sub(1) {
            self.number(index);
        }
        self.text.push('_');
    }

    /// Writes the back reference to `ty`, if it has appeared before.
    fn substitute(&mut self, ty: &Type) -> bool {
        let Some(index) = self.seen.iter().position(|seen| seen == ty) else {
            return false;
        };
        self.text.push('S');
        if let Some(index) = index.checked_sub(1) {
            self.base_36(index);
        }
        self.text.push('_');
        true
    }

    fn base_36(&mut self, number: usize) {
        const DIGITS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
        if number >= 36 {
            self.base_36(number / 36);
        }
        self.text.push(char::from(DIGITS[number % 36]));
    }

    fn number(&mut self, number: impl std::fmt::Display) {
        let _ = write!(self.text, "{number}");
    }
}
