//! The C++ that finds what one declaration names.
//!
//! A Rust type can stand for several C++ types, so the name is first taken as it is, and only an
//! overloaded one is resolved by spelling out the parameters.

use super::layout::{self, Visit};
use crate::foreign::Role;
use crate::foreign::cxx::{self, Type};
use crate::foreign::declaration::{Argument, Declaration, Rust, vector};
use crate::foreign::demangle::demangle;
use std::ffi::c_long;
use std::fmt::Write;

pub struct Glue<'a> {
    pub declaration: &'a Declaration,
    /// Unique within a translation unit.
    pub number: usize,
    /// Whether structs are spelled with their Rust names, which is an error if C++ has others.
    by_name: bool,
    pub(super) visits: Vec<Visit<'a>>,
}

/// One way to spell Rust's types in C++.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Likeliest,
    /// `long` for `long long`, `char` for `signed char`, `float3` for `float[3]`.
    Other,
    /// A pointer parameter is a reference.
    References,
}

pub(super) const SHORT_LONG: bool = size_of::<c_long>() == 4;

impl<'a> Glue<'a> {
    pub fn new(declaration: &'a Declaration, number: usize) -> Glue<'a> {
        Glue {
            declaration,
            number,
            by_name: false,
            visits: layout::visits(declaration),
        }
    }

    /// Turns to spelling structs by name, and says whether that changes anything.
    pub fn try_names(&mut self) -> bool {
        self.declaration
            .types()
            .any(|parameter| parameter.ty.contains("::"))
            && !std::mem::replace(&mut self.by_name, true)
    }

    /// What the compiler's log has in place of a file name.
    pub fn title(&self) -> String {
        format!("the declaration of `{}`", self.declaration.item.name)
    }

    pub(super) fn namespace(&self) -> String {
        format!("chevrons_foreign::binding_{}", self.number)
    }

    /// The expressions whose symbols [`Glue::judge`] needs.
    pub fn name_expressions(&self) -> Vec<String> {
        let inside = self.namespace();
        let mut all = vec![format!("&chevrons_foreign::report_<{inside}::Report_>")];
        match self.declaration.item.role {
            Role::Kernel => all.push(format!("{inside}::resolved_()")),
            Role::Variable => all.push(format!("{inside}::keep_")),
            Role::Function => {}
        }
        all
    }

    pub(super) fn text(&self) -> String {
        let (item, name) = (self.declaration.item, self.name());
        let mut text = format!(
            "#line 1 \"{}\"\nnamespace chevrons_foreign {{ namespace binding_{} {{\n",
            self.title(),
            self.number
        );
        // Types named in Rust are looked for beside the function, too.
        let is_named =
            |argument: &Argument| matches!(argument, Argument::Type(ty) if ty.contains("::"));
        if self.by_name || self.declaration.signature.arguments.iter().any(is_named) {
            let path = name.split('<').next().unwrap_or_default();
            for (end, _) in path.match_indices("::").skip(1) {
                _ = writeln!(text, "using namespace {};", &path[..end]);
            }
        }
        if item.role == Role::Variable {
            // A managed variable's address is no constant, so its symbol is read from this kernel.
            _ = writeln!(
                text,
                "__global__ void keep_(const volatile void** out_) {{ *out_ = &{name}; }}"
            );
            _ = writeln!(text, "using Parts_ = decltype(parts_of_variable_({name}));");
        } else {
            let ways = self.ways();
            for (index, way) in ways.iter().enumerate() {
                _ = writeln!(
                    text,
                    "{way}\nCHEVRONS_TRY({}, Way{index}_, {name})",
                    ways.len() - index
                );
            }
            text += "template <class Type_ = Unresolved_> constexpr __device__ auto pick_(Rank_<0>) { return &unresolved_<Type_>; }\n\
                     constexpr __device__ auto resolved_() { return pick_(Rank_<8>{}); }\n\
                     using Parts_ = decltype(parts_(resolved_()));\n";
        }
        text += &layout::queries(&self.visits);
        text + "} }\n"
    }

    /// The qualified name, with any template arguments.
    fn name(&self) -> String {
        let item = self.declaration.item;
        let path = demangle(item.wanted()).path;
        let argument = |argument: &Argument| match *argument {
            Argument::Type(ty) => spell(ty, Spelling::Likeliest, &mut None).to_string(),
            Argument::Const(ty, value) => {
                let literal = match value {
                    ..0 => format!("(-{}ll - 1)", -(value + 1)),
                    _ => format!("{value}ull"),
                };
                format!("({}){literal}", spell(ty, Spelling::Likeliest, &mut None))
            }
        };
        match &self.declaration.signature.arguments[..] {
            [] => format!("::{path}"),
            arguments => format!(
                "::{path}<{}>",
                Vec::from_iter(arguments.iter().map(argument)).join(", ")
            ),
        }
    }

    /// Structs whose `take_` accepts the function, best first.
    fn ways(&self) -> Vec<String> {
        let way = |index: usize, deduced: &[String], result: &Type, parameters: &[Type]| {
            let template = match deduced {
                [] => String::new(),
                _ => format!("template <class {}> ", deduced.join(", class ")),
            };
            let pointer = result.declare(&format!(" (*function_)({})", cxx::list(parameters)));
            format!(
                "struct Way{index}_ {{ {template}static constexpr __device__ auto take_({pointer}) {{ return function_; }} }};"
            )
        };
        let mut ways = vec!["using Way0_ = Unique_;".to_owned()];
        let item = self.declaration.item;
        if let Some(parameters) = item.symbol.and_then(|symbol| demangle(symbol).parameters)
            && parameters.iter().all(Type::is_known)
        {
            let result = spell(
                self.declaration.signature.result.ty,
                Spelling::Likeliest,
                &mut None,
            );
            ways.push(way(1, &[], &result, &parameters));
            return ways;
        }
        for spelling in [Spelling::Likeliest, Spelling::Other, Spelling::References] {
            let mut deduced = (!self.by_name).then(Vec::new);
            let types = self
                .declaration
                .types()
                .enumerate()
                .map(
                    |(index, parameter)| match spell(parameter.ty, spelling, &mut deduced) {
                        Type::Pointer(to)
                            if spelling == Spelling::References
                                && index > 0
                                && *to.unqualified() != Type::Builtin("void") =>
                        {
                            Type::Reference(to)
                        }
                        // C++ passes and returns no array, but may have a vector in its place.
                        _ if let Rust::Array(lane, count) = Rust::of(parameter.ty) => {
                            let names = vector(lane, count).filter(|_| !lane.contains("::"));
                            Type::Builtin(names.map_or("Unique_", |names| names[0]))
                        }
                        other => other,
                    },
                );
            let types = Vec::from_iter(types);
            ways.push(way(
                ways.len(),
                &deduced.unwrap_or_default(),
                &types[0],
                &types[1..],
            ));
        }
        ways
    }
}

/// If `deduced` is there, each struct becomes a template parameter that is added to it.
fn spell(rust: &str, spelling: Spelling, deduced: &mut Option<Vec<String>>) -> Type {
    let verbatim = |name: String| {
        Type::Named(cxx::Path(vec![cxx::Segment {
            name,
            arguments: None,
        }]))
    };
    match Rust::of(rust) {
        Rust::Void => Type::Builtin("void"),
        Rust::Scalar(names) if deduced.is_none() || !rust.contains("::") => {
            let has_width = |name: &&&str| {
                !matches!(**name, "long" | "unsigned long") || rust.ends_with("32") == SHORT_LONG
            };
            let mut names = names.iter().filter(has_width);
            let (first, second) = (names.next(), names.next());
            let is_other = |name: &&&str| {
                spelling == Spelling::Other
                    && !rust.ends_with("size")
                    && (name.ends_with("long") || **name == "char")
            };
            Type::Builtin(second.filter(is_other).or(first).unwrap_or(&"void"))
        }
        Rust::Pointer(to, mutable) => {
            let target = spell(to, spelling, deduced);
            Type::Pointer(match mutable {
                Some(false) => Type::Qualified(target.into(), "const").into(),
                _ => target.into(),
            })
        }
        Rust::Array(lane, "3")
            if spelling == Spelling::Other
                && !lane.contains("::")
                && let Some(names) = vector(lane, "3") =>
        {
            Type::Builtin(names[0])
        }
        Rust::Array(element, len) => Type::Array(
            spell(element, spelling, deduced).into(),
            len.parse().unwrap_or(1),
        ),
        _ if let Some(deduced) = deduced => {
            let name = format!("Deduced{}_", deduced.len());
            deduced.push(name.clone());
            verbatim(name)
        }
        Rust::Named(path, arguments) => {
            let argument = |text: &&str| match text.parse::<i128>().is_ok()
                || matches!(*text, "true" | "false")
            {
                true => verbatim((*text).into()),
                false => spell(text, spelling, deduced),
            };
            let name = path.last().copied().unwrap_or_default();
            Type::Named(cxx::Path(vec![cxx::Segment {
                name: name.into(),
                arguments: Some(Vec::from_iter(arguments.iter().map(argument)))
                    .filter(|all| !all.is_empty()),
            }]))
        }
        Rust::Scalar(_) | Rust::Other => verbatim("a_type_that_only_rust_has".into()),
    }
}
