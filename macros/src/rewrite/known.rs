//! The variables whose declarations show whether indexing them reaches a view.

use crate::desugar::{bare, macro_name};
use crate::known;
use std::collections::HashMap;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Local, Pat, PatIdent, PatType, Stmt, Type, UnOp};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    View,
    /// An array or a slice, and so are its items for this many levels in all.
    Plain(usize),
    /// Part of a constant, which holds no view, though it may have an `Index` of its own.
    Constant,
    Unknown,
}

/// A name is known only if all the variables that have it agree, so scopes do not matter.
#[derive(Default)]
pub struct Known(HashMap<String, Kind>);

impl Known {
    pub fn of(&self, expr: &Expr) -> Kind {
        match bare(expr) {
            Expr::Path(path) => {
                let found = path
                    .path
                    .get_ident()
                    .and_then(|name| self.0.get(&name.to_string()));
                let constant =
                    (path.path.segments.last()).is_some_and(|s| known::is_capitalized(&s.ident));
                let otherwise = if constant {
                    Kind::Constant
                } else {
                    Kind::Unknown
                };
                found.copied().unwrap_or(otherwise)
            }
            Expr::Index(index) => match self.of(&index.expr) {
                Kind::Plain(levels @ 2..) => Kind::Plain(levels - 1),
                Kind::Constant => Kind::Constant,
                _ => Kind::Unknown,
            },
            Expr::Field(field) if self.of(&field.base) == Kind::Constant => Kind::Constant,
            _ => Kind::Unknown,
        }
    }

    /// Whether a place is plainly part of a variable, and so is no temporary.
    pub fn is_in_variable(&self, place: &Expr) -> bool {
        match bare(place) {
            Expr::Index(index) => self.is_in_variable(&index.expr),
            Expr::Field(field) => self.is_in_variable(&field.base),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
            Expr::Path(path) => path.path.get_ident().is_some_and(|name| {
                name == "self"
                    || self.0.contains_key(&name.to_string()) && !known::is_capitalized(name)
            }),
            _ => false,
        }
    }

    fn declare(&mut self, name: &PatIdent, kind: Kind) {
        let entry = self.0.entry(name.ident.to_string()).or_insert(kind);
        if *entry != kind {
            *entry = Kind::Unknown;
        }
    }
}

fn around(item: Kind) -> Kind {
    match item {
        Kind::Plain(levels) => Kind::Plain(levels + 1),
        Kind::View | Kind::Constant | Kind::Unknown => Kind::Plain(1),
    }
}

fn of_type(ty: &Type) -> Kind {
    match known::bare(ty) {
        _ if known::view_element(ty).is_some() || known::is_view_mut(ty) => Kind::View,
        Type::Reference(reference) => of_type(&reference.elem),
        Type::Slice(slice) => around(of_type(&slice.elem)),
        Type::Array(array) => around(of_type(&array.elem)),
        _ => Kind::Unknown,
    }
}

fn of_value(value: &Expr) -> Kind {
    match bare(value) {
        Expr::Macro(call) if matches!(&*macro_name(&call.mac), "shared" | "shared_uninit") => {
            Kind::View
        }
        Expr::Unsafe(block) => match &block.block.stmts[..] {
            [Stmt::Expr(only, None)] => of_value(only),
            _ => Kind::Unknown,
        },
        Expr::Repeat(repeat) => around(of_value(&repeat.expr)),
        Expr::Array(array) => around(array.elems.first().map_or(Kind::Unknown, of_value)),
        _ => Kind::Unknown,
    }
}

impl VisitMut for Known {
    fn visit_pat_ident_mut(&mut self, name: &mut PatIdent) {
        self.declare(name, Kind::Unknown);
        visit_mut::visit_pat_ident_mut(self, name);
    }

    fn visit_pat_type_mut(&mut self, typed: &mut PatType) {
        match &*typed.pat {
            Pat::Ident(name) => self.declare(name, of_type(&typed.ty)),
            _ => visit_mut::visit_pat_type_mut(self, typed),
        }
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        match (&local.pat, &mut local.init) {
            (Pat::Ident(name), Some(init)) => {
                self.declare(name, of_value(&init.expr));
                self.visit_local_init_mut(init);
            }
            _ => visit_mut::visit_local_mut(self, local),
        }
    }
}
