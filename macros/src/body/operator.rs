//! Operators. Their operands are probed, so that an overloaded one can be asked for its body.

use super::node::{Node, node};
use super::{Out, Walker};
use crate::desugar::{bare, start};
use crate::native::is_compound;
use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprUnary, Lit, UnOp};

/// The operator's name in the syntax, which in lower case is that of its method.
fn name(op: &BinOp) -> Option<&'static str> {
    use BinOp::*;
    Some(match op {
        Add(_) | AddAssign(_) => "Add",
        Sub(_) | SubAssign(_) => "Sub",
        Mul(_) | MulAssign(_) => "Mul",
        Div(_) | DivAssign(_) => "Div",
        Rem(_) | RemAssign(_) => "Rem",
        BitAnd(_) | BitAndAssign(_) => "BitAnd",
        BitOr(_) | BitOrAssign(_) => "BitOr",
        BitXor(_) | BitXorAssign(_) => "BitXor",
        Shl(_) | ShlAssign(_) => "Shl",
        Shr(_) | ShrAssign(_) => "Shr",
        Eq(_) => "Eq",
        Ne(_) => "Ne",
        Lt(_) => "Lt",
        Le(_) => "Le",
        Gt(_) => "Gt",
        Ge(_) => "Ge",
        _ => return None,
    })
}

/// Whether evaluating `expr` is surely free of side effects.
fn is_simple(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_simple(&field.base),
        Expr::Unary(unary) => is_simple(&unary.expr),
        _ => false,
    }
}

impl Walker<'_> {
    pub(super) fn unary(&mut self, unary: &ExprUnary) -> Out {
        let (op, span) = (&unary.op, unary.op.span());
        let (kind, method) = match (op, bare(&unary.expr)) {
            (UnOp::Neg(minus), Expr::Lit(lit))
                if matches!(lit.lit, Lit::Int(_) | Lit::Float(_))
                    && !lit.lit.to_token_stream().to_string().starts_with('-') =>
            {
                return self.literal(&lit.lit, Some(minus));
            }
            (UnOp::Neg(_), _) => (node!(Neg), quote!(neg)),
            (UnOp::Not(_), _) => (node!(Not), quote!(not)),
            _ => {
                self.cast = None;
                let pointer = self.expr(&unary.expr);
                return self.out(span, quote!((#op #pointer)), node!(Deref, pointer));
            }
        };
        // A cast guides a literal through this operator, so then no probe may come between.
        let under_cast = self.cast.is_some();
        let operand = self.expr(&unary.expr);
        let code = match under_cast && is_literal(&unary.expr) {
            true => quote!((#op #operand)),
            false => {
                let (probe, _) = self.probe(span, |cx, _, probe| quote!(#cx.#method(#probe);));
                quote!((#op #probe.exactly(#operand).get()))
            }
        };
        self.out(span, code, node!(Unary, kind, operand))
    }

    pub(super) fn binary(&mut self, binary: &ExprBinary) -> Out {
        let (op, span) = (&binary.op, start(&binary.left));
        let (left, right) = (self.expr(&binary.left), self.expr(&binary.right));
        let Some(name) = name(op) else {
            let node = match op {
                BinOp::And(_) => node!(And, left, right),
                _ => node!(Or, left, right),
            };
            return self.out(span, quote!(#left #op #right), node);
        };
        let (kind, compound) = (Node(format!("{name} ")), is_compound(op));
        let method = name.to_lowercase() + if compound { "_assign" } else { "" };
        let method = Ident::new(&method, op.span());
        let (probe, _) = self.probe(span, |cx, _, probe| quote!(#cx.#method(#probe);));
        if compound {
            let order_matters =
                self.cx.generic && !is_simple(&binary.left) && !is_simple(&binary.right);
            let primitive = order_matters.then(|| {
                let (slot, cx, private) = (self.slot(), &self.recorder, &self.private);
                self.record(
                    quote!(#cx.constant(#slot, #private::Probe::NEW, &#probe.are_primitive());),
                );
                slot
            });
            let code = quote_spanned!(span=> (*#probe.left_place(&#left) #op #probe.right(#right)));
            return self.out(span, code, node!(Compound, kind, primitive, left, right));
        }
        let code = match name.len() == 2 {
            true => {
                quote_spanned!(span=> (*#probe.left_place(&#left) #op *#probe.right_place(&#right)))
            }
            false => quote_spanned!(span=> (#probe.left(#left) #op #probe.right(#right))),
        };
        self.out(span, code, node!(Binary, kind, left, right))
    }
}

/// Whether `expr` ends in a literal, through what passes a cast's expectation on.
fn is_literal(expr: &Expr) -> bool {
    let block = match bare(expr) {
        Expr::Lit(_) => return true,
        Expr::Unary(unary) => {
            return !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr);
        }
        Expr::Block(block) if block.label.is_none() => &block.block,
        Expr::Unsafe(block) => &block.block,
        _ => return false,
    };
    matches!(block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if is_literal(tail))
}
