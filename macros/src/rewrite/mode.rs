//! What is known of a place: how it is used, and whether it lies in a view.

use crate::desugar::start;
use crate::invocation::private_at;
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage<'a> {
    /// Its address is taken, or it is a whole element that is written.
    Locate,
    /// It may be part of an element, and is written.
    Write,
    /// It is a method's receiver, or is otherwise used in a way that only rustc can tell. That copies
    /// a whole element, so the checked device is given the path to the part that is used.
    Fetch(&'a str),
    /// It is an array that will be copied, but not until an index into it has been evaluated.
    Hold,
}

impl Usage<'_> {
    /// Visits what a field or an index is taken of.
    pub fn through<R>(self, step: &str, visit: impl FnOnce(Usage<'_>) -> R) -> R {
        match self {
            Usage::Locate | Usage::Write | Usage::Hold => visit(self),
            Usage::Fetch(path) => visit(Usage::Fetch(&format!("{step}{path}"))),
        }
    }
}

pub enum Mode {
    View,
    Inferred(TokenStream),
}

impl Mode {
    /// Lets the checked device see an index into something that has this mode.
    pub fn show_index(&self, index: &mut syn::ExprIndex) {
        let span = start(&index.index);
        let (mode, key) = (self.tokens(span), &index.index);
        *index.index = Expr::Verbatim(quote_spanned!(span=> #mode.within(#key)));
    }

    /// Makes rustc refuse an index into something that has this mode, unless that is an array.
    pub fn require_array(&self, index: &mut syn::ExprIndex) {
        let span = start(&index.expr);
        let (mode, key) = (self.tokens(span), &index.index);
        *index.index = Expr::Verbatim(quote_spanned!(span=> #mode.to_write(#key)));
        index.bracket_token = syn::token::Bracket(span);
    }

    /// Makes an index into something that has this mode copy it, for the rest of the place in `path`.
    pub fn copy_at_index(&self, index: &mut syn::ExprIndex, start: Span, path: &str) {
        let (mode, key, path) = (self.tokens(start), &index.index, format!("[]{path}"));
        *index.index = Expr::Verbatim(quote_spanned! {start=>
            #mode.fetch_late(#key, &mut ::core::default::Default::default(), #path)
        });
    }

    pub fn tokens(&self, span: Span) -> TokenStream {
        let private = private_at(span);
        match self {
            Self::View => quote_spanned!(span=> #private::InView),
            Self::Inferred(mode) => mode.clone(),
        }
    }
}

/// Whether evaluating an index may write to a view.
pub fn may_write(key: &mut Expr) -> bool {
    struct Search(bool);

    impl VisitMut for Search {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            self.0 |= match expr {
                Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Assign(_) => true,
                Expr::Binary(binary) => super::is_compound(&binary.op),
                _ => false,
            };
            visit_mut::visit_expr_mut(self, expr);
        }
    }

    let mut search = Search(false);
    search.visit_expr_mut(key);
    search.0
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Borrow {
    Shared,
    Mutable,
}

/// The strongest `ref` in a pattern.
pub fn borrows(pattern: &syn::Pat) -> Option<Borrow> {
    struct Search(Option<Borrow>);

    impl VisitMut for Search {
        fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
            let kind = (name.mutability).map_or(Borrow::Shared, |_| Borrow::Mutable);
            self.0 = self.0.max(name.by_ref.map(|_| kind));
            visit_mut::visit_pat_ident_mut(self, name);
        }
    }

    let mut search = Search(None);
    search.visit_pat_mut(&mut pattern.clone());
    search.0
}
