//! Methods of `core`'s traits: a marked impl if there is one, else what `core` or a derive does.

mod convert;
mod cursor;
mod fallible;
mod inline;
mod iterate;

use super::Result;
use super::body::Body;
use crate::facts::{FunctionId, RecordKind};
use crate::ir::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::types::{Ty, Type};

impl Body<'_, '_> {
    fn candidates(&mut self, method: &str, ty: Ty) -> Vec<FunctionId> {
        let unit = self.cx.unit;
        let named = unit.implementations.iter().filter(|i| i.method == method);
        let of_type = named.filter(|i| self.types().resolve(unit, i.ty) == ty);
        of_type.map(|i| i.function).collect()
    }

    pub fn implements(&mut self, method: &str, ty: Ty) -> bool {
        !self.candidates(method, ty).is_empty()
    }

    /// The marked `method` of `ty` that takes these arguments.
    pub fn implementation(
        &mut self,
        method: &str,
        ty: Ty,
        arguments: &[Ty],
        result: Option<Ty>,
    ) -> Result<Option<FunctionId>> {
        let mut reborrowing = None;
        for function in self.candidates(method, ty) {
            let signature = self.cx.signature(function);
            let (parameters, returned) = self.blame(signature)?;
            if result.is_some_and(|result| result != returned) {
                continue;
            }
            if parameters == arguments {
                return Ok(Some(function));
            }
            let accepts =
                |(&wanted, &given): (&Ty, &Ty)| match (self.kind(wanted), self.kind(given)) {
                    (Type::Reference(a, false), Type::Reference(b, _)) => a == b,
                    _ => wanted == given,
                };
            if parameters.len() == arguments.len() && parameters.iter().zip(arguments).all(accepts)
            {
                reborrowing = Some(function);
            }
        }
        Ok(reborrowing)
    }

    fn try_implemented(
        &mut self,
        method: &str,
        ty: Ty,
        arguments: &[Expr],
        result: Option<Ty>,
    ) -> Result<Option<Expr>> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty).collect();
        let function = self.implementation(method, ty, &types, result)?;
        function
            .map(|f| self.call(f, arguments.to_vec()))
            .transpose()
    }

    /// Calls the marked `method` of `ty`, which must exist.
    pub fn implemented(
        &mut self,
        method: &str,
        ty: Ty,
        arguments: Vec<Expr>,
        result: Option<Ty>,
    ) -> Result<Expr> {
        let called = self.try_implemented(method, ty, &arguments, result)?;
        called.map_or_else(|| self.unmarked(method, ty), Ok)
    }

    pub fn unmarked<T>(&self, what: &str, ty: Ty) -> Result<T> {
        self.refuse(format!(
            "`{what}` for `{}` is not device code; put `#[device]` on its `impl`, or above its \
             `#[derive]`. A generic `impl` has to be used directly, not as part of another type",
            self.name(ty)
        ))
    }

    /// `<ty as Trait>::method(arguments)`.
    pub fn trait_call(
        &mut self,
        method: &str,
        ty: Ty,
        mut arguments: Vec<Expr>,
        result: Option<Ty>,
    ) -> Result<Expr> {
        if let Some(value) = self.try_implemented(method, ty, &arguments, result)? {
            return Ok(value);
        }
        let assigning = method.strip_suffix("_assign");
        let operator = BinaryOp::from_method(assigning.unwrap_or(method));
        match (method, &mut arguments[..], result) {
            (_, [left, right], _) if operator.is_some() => {
                let (op, mut left, mut right) = (
                    operator.unwrap_or(BinaryOp::Add),
                    left.clone(),
                    right.clone(),
                );
                if assigning.is_some() {
                    return self
                        .deref(left)
                        .and_then(|left| self.update(op, left, right));
                }
                if op.compares() {
                    (left, right) = (self.deref(left)?, self.deref(right)?);
                }
                self.binary_operator(op, left, right)
            }
            ("neg", [operand], _) => self.unary_operator(UnaryOp::Neg, operand.clone()),
            ("not", [operand], _) => self.unary_operator(UnaryOp::Not, operand.clone()),
            ("cmp" | "partial_cmp", [left, right], Some(result)) => {
                let [left, right] = [left, right].map(|side| self.stable(side.clone()));
                let (left, right) = (self.deref(left)?, self.deref(right)?);
                let order = self.order(left, right, method == "cmp")?;
                Ok(self.ordering(order, result, method == "cmp"))
            }
            ("clone", [reference], _) => {
                let reference = self.stable(reference.clone());
                self.deref(reference)
                    .and_then(|place| self.duplicate(place))
            }
            ("default", [], _) => self.default(ty),
            ("into", _, Some(result)) => self.trait_call("from", result, arguments, Some(result)),
            ("from", [value], _) => self.conversion(value.clone(), ty),
            ("as_ref" | "as_mut", [this], Some(result)) => {
                self.as_slice(method, this.clone(), result)
            }
            ("try_from", [value], Some(result)) => self.array_from_slice(value.clone(), result),
            ("into_iter", [value], Some(result)) => self.start_iterator(value.clone(), result),
            ("len", [iterator], Some(result)) => self.iterator_len(ty, iterator.clone(), result),
            _ => self.unmarked(method, ty),
        }
    }

    /// `place.clone()`.
    fn duplicate(&mut self, place: Expr) -> Result<Expr> {
        let ty = place.ty;
        if self.implements("clone", ty) {
            let reference = self.borrow(place, false)?;
            return self.implemented("clone", ty, vec![reference], None);
        }
        let types = &self.cx.module.types;
        let derived = |ty| {
            types
                .record(ty)
                .is_none_or(|r| r.closure || r.derives("Clone"))
        };
        if !derived(ty) {
            return self.unmarked("Clone", ty);
        }
        let bitwise = !types.contains(ty, &|part| !derived(part));
        let copy = self.variable(place.clone());
        if bitwise {
            return Ok(copy);
        }
        let redo = |this: &mut Self, from, to| this.duplicate(from).map(|v| this.assign(to, v));
        if let Some((from, to)) = self.items(place.clone())?.zip(self.items(copy.clone())?) {
            let always = self.boolean(true);
            self.repeat(from.len.clone(), always, |this, index| {
                let (from, to) = (this.item(&from, index.clone()), this.item(&to, index));
                redo(this, from, to)
            })?;
        }
        for variant in 0..self.types().record(ty).map_or(0, |r| r.variants.len()) {
            let present = self.is_variant(&place, variant);
            self.when(present, |this| {
                (0..this.types().fields(ty, variant).len()).try_for_each(|index| {
                    let [from, to] = [&place, &copy].map(|p| this.field(p.clone(), variant, index));
                    redo(this, from, to)
                })
            })?;
        }
        Ok(copy)
    }

    fn default(&mut self, ty: Ty) -> Result<Expr> {
        if let Some(value) = self.try_implemented("default", ty, &[], None)? {
            return Ok(value);
        }
        let record = self.cx.module.types.record(ty);
        let kind = match (self.kind(ty), record.filter(|r| r.derives("Default"))) {
            (Type::Int(_) | Type::Float(_) | Type::Bool | Type::Char, _) => ExprKind::Scalar(0),
            (Type::Array(_, 0), _) => ExprKind::Undefined,
            (Type::Array(item, len), _) => {
                ExprKind::Aggregate(0, self.operands(len, |this, _| this.default(item))?)
            }
            (_, Some(record)) => {
                let variant = match record.kind {
                    RecordKind::Enum { default, .. } => default,
                    RecordKind::Tuple | RecordKind::Struct => 0,
                };
                let fields = self.types().fields(ty, variant);
                let fields = self.operands(fields.len(), |this, i| this.default(fields[i]))?;
                ExprKind::Aggregate(variant, fields)
            }
            _ => return self.unmarked("Default", ty),
        };
        Ok(Expr::new(ty, kind))
    }
}
