//! Reads a macro's input, and keeps the meaning of the `macro_rules!` fragments in it.
//!
//! A fragment arrives in an invisible group, which rustc ignores in a procedural macro's output:
//! `2 * $e` would come back as `2 * 1 + 2`. So an expression that is not one piece gets real
//! parentheses.

use crate::errors::{DEPTH_LIMIT, too_deep};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, parse_quote};

pub fn item(tokens: TokenStream) -> syn::Result<Item> {
    let mut item = parse(tokens)?;
    Parenthesize.visit_item_mut(&mut item);
    Ok(item)
}

pub fn expr(tokens: TokenStream) -> syn::Result<Expr> {
    let mut expr = parse(tokens)?;
    Parenthesize.visit_expr_mut(&mut expr);
    Ok(expr)
}

fn parse<T: syn::parse::Parse>(tokens: TokenStream) -> syn::Result<T> {
    // In its group, `syn` cannot read a `$lifetime` as a label, nor a `$stmt` as a `let`.
    let unreadable = |inside: &TokenStream| {
        let first = inside
            .clone()
            .into_iter()
            .next()
            .map(|token| token.to_string());
        matches!(first.as_deref(), Some("let"))
            || syn::parse2::<syn::Lifetime>(inside.clone()).is_ok()
    };
    let freed = replace(&tokens, 0, &|inside| {
        unreadable(inside).then(|| inside.clone())
    })?;
    syn::parse2(freed.unwrap_or(tokens))
}

/// Replaces the invisible groups for whose contents `with` has a replacement, and gives new tokens
/// only if there was one. Refuses brackets that nest so deeply that the stack could overflow.
fn replace(
    tokens: &TokenStream,
    depth: usize,
    with: &dyn Fn(&TokenStream) -> Option<TokenStream>,
) -> syn::Result<Option<TokenStream>> {
    let (mut out, mut changed) = (Vec::new(), false);
    for token in tokens.clone() {
        let TokenTree::Group(group) = &token else {
            out.push(token);
            continue;
        };
        if depth == DEPTH_LIMIT {
            return Err(too_deep(group.span_open()));
        }
        let inner = replace(&group.stream(), depth + 1, with)?;
        let contents = inner.clone().unwrap_or_else(|| group.stream());
        let invisible = group.delimiter() == Delimiter::None;
        if let Some(replacement) = invisible.then(|| with(&contents)).flatten() {
            out.extend(replacement);
        } else if inner.is_some() {
            let mut new = Group::new(group.delimiter(), contents);
            new.set_span(group.span());
            out.push(new.into());
        } else {
            out.push(token);
            continue;
        }
        changed = true;
    }
    Ok(changed.then(|| out.into_iter().collect()))
}

/// Whether the tokens around `expr` could take part of it for their own operand.
fn has_loose_ends(expr: &Expr) -> bool {
    use Expr::*;
    match expr {
        Group(group) => has_loose_ends(&group.expr),
        Lit(lit) => quote::ToTokens::to_token_stream(lit)
            .to_string()
            .starts_with('-'),
        _ => matches!(
            expr,
            Assign(_)
                | Binary(_)
                | Break(_)
                | Cast(_)
                | Closure(_)
                | Range(_)
                | RawAddr(_)
                | Reference(_)
                | Return(_)
                | Struct(_)
                | Unary(_)
                | If(_)
                | Match(_)
        ),
    }
}

pub struct Parenthesize;

impl VisitMut for Parenthesize {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && has_loose_ends(&group.expr)
        {
            *expr = Expr::Paren(syn::ExprParen {
                attrs: Vec::new(),
                paren_token: syn::token::Paren::default(),
                expr: group.expr.clone(),
            });
        }
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
        visit_mut::visit_generic_argument_mut(self, argument);
        if let syn::GenericArgument::Const(value @ Expr::Paren(_)) = argument {
            *value = parse_quote!({ #value });
        }
    }

    /// The end of a range pattern is a literal or a path, and takes no parentheses.
    fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
        if !matches!(pattern, syn::Pat::Range(_)) {
            visit_mut::visit_pat_mut(self, pattern);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let pattern = crate::desugar::macro_name(call) == "matches";
        let parenthesized = |inside: &TokenStream| {
            let expr = syn::parse2::<Expr>(inside.clone())
                .ok()
                .filter(has_loose_ends)?;
            // The one may be an attribute, and the other the end of a range pattern.
            let ambiguous =
                matches!(expr, Expr::Assign(_)) || pattern && inside.to_string().starts_with('-');
            (!ambiguous).then(|| quote::quote!((#inside)))
        };
        if let Ok(Some(tokens)) = replace(&call.tokens, 0, &parenthesized) {
            call.tokens = tokens;
        }
    }
}
