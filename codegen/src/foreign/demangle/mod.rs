//! Reads the part of the Itanium C++ ABI's mangling that kernels, functions and variables use.
//!
//! Template parameters are replaced by their arguments on the way. Expressions other than a
//! literal or a parameter are not read.

mod name;

use super::cxx::{Path, Segment, Type};
use std::ops::Range;

/// How deeply types may nest.
const DEPTH: usize = 64;
/// Back references can describe exponentially large types, so each byte may yield only so much.
const GROWTH: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub path: Path,
    /// Only a template's symbol has it.
    pub result: Option<Type>,
    /// A variable has none, nor has a function that is `extern "C"` or whose types cannot be read.
    pub parameters: Option<Vec<Type>>,
}

/// A symbol that is not mangled, or whose name cannot be read, is its own path, but for the name of its unit.
pub fn demangle(symbol: &str) -> Symbol {
    let mut reader = Reader {
        rest: symbol,
        seen: Vec::new(),
        arguments: Vec::new(),
        dependencies: 0,
        depth: 0,
        budget: symbol.len().saturating_mul(GROWTH).min(1 << 24),
    };
    reader.symbol().unwrap_or_else(|| Symbol {
        path: Path(vec![Segment {
            name: without_unit(symbol),
            arguments: None,
        }]),
        result: None,
        parameters: None,
    })
}

/// NVRTC puts the name of its translation unit in a symbol with internal linkage, and again for each anonymous
/// namespace. Without that, a function's static variable has the same name in every unit.
fn without_unit(symbol: &str) -> String {
    let mut rest = symbol.to_owned();
    for mark in ["_INTERNAL_", "_GLOBAL__N__"] {
        while let Some(segment) = unit_in(&rest, mark) {
            rest.replace_range(segment, "");
        }
    }
    rest
}

/// Such a segment has its length, the mark, a hash, the length of a file's name, that name and more.
fn unit_in(symbol: &str, mark: &str) -> Option<Range<usize>> {
    let start = symbol.find(mark)?;
    let file: usize = symbol[start + mark.len()..]
        .split('_')
        .nth(1)?
        .parse()
        .ok()?;
    // The name before it may end in a digit.
    (1..=start.min(3)).find_map(|digits| {
        let len: usize = symbol.get(start - digits..start)?.parse().ok()?;
        (len > file.max(mark.len()) && symbol.is_char_boundary(start + len))
            .then_some(start - digits..start + len)
    })
}

const BUILTINS: &[(&str, &str)] = &[
    ("v", "void"),
    ("b", "bool"),
    ("c", "char"),
    ("a", "signed char"),
    ("h", "unsigned char"),
    ("s", "short"),
    ("t", "unsigned short"),
    ("i", "int"),
    ("j", "unsigned int"),
    ("l", "long"),
    ("m", "unsigned long"),
    ("x", "long long"),
    ("y", "unsigned long long"),
    ("n", "__int128"),
    ("o", "unsigned __int128"),
    ("f", "float"),
    ("d", "double"),
    ("e", "long double"),
    ("g", "__float128"),
    ("w", "wchar_t"),
    ("Di", "char32_t"),
    ("Ds", "char16_t"),
    ("Du", "char8_t"),
    ("Dn", "decltype(nullptr)"),
    ("DF16_", "_Float16"),
];

struct Reader<'a> {
    rest: &'a str,
    /// What `S_`, `S0_` and so on stand for, and whether it mentions a template parameter.
    seen: Vec<(Type, bool)>,
    /// What `T_`, `T0_` and so on stand for.
    arguments: Vec<Type>,
    /// How many mentions of template parameters have been read.
    dependencies: usize,
    depth: usize,
    budget: usize,
}

impl Reader<'_> {
    fn symbol(&mut self) -> Option<Symbol> {
        self.eat("_Z").then_some(())?;
        let Type::Named(path) = self.name()? else {
            return None;
        };
        let mut symbol = Symbol {
            path,
            result: None,
            parameters: None,
        };
        if symbol.path.0.last()?.arguments.is_some() {
            symbol.result = self.ty();
            if symbol.result.is_none() {
                return Some(symbol);
            }
        }
        if !self.rest.is_empty() {
            symbol.parameters = self.parameters().filter(|_| self.rest.is_empty());
        }
        Some(symbol)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn number(&mut self) -> Option<u128> {
        let end = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(end);
        self.rest = rest;
        digits.parse().ok()
    }

    /// The position that `S` or `T` refers to.
    fn index(&mut self, radix: u32) -> Option<usize> {
        let (digits, rest) = self.rest.split_once('_')?;
        self.rest = rest;
        match digits {
            "" => Some(0),
            _ => usize::from_str_radix(digits, radix).ok()?.checked_add(1),
        }
    }

    /// Pays for a copy of `ty`.
    fn charge(&mut self, ty: &Type, depth: usize) -> Option<()> {
        let text = match ty {
            Type::Named(path) => path.0.iter().map(|segment| segment.name.len() + 32).sum(),
            _ => 0,
        };
        self.budget = self
            .budget
            .checked_sub(32 + text)
            .filter(|_| depth < DEPTH)?;
        ty.parts()
            .into_iter()
            .try_for_each(|part| self.charge(part, depth + 1))
    }

    /// `before` is the count of dependencies where `ty` began.
    fn remember(&mut self, ty: &Type, before: usize) -> Option<()> {
        self.charge(ty, 0)?;
        self.seen.push((ty.clone(), self.dependencies > before));
        Some(())
    }

    fn reference(&mut self) -> Option<Type> {
        let (ty, dependent) = if self.eat("T") {
            let index = self.index(10)?;
            (self.arguments.get(index)?.clone(), true)
        } else {
            self.eat("S").then_some(())?;
            let index = self.index(36)?;
            self.seen.get(index)?.clone()
        };
        self.dependencies += usize::from(dependent);
        self.charge(&ty, 0).map(|()| ty)
    }

    /// Adds one element of a list, or as many as a pack expands to.
    fn element(&mut self, list: &mut Vec<Type>) -> Option<()> {
        let before = self.dependencies;
        if self.eat("Dp") {
            let expanded = expand(&self.ty()?)?;
            self.charge(&Type::Pack(expanded.clone()), 0)?;
            list.extend(expanded);
            return self.remember(&Type::Unknown, before);
        }
        list.push(self.ty()?);
        Some(())
    }

    fn parameters(&mut self) -> Option<Vec<Type>> {
        let mut list = Vec::new();
        if !self.eat("v") {
            while !self.rest.is_empty() && !self.rest.starts_with('E') {
                self.element(&mut list)?;
            }
        }
        Some(list)
    }

    fn ty(&mut self) -> Option<Type> {
        self.depth += 1;
        let ty = (self.depth < DEPTH).then(|| self.unlimited_type());
        self.depth -= 1;
        ty?
    }

    fn unlimited_type(&mut self) -> Option<Type> {
        if let Some((_, name)) = BUILTINS.iter().find(|(code, _)| self.eat(code)) {
            return Some(Type::Builtin(name));
        }
        let before = self.dependencies;
        let ty = if self.eat("L") {
            let (ty, negative) = (self.ty()?, self.eat("n"));
            let value = i128::try_from(self.number()?).ok()?;
            let value = Type::Value(ty.into(), if negative { -value } else { value });
            return self.eat("E").then_some(value);
        } else if self.eat("X") {
            let value = if self.rest.starts_with('L') {
                self.ty()
            } else {
                self.reference()
            };
            return value.filter(|_| self.eat("E"));
        } else if self.eat("P") {
            Type::Pointer(self.ty()?.into())
        } else if self.eat("R") || self.eat("O") {
            Type::Reference(self.ty()?.into())
        } else if self.rest.starts_with(['r', 'V', 'K']) {
            let words = [("r", "__restrict__"), ("V", "volatile"), ("K", "const")];
            let words = words.map(|(code, word)| self.eat(code).then_some(word));
            let qualify = |ty: Type, word| Type::Qualified(ty.into(), word);
            words.into_iter().flatten().fold(self.ty()?, qualify)
        } else if self.eat("A") {
            let len = match self.number() {
                Some(len) => len.try_into().ok()?,
                None if self.rest.starts_with('_') => 0,
                None => match self.reference()? {
                    Type::Value(_, len) => len.try_into().ok()?,
                    _ => return None,
                },
            };
            self.eat("_").then_some(())?;
            Type::Array(self.ty()?.into(), len)
        } else if self.eat("F") || self.eat("DoF") {
            self.eat("Y");
            let parts = [vec![self.ty()?], self.parameters()?].concat();
            self.eat("E").then_some(Type::Function(parts))?
        } else {
            let start = self.rest;
            if start.starts_with(['S', 'T']) && !start.starts_with("St") {
                let ty = self.reference()?;
                if !self.rest.starts_with('I') {
                    if start.starts_with('T') {
                        self.remember(&ty, before)?;
                    }
                    return Some(ty);
                }
                self.rest = start;
            }
            self.name()?
        };
        self.remember(&ty, before).map(|()| ty)
    }
}

/// `pattern`, once for each argument of the pack in it.
fn expand(pattern: &Type) -> Option<Vec<Type>> {
    let around = |inner, wrap: &dyn Fn(Box<Type>) -> Type| {
        Some(
            expand(inner)?
                .into_iter()
                .map(|ty| wrap(ty.into()))
                .collect(),
        )
    };
    match pattern {
        Type::Pack(arguments) => Some(arguments.clone()),
        Type::Pointer(inner) => around(inner, &Type::Pointer),
        Type::Reference(inner) => around(inner, &Type::Reference),
        Type::Qualified(inner, word) => around(inner, &|ty| Type::Qualified(ty, word)),
        _ => None,
    }
}
