//! Keeps the temporaries that a `let` borrows from.
//!
//! In `let r = &f()[i];` Rust keeps the result of `f` for as long as `r`. It would not once the place
//! is the argument of a call, so that result gets a variable of its own.

use super::mode::{Borrow, borrows};
use crate::desugar::{bare, start};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Block, Expr, Ident, Local, Stmt, UnOp};

/// Changes the initialiser, and gives the declarations that have to precede the `let`.
pub fn name_temporaries(local: &mut Local) -> TokenStream {
    let mut names = Vec::new();
    if let Some(init) = &mut local.init {
        match borrows(&local.pat) {
            Some(Borrow::Shared) => borrowed(&mut init.expr, false, &mut names),
            _ => extending(&mut init.expr, &mut names),
        }
    }
    let conditions = local.attrs.iter().filter(|it| it.path().is_ident("cfg"));
    let conditions = quote!(#(#conditions)*);
    quote!(#(#conditions let #names;)*)
}

/// Follows what the Rust reference calls extending expressions.
fn extending(expr: &mut Expr, names: &mut Vec<Ident>) {
    let mut all = |parts: &mut dyn Iterator<Item = &mut Expr>| {
        parts.for_each(|part| extending(part, names));
    };
    match expr {
        Expr::Reference(syn::ExprReference {
            mutability, expr, ..
        }) => match (mutability, bare(expr)) {
            (None, Expr::Index(_) | Expr::Field(_) | Expr::Unary(_)) => {
                borrowed(expr, false, names);
            }
            _ => extending(expr, names),
        },
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. }) => extending(expr, names),
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            all(&mut elems.iter_mut());
        }
        Expr::Call(call) if is_constructor(&call.func) => all(&mut call.args.iter_mut()),
        Expr::Struct(it) => all(&mut it.fields.iter_mut().map(|field| &mut field.expr)),
        Expr::Match(it) => all(&mut it.arms.iter_mut().map(|arm| &mut *arm.body)),
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            all(&mut tail(block).into_iter());
        }
        Expr::If(it) => {
            let otherwise = it.else_branch.iter_mut().map(|it| &mut *it.1);
            all(&mut tail(&mut it.then_branch).into_iter().chain(otherwise));
        }
        _ => {}
    }
}

fn is_constructor(function: &Expr) -> bool {
    let last = match function {
        Expr::Path(it) => it.path.segments.last(),
        _ => None,
    };
    last.is_some_and(|it| crate::known::is_capitalized(&it.ident))
}

fn tail(block: &mut Block) -> Option<&mut Expr> {
    match block.stmts.last_mut()? {
        Stmt::Expr(expr, None) => Some(expr),
        _ => None,
    }
}

/// Names what a place starts from, if that is a temporary and there is an index on the way to it.
fn borrowed(place: &mut Expr, is_indexed: bool, names: &mut Vec<Ident>) {
    match place {
        Expr::Index(index) => {
            let is_item = !matches!(bare(&index.index), Expr::Range(_));
            borrowed(&mut index.expr, is_indexed || is_item, names);
        }
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary {
            op: UnOp::Deref(_),
            expr,
            ..
        }) => borrowed(expr, is_indexed, names),
        // A macro may stand for a variable.
        Expr::Path(_) | Expr::Macro(_) => {}
        _ if is_indexed => {
            let name = format_ident!("__kept{}", names.len(), span = Span::mixed_site());
            // A block would end the temporaries within it too soon.
            let kept = quote_spanned!(start(place)=> (*(#name = #place, &#name).1));
            // It is parsed so that the indices within it are still rewritten.
            if let Ok(kept) = syn::parse2(kept) {
                *place = kept;
                names.push(name);
            }
        }
        _ => {}
    }
}
