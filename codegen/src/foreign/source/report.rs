//! Compares a declaration with what the C++ compiler reported.

use super::glue::{Glue, SHORT_LONG};
use super::layout::{Visit, is_filler};
use crate::foreign::Role;
use crate::foreign::cxx::{self, Type};
use crate::foreign::declaration::Rust;
use crate::foreign::demangle::demangle;
use crate::foreign::fit::Rules;
use crate::foreign::image::{Tokens, ptx};
use chevrons_compiler::types::short_name;

const RULES: Rules = Rules {
    short_long: SHORT_LONG,
    by_name: false,
};

#[derive(Clone, Debug)]
pub struct Bound {
    /// Empty for a function, which is inlined.
    pub symbol: String,
    /// Whether it is a `const` variable.
    pub read_only: bool,
}

pub enum Unbound {
    /// The name exists, but no overload or instantiation of it fits.
    Unresolved,
    /// A whole message.
    Mismatch(String),
}

/// The arguments of a `List_` or a `Fact_`.
fn parts(ty: &Type) -> &[Type] {
    match ty {
        Type::Named(path) => path.arguments(),
        _ => &[],
    }
}

fn fact(ty: &Type) -> (&Type, Vec<i128>) {
    let numbers = parts(ty).iter().filter_map(|part| match part {
        Type::Value(_, number) => Some(*number),
        _ => None,
    });
    (
        parts(ty).first().unwrap_or(&Type::Unknown),
        numbers.collect(),
    )
}

/// The symbol of the variable that `kernel` mentions.
fn variable_in(ptx: &str, kernel: &str) -> Option<String> {
    let statements = ptx::parse(ptx).ok()?.statements;
    let body = statements
        .iter()
        .find(|statement| statement.defines && statement.export.symbol == kernel)?
        .text;
    let mut variables = statements
        .into_iter()
        .map(|statement| statement.export)
        .filter(|export| export.role == Role::Variable && export.result.is_some());
    Some(
        variables
            .find(|export| Tokens::new(body).any(|token| token == export.symbol))?
            .symbol,
    )
}

impl Glue<'_> {
    /// `symbols` are the lowered names of [`Glue::name_expressions`], in the module `ptx`.
    pub fn judge(&self, symbols: &[String], ptx: &str) -> Result<Bound, Unbound> {
        let (declaration, item) = (self.declaration, self.declaration.item);
        let report = demangle(&symbols[0]).path;
        let report = report
            .arguments()
            .first()
            .map(parts)
            .and_then(<[Type]>::split_first);
        let Some(([result, parameters @ ..], records)) =
            report.map(|(types, records)| (parts(types), records))
        else {
            let problem = "its C++ signature has a type that Rust cannot declare";
            return Err(Unbound::Mismatch(declaration.error(problem, "")));
        };
        if matches!(parameters, [Type::Named(path)] if path.name() == "Unresolved_") {
            return Err(Unbound::Unresolved);
        }
        let mut symbol = symbols.get(1).cloned().unwrap_or_default();
        // NVRTC names no other function, but nvcc does.
        let mut entries = ptx.split(".entry ").skip(1);
        if item.role == Role::Kernel && !entries.any(|it| Tokens::new(it).next() == Some(&symbol)) {
            return Err(Unbound::Mismatch(
                declaration.error("it is not a `__global__` function", ""),
            ));
        }
        if item.role == Role::Variable {
            let problem = "it is not a `__device__`, `__constant__` or `__managed__` variable";
            symbol = variable_in(ptx, &symbol)
                .ok_or_else(|| Unbound::Mismatch(declaration.error(problem, "")))?;
        }
        let check = || {
            RULES.parameters(declaration, parameters)?;
            let what = if item.role == Role::Variable {
                "it"
            } else {
                "the result"
            };
            RULES.compare(what, declaration.signature.result.ty, result)?;
            declaration
                .types()
                .try_for_each(|parameter| self.check_described(parameter.ty))?;
            self.visits
                .iter()
                .zip(records)
                .try_for_each(|(visit, facts)| self.check_record(visit, parts(facts)))
        };
        check().map_err(|problem| {
            let path = demangle(if symbol.is_empty() {
                item.wanted()
            } else {
                &symbol
            })
            .path;
            let found = match item.role {
                Role::Variable => result.declare(&format!(" {path}")),
                _ => result.declare(&format!(" {path}({})", cxx::list(parameters))),
            };
            Unbound::Mismatch(declaration.error(&problem, &format!("\n  found:    {found}")))
        })?;
        Ok(Bound {
            symbol,
            read_only: result.is_const(),
        })
    }

    /// Any named type fits until its layout is compared, so each must have one.
    fn check_described(&self, ty: &'static str) -> Result<(), String> {
        match Rust::of(ty) {
            Rust::Pointer(inner, _) | Rust::Array(inner, _) => self.check_described(inner),
            Rust::Named(..) if self.declaration.record_in(ty).is_none() => Err(format!(
                "C++ has nothing like `{}`; use a `#[repr(C)]` struct, or an enum without fields",
                short_name(ty)
            )),
            _ => Ok(()),
        }
    }

    fn check_record(&self, visit: &Visit<'_>, facts: &[Type]) -> Result<(), String> {
        let (name, record) = (short_name(visit.name), visit.record);
        let (ty, layout) = fact(facts.first().unwrap_or(&Type::Unknown));
        // Behind a pointer, C++ may have `void` or an incomplete type.
        let [size, align, is_enum] = layout[..] else {
            return Ok(());
        };
        // A struct around one integer can hold values that no enumerator has, such as flags.
        let holds_flags = matches!(record.fields[..], [(_, ty, _)] if ty.starts_with(['i', 'u']) && !ty.contains("::"));
        let is_rust_enum = !record.variants.is_empty();
        if (is_enum == 1) != is_rust_enum && !holds_flags {
            return Err(format!(
                "only one of `{name}` in Rust and `{ty}` in C++ is an enum"
            ));
        }
        for ((variant, value), found) in record.variants.iter().zip(&facts[1..]) {
            if let [found] = fact(found).1[..]
                && found as i64 != *value as i64
            {
                return Err(format!(
                    "`{name}::{variant}` is {value} in Rust, but {} in C++",
                    found as i64
                ));
            }
        }
        if is_enum == 0 {
            self.check_fields(visit, ty, &facts[1..])?;
        }
        if (record.size.max(1) as i128, record.align as i128) != (size, align) {
            return Err(format!(
                "`{name}` has size {} and alignment {} in Rust, but `{ty}` has size {size} and alignment {align} in C++",
                record.size, record.align
            ));
        }
        Ok(())
    }

    fn check_fields(&self, visit: &Visit<'_>, owner: &Type, facts: &[Type]) -> Result<(), String> {
        let (name, fields) = (short_name(visit.name), &visit.record.fields);
        for (&(field, rust, offset), found) in fields.iter().zip(&facts[1..]) {
            let (ty, numbers) = fact(found);
            let [place] = numbers[..] else {
                if is_filler(field) {
                    continue;
                }
                return Err(format!(
                    "`{owner}` has no public member `{field}` in C++, and its members cannot be paired with the fields of `{name}` by position"
                ));
            };
            let what = format!("field `{field}` of `{name}`");
            RULES.compare(&what, rust, ty)?;
            self.check_described(rust)?;
            if place != offset as i128 {
                let advice = if fields.is_sorted_by_key(|field| field.2) {
                    ""
                } else {
                    "; give it `#[repr(C)]`"
                };
                return Err(format!(
                    "{what} is at offset {offset} in Rust, but {place} in C++{advice}"
                ));
            }
        }
        let complete = fields.is_empty() || fields.iter().any(|field| is_filler(field.0));
        match fact(&facts[0]).1[..] {
            [1] if !complete => Err(format!(
                "`{owner}` has more members in C++ than `{name}` has fields"
            )),
            _ => Ok(()),
        }
    }
}
