//! Patterns: a test that has no effects, and then the bindings.

use super::Result;
use super::body::Body;
use super::place::Access;
use crate::ir::BinaryOp::{Eq, Ge, Le, Lt, Sub};
use crate::ir::{Expr, ExprKind, StmtKind};
use crate::syntax::{Literal, Pattern, Variable};
use crate::types::Type;

/// How a plain name binds: by value, or after a reference was looked through, by reference.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Value,
    Reference(bool),
}

/// A pattern and what it is matched against.
type Part<'p> = (&'p Pattern, Expr, Mode);

type Then<'t, B> = &'t mut dyn FnMut(&mut B) -> Result<()>;

impl Pattern {
    fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let any = |patterns: &[Self]| patterns.iter().any(|p| p.any(test));
        test(self)
            || match self {
                Self::Bind(_, Some(inner)) | Self::Reference(inner) => inner.any(test),
                Self::Positional(_, before, after) => any(before) || any(after),
                Self::Named(_, fields) => fields.iter().any(|field| field.1.any(test)),
                Self::Slice(before, rest, after) => {
                    any(before) || any(after) || rest.as_ref().is_some_and(|p| p.any(test))
                }
                Self::Or(alternatives) => any(alternatives),
                _ => false,
            }
    }

    fn binds(&self) -> bool {
        self.any(&|p| matches!(p, Self::Bind(..)))
    }

    pub(super) fn access(&self) -> Access {
        Access::of(self.any(&|p| matches!(p, Self::Bind(v, _) if v.by_reference && v.mutable)))
    }
}

impl Body<'_, '_> {
    pub fn test(&mut self, pattern: &Pattern, place: &Expr) -> Result<Expr> {
        if let Pattern::Or(alternatives) = pattern {
            let mut any = self.boolean(false);
            for alternative in alternatives {
                let matches = self.test(alternative, place)?;
                any = self.or(any, matches);
            }
            return Ok(any);
        }
        let (mut all, parts) = self.open((pattern, place.clone(), Mode::Value))?;
        for (pattern, place, _) in parts {
            // A part may only be read once the test so far has shown that it exists.
            let (before, matches) = self.nested(|this| this.test(pattern, &place))?;
            let matches = matches.unwrap_or(self.boolean(false));
            if before.is_empty() {
                all = self.and(all, matches);
            } else {
                all = self.variable(all);
                self.when(all.clone(), |this| {
                    this.out.extend(before);
                    this.assign(all.clone(), matches);
                    Ok(())
                })?;
            }
        }
        Ok(all)
    }

    /// Binds the variables of a pattern that is known to match.
    pub fn bind(&mut self, pattern: &Pattern, place: &Expr, hoist: bool) -> Result<()> {
        self.bind_part((pattern, place.clone(), Mode::Value), hoist, None)
    }

    /// Locals from `reuse` on belong to an earlier alternative, and are assigned rather than declared.
    fn bind_part(&mut self, part: Part<'_>, hoist: bool, reuse: Option<usize>) -> Result<()> {
        let (pattern, place, mode) = part.clone();
        if !pattern.binds() {
            return Ok(());
        }
        if let Pattern::Or(alternatives) = pattern {
            let reuse = reuse.or(Some(self.locals.len()));
            let mut branches = Vec::new();
            for alternative in alternatives {
                let matches = self.test(alternative, &place)?;
                let part = (alternative, place.clone(), mode);
                branches.push((
                    matches,
                    self.nested(|this| this.bind_part(part, true, reuse))?.0,
                ));
            }
            let mut chain = branches.pop().map_or(Vec::new(), |last| last.1);
            for (matches, binds) in branches.into_iter().rev() {
                let kind = StmtKind::If(matches, binds, chain);
                chain = vec![crate::ir::Stmt { at: self.at, kind }];
            }
            self.out.extend(chain);
            return Ok(());
        }
        if let Pattern::Bind(variable, _) = pattern {
            self.bind_variable(variable, place, mode, hoist, reuse)?;
        }
        let (_, parts) = self.open(part)?;
        (parts.into_iter()).try_for_each(|part| self.bind_part(part, hoist, reuse))
    }

    fn bind_variable(
        &mut self,
        variable: &Variable,
        place: Expr,
        mode: Mode,
        hoist: bool,
        reuse: Option<usize>,
    ) -> Result<()> {
        let value = match mode {
            _ if variable.by_reference => self.borrow(place, variable.mutable)?,
            Mode::Reference(mutable) if !variable.mutable => self.borrow(place, mutable)?,
            _ => place,
        };
        if let Some(earlier) = self.bindings.get(&variable.binding)
            && matches!((&earlier.kind, reuse), (&ExprKind::Local(i), Some(first)) if i >= first)
        {
            self.assign(earlier.clone(), value);
            return Ok(());
        }
        let index = self.locals.len();
        let local = self.declare(&variable.name, value.ty, Some(value));
        self.locals[index].mutable = variable.mutable && !variable.by_reference;
        self.locals[index].hoisted = hoist;
        self.bindings.insert(variable.binding, local);
        Ok(())
    }

    /// Runs `then` for each way in which the pattern matches, as a guard is tried for each.
    pub fn each_match(
        &mut self,
        pattern: &Pattern,
        place: &Expr,
        then: Then<'_, Self>,
    ) -> Result<()> {
        self.each_way(vec![(pattern, place.clone(), Mode::Value)], then)
    }

    fn each_way(&mut self, mut parts: Vec<Part<'_>>, then: Then<'_, Self>) -> Result<()> {
        let Some(part) = parts.pop() else {
            return then(self);
        };
        let (pattern, place, mode) = part.clone();
        if let Pattern::Or(alternatives) = pattern {
            return alternatives.iter().try_for_each(|alternative| {
                let parts = parts.iter().cloned();
                self.each_way(
                    parts.chain([(alternative, place.clone(), mode)]).collect(),
                    then,
                )
            });
        }
        if !pattern.any(&|p| matches!(p, Pattern::Or(_))) {
            let matches = self.test(pattern, &place)?;
            return self.when(matches, |this| {
                this.bind_part(part, false, None)?;
                this.each_way(parts, then)
            });
        }
        let (matches, inner) = self.open(part)?;
        parts.extend(inner.into_iter().rev());
        self.when(matches, |this| {
            if let Pattern::Bind(variable, _) = pattern {
                this.bind_variable(variable, place, mode, false, None)?;
            }
            this.each_way(parts, then)
        })
    }

    /// The test that a pattern makes itself, and its sub-patterns.
    fn open<'p>(&mut self, part: Part<'p>) -> Result<(Expr, Vec<Part<'p>>)> {
        let (pattern, mut place, mut mode) = part;
        let always = self.boolean(true);
        match pattern {
            Pattern::Wild | Pattern::Or(_) | Pattern::Bind(_, None) => return Ok((always, vec![])),
            Pattern::Bind(_, Some(inner)) => return Ok((always, vec![(inner, place, mode)])),
            Pattern::Reference(inner) => {
                return Ok((always, vec![(inner, self.deref(place)?, Mode::Value)]));
            }
            _ => {}
        }
        while let Type::Reference(to, mutable) = self.kind(place.ty)
            && self.kind(to) != Type::Str
        {
            mode = Mode::Reference(mutable && mode != Mode::Reference(false));
            place = self.deref(place)?;
        }
        let (variant, fields): (_, Vec<_>) = match pattern {
            Pattern::Positional(name, before, after) => {
                let variant = self.variant(place.ty, name)?;
                let count = self.types().fields(place.ty, variant).len();
                let last = (0..count).rev().zip(after.iter().rev());
                (variant, (0..count).zip(before).chain(last).collect())
            }
            Pattern::Named(name, fields) => {
                let variant = self.variant(place.ty, name)?;
                let index = |(name, p): &'p (String, _)| {
                    Some((self.field_index(place.ty, variant, name)?, p))
                };
                match fields.iter().map(index).collect() {
                    Some(fields) => (variant, fields),
                    None => return self.unsupported("match", place.ty),
                }
            }
            Pattern::Slice(before, rest, after) => {
                return self.open_slice(place, mode, before, rest.as_deref(), after);
            }
            _ => return Ok((self.test_value(pattern, place)?, vec![])),
        };
        let parts = fields.into_iter();
        let parts = parts.map(|(index, p)| (p, self.field(place.clone(), variant, index), mode));
        let parts = parts.collect();
        Ok((self.is_variant(&place, variant), parts))
    }

    fn test_value(&mut self, pattern: &Pattern, place: Expr) -> Result<Expr> {
        let value = |this: &mut Self, pattern: &Pattern| match pattern {
            Pattern::Literal(bytes @ Literal::Bytes(_)) => {
                this.typed_literal(bytes, &crate::syntax::LiteralType::Evident)
            }
            Pattern::Literal(literal) => this.literal(literal, place.ty),
            Pattern::Constant(slot) => this.constant(*slot),
            _ => this.unsupported("match", place.ty),
        };
        let Pattern::Range(low, high, inclusive) = pattern else {
            let value = value(self, pattern)?;
            // A variant whose name is in capitals arrives as a constant, and needs no `PartialEq`.
            if let ExprKind::Aggregate(variant, fields) = &value.kind
                && fields.is_empty()
                && self.types().record(value.ty).is_some()
            {
                return Ok(self.is_variant(&place, *variant));
            }
            return self.compare(Eq, place, value);
        };
        let mut within = self.boolean(true);
        for (op, end) in [(Ge, low), (if *inclusive { Le } else { Lt }, high)] {
            if let Some(end) = end {
                let end = value(self, end)?;
                let holds = self.binary(op, place.clone(), end);
                within = self.and(within, holds);
            }
        }
        Ok(within)
    }

    fn open_slice<'p>(
        &mut self,
        place: Expr,
        mode: Mode,
        before: &'p [Pattern],
        rest: Option<&'p Pattern>,
        after: &'p [Pattern],
    ) -> Result<(Expr, Vec<Part<'p>>)> {
        let ty = place.ty;
        let Some(items) = self.items(place)? else {
            return self.unsupported("match", ty);
        };
        let fixed = self.usize(before.len() + after.len());
        let op = if rest.is_some() { Ge } else { Eq };
        let fits = self.binary(op, items.len.clone(), fixed.clone());
        let mut parts = Vec::new();
        for (index, pattern) in before.iter().enumerate() {
            let index = self.usize(index);
            parts.push((pattern, self.item(&items, index), mode));
        }
        for (index, pattern) in after.iter().enumerate() {
            let back = self.usize(after.len() - index);
            let index = self.binary(Sub, items.len.clone(), back);
            parts.push((pattern, self.item(&items, index), mode));
        }
        if let Some(rest) = rest.filter(|rest| rest.binds()) {
            let (start, len) = (
                self.usize(before.len()),
                self.binary(Sub, items.len.clone(), fixed),
            );
            let place = match (self.kind(ty), len.scalar()) {
                (Type::Array(item, _), Some(len)) => {
                    let array = self.types().intern(Type::Array(item, len as usize));
                    let pointer = self.types().intern(Type::Pointer(array, true));
                    let first = self.item_address(&items, start);
                    self.cx.module.puns = true;
                    let pointer = self.convert(first, pointer);
                    self.deref(pointer)?
                }
                _ => self.run(&items, start, len),
            };
            parts.push((rest, place, mode));
        }
        Ok((fits, parts))
    }
}
