//! Sums and products of `Option`s and `Result`s, whose inner types generic code cannot name.

use crate::ir::{BinaryOp, Expr, ExprKind};
use crate::lower::Result;
use crate::lower::body::Body;
use crate::types::Ty;

impl Body<'_, '_> {
    /// The variant `Some` or `Ok`, if `ty` has one.
    pub(super) fn success(&self, ty: Ty) -> Option<usize> {
        let paths = ["result::Result", "option::Option"];
        paths.iter().position(|path| self.is_core(ty, path))
    }

    /// `Some(number as _)` or `Ok(number as _)`.
    pub fn succeed(&mut self, number: Expr, ty: Ty) -> Result<Expr> {
        let variant = self.success(ty).unwrap_or(0);
        match self.types().fields(ty, variant)[..] {
            [inner] if self.types().is_primitive(inner) => {
                let number = self.convert(number, inner);
                Ok(Expr::new(ty, ExprKind::Aggregate(variant, vec![number])))
            }
            _ => self.refuse(format!(
                "device code can total a `{}` only if it holds a number; use `try_fold`",
                self.name(ty)
            )),
        }
    }

    /// Applies `op` to the numbers in `*total` and `item`, or else makes `*total` the item's failure.
    /// Says whether there was a number.
    pub fn accumulate(&mut self, op: BinaryOp, total: Expr, item: Expr) -> Result<Expr> {
        let (total, item) = (self.deref(total)?, self.stable(item));
        let good = self.success(total.ty).unwrap_or(0);
        let holds = self.is_variant(&item, good);
        self.when(holds.clone(), |this| {
            let [total, item] = [&total, &item].map(|side| this.field(side.clone(), good, 0));
            this.update(op, total, item).map(drop)
        })?;
        let fails = self.not(holds.clone());
        self.when(fails, |this| {
            let error = (good == 0).then(|| this.field(item, 1, 0));
            let failure = ExprKind::Aggregate(1 - good, Vec::from_iter(error));
            this.assign(total.clone(), Expr::new(total.ty, failure));
            Ok(())
        })?;
        Ok(holds)
    }
}
