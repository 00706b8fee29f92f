//! The steps of iterators. The library's `iter::protocol` says what each one means.

use crate::ir::{BinaryOp, Expr, ExprKind, Loop, StmtKind};
use crate::lower::Result;
use crate::lower::body::Body;
use crate::types::{Ty, Type};

impl Body<'_, '_> {
    /// A step that `ty` does not have in exactly this form, made from those that it has.
    pub(super) fn iterator_step(
        &mut self,
        method: &str,
        ty: Ty,
        mut arguments: Vec<Expr>,
        result: Ty,
    ) -> Result<Expr> {
        let (next, nth) = match method {
            "next" | "nth" => ("next", "nth"),
            _ => ("next_back", "nth_back"),
        };
        let folding = arguments.pop_if(|last| self.kind(last.ty) == Type::Bool);
        if let Type::Reference(inner, true) = self.kind(ty) {
            arguments[0] = self.deref(arguments[0].clone())?;
            arguments.extend(folding.map(|_| self.boolean(false)));
            return self.trait_call(method, inner, arguments, Some(result));
        }
        if let Some(item) = self.try_implemented(method, ty, &arguments, Some(result))? {
            return Ok(item);
        }
        if method == next && self.implements(nth, ty) {
            arguments.extend([self.usize(0)].into_iter().chain(folding));
            return self.trait_call(nth, ty, arguments, Some(result));
        }
        match &arguments[..] {
            [iterator, count] => {
                let (iterator, left) =
                    (self.stable(iterator.clone()), self.variable(count.clone()));
                self.step_repeatedly(left, result, |this, last| {
                    let folding = folding.map(|folding| this.and(folding, last));
                    let arguments = [iterator].into_iter().chain(folding).collect();
                    this.trait_call(next, ty, arguments, Some(result))
                })
            }
            _ if method == "len" => self.refuse(format!(
                "device code needs the length of a `{}`, and does not take it from `size_hint`; \
                 write `fn len` in a `#[device] impl ExactSizeIterator`",
                self.name(ty)
            )),
            _ => self.unmarked(method, ty),
        }
    }

    /// Takes one step and then `left` more, unless one gives `None`. Each is told if it is last.
    fn step_repeatedly(
        &mut self,
        left: Expr,
        result: Ty,
        step: impl FnOnce(&mut Self, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let (zero, one, yes) = (self.usize(0), self.usize(1), self.boolean(true));
        let (item, again) = (self.declare("", result, None), self.variable(yes));
        let (body, _) = self.nested(|this| {
            let last = this.binary(BinaryOp::Eq, left.clone(), zero);
            let taken = step(this, last.clone())?;
            this.assign(item.clone(), taken);
            let (more, some) = (this.not(last), this.is_variant(&item, 1));
            let (more, fewer) = (
                this.and(more, some),
                this.binary(BinaryOp::Sub, left.clone(), one),
            );
            this.assign(again.clone(), more);
            this.assign(left, fewer);
            Ok(())
        })?;
        let label = self.label();
        self.push(StmtKind::Loop(Loop {
            label,
            condition: Some(again),
            counter: None,
            body,
        }));
        Ok(item)
    }

    /// `into_iter`, for an iterator itself and for what the library gives a `Cursor`.
    pub(super) fn start_iterator(&mut self, value: Expr, cursor: Ty) -> Result<Expr> {
        if value.ty == cursor {
            return Ok(value);
        }
        let value = self.stable(value);
        let place = self.peel(value.clone())?;
        let present = [("result::Result", 0), ("option::Option", 1)];
        let present = present
            .into_iter()
            .find(|(path, _)| self.is_core(place.ty, path));
        let (source, len) = match (
            &self.types().fields(cursor, 0)[..],
            self.items(place.clone())?,
            present,
        ) {
            (&[source, _], Some(items), _) if source == value.ty => (value, items.len),
            (&[source, _], Some(items), _) => {
                let zero = self.usize(0);
                let first = self.item_address(&items, zero);
                (self.retype(first, source), items.len)
            }
            (&[source, _], None, Some((_, variant))) => {
                let (is, usize) = (self.is_variant(&place, variant), self.usize(0).ty);
                let mut item = self.field(place, variant, 0);
                if item.ty != source {
                    item = self.address(item, source);
                }
                (item, self.convert(is, usize))
            }
            _ => return self.unmarked("into_iter", value.ty),
        };
        let positions = ExprKind::Aggregate(0, vec![self.usize(0), len]);
        let positions = Expr::new(self.types().fields(cursor, 0)[1], positions);
        Ok(Expr::new(
            cursor,
            ExprKind::Aggregate(0, vec![source, positions]),
        ))
    }

    /// The item at `index` of a `Cursor`'s source: an array, a view, or else the first item.
    pub fn cursor_item(&mut self, source: Expr, index: Expr, ty: Ty) -> Result<Expr> {
        if source.ty != ty {
            let items = self.known_items(&source)?;
            return Ok(self.item(&items, index));
        }
        let types = &self.cx.module.types;
        let thin = types.span_element(ty).is_none() && !types.is_text(ty);
        Ok(match types[ty] {
            Type::Reference(..) if thin => self.offset(source, index),
            _ => source,
        })
    }
}
