//! Comparisons, part by part where `core` or a derive would make them so.

use super::Result;
use super::body::Body;
use super::index::Items;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Expr, ExprKind};
use crate::types::{Int, Ty, Type};

/// An order is an `i32`: -1, 0 or 1 as in `Ordering`, or this.
const UNORDERED: i128 = 2;

impl Body<'_, '_> {
    /// Calls `method` if the type has its own, for the values or for what they refer to.
    /// Otherwise follows both down to what is compared.
    fn own_comparison(&mut self, method: &str, both: &mut [Expr; 2]) -> Result<Option<Expr>> {
        loop {
            let ty = both[0].ty;
            let references = (both.each_ref()).map(|side| Type::Reference(side.ty, false));
            let references = references.map(|reference| self.types().intern(reference));
            if let Some(function) = self.implementation(method, ty, &references, None)? {
                let arguments = both.iter().map(|side| self.borrow(side.clone(), false));
                let arguments = arguments.collect::<Result<_>>()?;
                return self.call(function, arguments).map(Some);
            }
            let before = both.each_ref().map(|side| side.ty);
            for side in &mut *both {
                if let Type::Reference(to, _) = self.kind(side.ty)
                    && self.kind(to) != Type::Str
                {
                    *side = self.deref(side.clone())?;
                }
            }
            if before == both.each_ref().map(|side| side.ty) {
                return Ok(None);
            }
        }
    }

    pub fn compare(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Result<Expr> {
        let mut both = [left, right];
        if let Some(result) = self.own_comparison(op.method(), &mut both.clone())? {
            return Ok(result);
        }
        let scalar = |this: &mut Self, side: &Expr| {
            let side = this.peel(side.clone()).ok()?;
            let thin = this.types().span_element(side.ty).is_none();
            let pointer = matches!(this.kind(side.ty), Type::Pointer(..)) && thin;
            (pointer || this.types().is_primitive(side.ty)).then_some(side)
        };
        if let (Some(left), Some(right)) = (scalar(self, &both[0]), scalar(self, &both[1])) {
            return Ok(self.binary(op, left, right));
        }
        self.check_no_override(op, &both[0])?;
        both = both.map(|side| self.stable(side));
        let [left, right] = both;
        let wanted: &[i128] = match op {
            Eq => return self.equal(left, right),
            Ne => return self.equal(left, right).map(|equal| self.not(equal)),
            Lt => &[-1],
            Le => &[-1, 0],
            Gt => &[1],
            _ => &[0, 1],
        };
        let order = self.order(left, right, false)?;
        let order = self.stable(order);
        let mut holds = self.boolean(false);
        for &code in wanted {
            let is = self.order_is(&order, code);
            holds = self.or(holds, is);
        }
        Ok(holds)
    }

    /// Whether `core` calls a part's own `ne` or `lt`, or else `eq` or `partial_cmp`, is its secret.
    fn check_no_override(&mut self, op: BinaryOp, value: &Expr) -> Result<()> {
        let (unit, whole) = (self.cx.unit, self.peel(value.clone())?.ty);
        for own in (unit.implementations.iter()).filter(|own| op != Eq && own.method == op.method())
        {
            let part = self.types().resolve(unit, own.ty);
            let written_by_user = !self.cx.syntax(own.function)?.library;
            if written_by_user && part != whole && self.types().contains(whole, &|ty| ty == part) {
                return self.refuse(format!(
                    "`{}` overrides `{}`, so device code cannot compare it as part of a `{}`; \
                     remove the override, or compare the parts",
                    self.name(part),
                    op.method(),
                    self.name(whole)
                ));
            }
        }
        Ok(())
    }

    fn order_is(&mut self, order: &Expr, code: i128) -> Expr {
        let code = self.integer(Int::I32, code);
        self.binary(Eq, order.clone(), code)
    }

    fn equal(&mut self, left: Expr, right: Expr) -> Result<Expr> {
        let mut both = [left, right];
        if let Some(result) = self.own_comparison("eq", &mut both)? {
            return Ok(result);
        }
        let [left, right] = both;
        if self.types().is_primitive(left.ty) && left.ty == right.ty
            || self.types().is_text(left.ty) && self.types().is_text(right.ty)
        {
            return Ok(self.binary(Eq, left, right));
        }
        if let Some([a, b]) = self.both_items(&left, &right)? {
            let same_length = self.binary(Eq, a.len.clone(), b.len.clone());
            let result = self.variable(same_length);
            self.repeat(a.len.clone(), result.clone(), |this, index| {
                let (x, y) = (this.item(&a, index.clone()), this.item(&b, index));
                let equal = this.equal(x, y)?;
                this.assign(result.clone(), equal);
                Ok(())
            })?;
            return Ok(result);
        }
        self.require_derive(&left, &right, "PartialEq")?;
        let tags = [&left, &right].map(|side| self.tag(side.clone()));
        let same_variant = self.binary(Eq, tags[0].clone(), tags[1].clone());
        let result = self.variable(same_variant);
        self.each_field_pair(&left, &right, &result.clone(), |this, x, y| {
            let equal = this.equal(x, y)?;
            this.assign(result.clone(), equal);
            Ok(())
        })?;
        Ok(result)
    }

    /// `cmp` if `total`, and else `partial_cmp`.
    pub fn order(&mut self, left: Expr, right: Expr, total: bool) -> Result<Expr> {
        let mut both = [left, right];
        let method = if total { "cmp" } else { "partial_cmp" };
        if let Some(ordering) = self.own_comparison(method, &mut both)? {
            return Ok(self.order_code(ordering, total));
        }
        let [left, right] = both;
        if self.types().is_primitive(left.ty) && left.ty == right.ty {
            return Ok(self.scalar_order(left, right));
        }
        let result;
        if let Some([a, b]) = self.both_items(&left, &right)? {
            let tied = self.integer(Int::I32, 0);
            result = self.variable(tied);
            let shorter = self.binary(Lt, a.len.clone(), b.len.clone());
            let common = self.select(shorter, a.len.clone(), b.len.clone());
            let tied = self.order_is(&result, 0);
            self.repeat(common, tied.clone(), |this, index| {
                let (x, y) = (this.item(&a, index.clone()), this.item(&b, index));
                let order = this.order(x, y, total)?;
                this.assign(result.clone(), order);
                Ok(())
            })?;
            let by_length = self.scalar_order(a.len, b.len);
            return Ok(self.select(tied, by_length, result));
        }
        self.require_derive(&left, &right, if total { "Ord" } else { "PartialOrd" })?;
        let tags = [&left, &right].map(|side| self.tag(side.clone()));
        let by_variant = self.scalar_order(tags[0].clone(), tags[1].clone());
        result = self.variable(by_variant);
        let tied = self.order_is(&result, 0);
        self.each_field_pair(&left, &right, &tied, |this, x, y| {
            let order = this.order(x, y, total)?;
            this.assign(result.clone(), order);
            Ok(())
        })?;
        Ok(result)
    }

    fn scalar_order(&mut self, left: Expr, right: Expr) -> Expr {
        let (left, right) = (self.stable(left), self.stable(right));
        let float = matches!(self.kind(left.ty), Type::Float(_));
        let mut order = self.integer(Int::I32, if float { UNORDERED } else { 1 });
        for &(op, code) in &[(Gt, 1), (Eq, 0), (Lt, -1)][usize::from(!float)..] {
            let holds = self.binary(op, left.clone(), right.clone());
            let code = self.integer(Int::I32, code);
            order = self.select(holds, code, order);
        }
        order
    }

    /// From an `Ordering` if `total`, and else from an `Option<Ordering>`.
    fn order_code(&mut self, ordering: Expr, total: bool) -> Expr {
        let unordered = self.integer(Int::I32, UNORDERED);
        if total {
            let tag = self.tag(ordering);
            return self.convert(tag, unordered.ty);
        }
        let option = self.stable(ordering);
        let (some, inner) = (self.is_variant(&option, 1), self.field(option, 1, 0));
        let code = self.order_code(inner, true);
        self.select(some, code, unordered)
    }

    /// The inverse of [`Self::order_code`].
    pub fn ordering(&mut self, order: Expr, ty: Ty, total: bool) -> Expr {
        let order = self.stable(order);
        let variant = |index, parts| Expr::new(ty, ExprKind::Aggregate(index, parts));
        if total {
            let (less, equal) = (self.order_is(&order, -1), self.order_is(&order, 0));
            let rest = self.select(equal, variant(1, vec![]), variant(2, vec![]));
            return self.select(less, variant(0, vec![]), rest);
        }
        let inner = self.types().fields(ty, 1)[0];
        let none = self.order_is(&order, UNORDERED);
        let inner = self.ordering(order, inner, true);
        self.select(none, variant(0, vec![]), variant(1, vec![inner]))
    }

    fn both_items(&mut self, left: &Expr, right: &Expr) -> Result<Option<[Items; 2]>> {
        let both = self.items(left.clone())?.zip(self.items(right.clone())?);
        Ok(both.map(Into::into))
    }

    fn require_derive(&mut self, left: &Expr, right: &Expr, name: &str) -> Result<()> {
        let derived = (self.types().record(left.ty)).is_some_and(|record| record.derives(name));
        match derived && left.ty == right.ty {
            true => Ok(()),
            false => self.unmarked(name, left.ty),
        }
    }

    /// Visits the fields of two values of one variant, for as long as `proceed` holds.
    fn each_field_pair(
        &mut self,
        left: &Expr,
        right: &Expr,
        proceed: &Expr,
        mut visit: impl FnMut(&mut Self, Expr, Expr) -> Result<()>,
    ) -> Result<()> {
        let variants = self.types().record(left.ty).map_or(0, |r| r.variants.len());
        for variant in 0..variants {
            for index in 0..self.types().fields(left.ty, variant).len() {
                let present = self.is_variant(left, variant);
                let wanted = self.and(proceed.clone(), present);
                self.when(wanted, |this| {
                    let [x, y] = [left, right].map(|side| this.field(side.clone(), variant, index));
                    visit(this, x, y)
                })?;
            }
        }
        Ok(())
    }
}
