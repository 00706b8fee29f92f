//! The impls of `From`, `TryFrom`, `AsRef` and `AsMut` that `core` has for its own types.

use crate::facts::RecordKind;
use crate::ir::{BinaryOp, Expr, ExprKind};
use crate::lower::Result;
use crate::lower::body::Body;
use crate::types::{Ty, Type};

impl Body<'_, '_> {
    pub(super) fn conversion(&mut self, value: Expr, ty: Ty) -> Result<Expr> {
        let types = &self.cx.module.types;
        if value.ty == ty || types.is_primitive(value.ty) && types.is_primitive(ty) {
            // `bool` converts to a float through an integer, with the same result.
            return Ok(self.convert(value, ty));
        }
        if self.is_core(ty, "option::Option") && types.fields(ty, 1) == [value.ty] {
            return Ok(Expr::new(ty, ExprKind::Aggregate(1, vec![value])));
        }
        let parts = |ty| match types[ty] {
            Type::Array(item, len @ 1..=12) => Some(vec![item; len]),
            _ => (types.record(ty)?.kind == RecordKind::Tuple).then(|| types.fields(ty, 0)),
        };
        let Some(parts) = parts(ty).filter(|own| parts(value.ty).as_ref() == Some(own)) else {
            return self.unmarked(&format!("From<{}>", self.name(value.ty)), ty);
        };
        let value = self.stable(value);
        let items = self.items(value.clone())?;
        let part = |index| match &items {
            Some(items) => {
                let index = self.usize(index);
                self.item(items, index)
            }
            None => self.field(value.clone(), 0, index),
        };
        let parts = (0..parts.len()).map(part).collect();
        Ok(Expr::new(ty, ExprKind::Aggregate(0, parts)))
    }

    pub(super) fn as_slice(&mut self, method: &str, reference: Expr, result: Ty) -> Result<Expr> {
        let place = self.deref(reference.clone())?;
        match self.kind(place.ty) {
            Type::Reference(to, _) => self.trait_call(method, to, vec![place], Some(result)),
            Type::Array(item, _) | Type::Slice(item)
                if self.types().span_element(result) == Some(item) =>
            {
                self.coerce(reference, result)
            }
            _ => self.unmarked(method, place.ty),
        }
    }

    /// Whether `ty` is the generic type of `core` at `path`.
    pub(super) fn is_core(&self, ty: Ty, path: &str) -> bool {
        let record = self.cx.module.types.record(ty);
        record.is_some_and(|record| record.name.starts_with(&format!("core::{path}<")))
    }

    /// `try_from` for an array, or a reference to one.
    pub(super) fn array_from_slice(&mut self, slice: Expr, result: Ty) -> Result<Expr> {
        let [ty, error] = [0, 1].map(|variant| self.types().fields(result, variant)[0]);
        let array = self.types().pointee(ty).unwrap_or(ty);
        let (items, len) = match (self.items(slice.clone())?, self.kind(array)) {
            (Some(items), Type::Array(item, len)) if items.item == item => (items, self.usize(len)),
            _ => return self.unmarked(&format!("TryFrom<{}>", self.name(slice.ty)), ty),
        };
        let failure = ExprKind::Aggregate(1, vec![Expr::new(error, ExprKind::Undefined)]);
        let outcome = self.variable(Expr::new(result, failure));
        let fits = self.binary(BinaryOp::Eq, items.len.clone(), len.clone());
        self.when(fits, |this| {
            let value = if ty == array {
                let (copy, always) = (
                    this.variable(Expr::new(ty, ExprKind::Undefined)),
                    this.boolean(true),
                );
                let targets = this.known_items(&copy)?;
                this.repeat(len, always, |this, index| {
                    let [to, from] = [&targets, &items].map(|side| this.item(side, index.clone()));
                    this.assign(to, from);
                    Ok(())
                })?;
                copy
            } else {
                let (zero, pointer) = (
                    this.usize(0),
                    this.types().intern(Type::Pointer(array, true)),
                );
                let start = this.item_address(&items, zero);
                let start = this.cast(start, pointer)?;
                this.retype(start, ty)
            };
            this.assign(
                outcome.clone(),
                Expr::new(result, ExprKind::Aggregate(0, vec![value])),
            );
            Ok(())
        })?;
        Ok(outcome)
    }
}
