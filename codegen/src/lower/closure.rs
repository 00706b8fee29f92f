//! A closure becomes a struct of its captures, and a function that takes a pointer to that.

use super::Result;
use super::body::Body;
use super::capture::{self, Capture};
use crate::ir::{Expr, ExprKind};
use crate::syntax::{Closure, Position};
use crate::types::{Ty, Type};

impl Body<'_, '_> {
    pub fn closure(&mut self, closure: &Closure, ty: Ty) -> Result<Expr> {
        if !self.types().record(ty).is_some_and(|record| record.closure) {
            return self.refuse(format!(
                "device code has no function pointers or `dyn`, so a closure cannot become a \
                 `{}`; use a generic parameter bounded by `Fn`",
                self.name(ty)
            ));
        }
        let at = Position {
            line: self.at.line,
            column: self.at.column,
        };
        let mut inner = Body::new(self.cx, self.source, at);
        inner.bindings = (self.bindings.iter())
            .map(|(&binding, place)| (binding, Expr::new(place.ty, ExprKind::Captured(binding))))
            .collect();
        let pointer = inner.types().intern(Type::Reference(ty, true));
        let environment = inner.local("captures", pointer);
        inner.define(&closure.signature, &closure.body)?;

        let captures = capture::analyse(&inner.cx.module.types, &mut inner.out, closure.moves);
        let fields = (captures.iter().enumerate())
            .map(|(index, capture)| (index.to_string(), inner.capture_type(capture)))
            .collect();
        if let Some(record) = inner.types().record_mut(ty) {
            record.variants[0].fields = fields;
        }
        let environment = inner.deref(environment)?;
        let mut places = Vec::new();
        for (index, capture) in captures.iter().enumerate() {
            let field = inner.field(environment.clone(), 0, index);
            places.push(match capture.borrowed {
                Some(_) => inner.deref(field)?,
                None => field,
            });
        }
        capture::replace(&mut inner.out, &captures, &places);
        let index = inner.finish("closure");
        self.cx.closures.insert(ty, index);

        let mut parts = Vec::new();
        for capture in &captures {
            let variable = self.bindings[&capture.binding].clone();
            parts.push(match capture.borrowed {
                Some(_) => self.borrow(variable, true)?,
                None => variable,
            });
        }
        Ok(Expr::new(ty, ExprKind::Aggregate(0, parts)))
    }

    fn capture_type(&mut self, capture: &Capture) -> Ty {
        match capture.borrowed {
            Some(_) => self.types().intern(Type::Reference(capture.ty, true)),
            None => capture.ty,
        }
    }
}
