//! The parts of the library's `Cursor` that depend on what kind of container it walks.

use crate::ir::{BinaryOp, Expr, ExprKind};
use crate::lower::Result;
use crate::lower::body::Body;
use crate::lower::index::Items;
use crate::types::{Ty, Type};

const SHORT_ARRAY: u128 = 16;

impl Body<'_, '_> {
    /// `into_iter`, for an iterator itself and for what the library gives a `Cursor`.
    pub(super) fn start_iterator(&mut self, value: Expr, cursor: Ty) -> Result<Expr> {
        if value.ty == cursor {
            return Ok(value);
        }
        let value = self.stable(value);
        let place = self.peel(value.clone())?;
        let present = self.success(place.ty);
        let (source, len) = match (
            &self.types().fields(cursor, 0)[..],
            self.items(place.clone())?,
            present,
        ) {
            (&[source, _], Some(items), _) if source == place.ty => (place, items.len),
            (&[source, _], Some(items), _) => {
                let zero = self.usize(0);
                let first = self.item_address(&items, zero);
                (self.retype(first, source), items.len)
            }
            (&[source, _], None, Some(variant)) => {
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
            return match items.len.scalar() {
                Some(len @ 1..=SHORT_ARRAY) => self.choose_item(&items, index, len as usize),
                _ => Ok(self.item(&items, index)),
            };
        }
        let types = &self.cx.module.types;
        let thin = types.span_element(ty).is_none() && !types.is_text(ty);
        Ok(match types[ty] {
            Type::Reference(..) if thin => self.offset(source, index),
            _ => source,
        })
    }

    /// A variable index would put the whole iterator in local memory, where NVRTC does not find its
    /// counter. These tests vanish when the loop is unrolled.
    fn choose_item(&mut self, items: &Items, index: Expr, len: usize) -> Result<Expr> {
        let zero = self.usize(0);
        let first = self.item(items, zero);
        let chosen = self.variable(first);
        for position in 1..len {
            let position = self.usize(position);
            let here = self.binary(BinaryOp::Eq, index.clone(), position.clone());
            self.when(here, |this| {
                let item = this.item(items, position);
                this.assign(chosen.clone(), item);
                Ok(())
            })?;
        }
        Ok(chosen)
    }
}
