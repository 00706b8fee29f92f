//! Rewrites one chain of indices and fields, by what is done with it.

use super::Rewriter;
use super::known::Kind;
use super::mode::{self, Borrow, Mode, Usage};
use crate::desugar::{self, bare, start};
use crate::invocation::private_at;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Pat, UnOp};

/// The most tokens that are written twice. Nesting doubles them at each level, and rustc would run out
/// of memory.
const MOST_REPEATED: usize = 100_000;

impl Rewriter<'_> {
    /// An expression for the address of a place. A reference cannot be had to a packed field.
    fn address(&self, place: &Expr, span: Span) -> TokenStream {
        match self.known.is_in_variable(place) {
            true => quote_spanned!(span=> &raw const #place),
            false => quote_spanned!(span=> ::core::ptr::from_ref(&#place)),
        }
    }

    /// Whether some code can be written twice. If not, that is an error.
    fn can_repeat(&mut self, code: TokenStream, span: Span) -> bool {
        let fits = count_tokens(code) <= MOST_REPEATED;
        if !fits && self.errors.is_empty() {
            let message =
                "indices are nested too deeply here; give the inner ones names with `let`";
            self.errors = syn::Error::new(span, message).into_compile_error();
        }
        fits
    }

    /// Rewrites the indices in a chain of indices and fields, and gives the mode of the whole
    /// chain, unless it cannot reach a view.
    pub(super) fn place(&mut self, place: &mut Expr, usage: Usage<'_>) -> Option<Mode> {
        let index = match place {
            Expr::Paren(paren) => return self.place(&mut paren.expr, usage),
            Expr::Group(group) => return self.place(&mut group.expr, usage),
            Expr::Field(field) => {
                let step = format!(
                    ".{}",
                    match &field.member {
                        syn::Member::Named(name) => crate::generics::text(name),
                        syn::Member::Unnamed(index) => index.index.to_string(),
                    }
                );
                return usage.through(&step, |usage| self.place(&mut field.base, usage));
            }
            // A range of a view's element is one of its copy. No view is itself indexed by a range.
            Expr::Index(index) if matches!(bare(&index.index), Expr::Range(_)) => {
                self.range(index);
                return None;
            }
            Expr::Index(index) => index,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                // What a pointer leads to is no part of a view.
                self.place(&mut unary.expr, Usage::Fetch(""));
                return None;
            }
            _ => {
                self.visit_expr_mut(place);
                return None;
            }
        };
        let (span, kind) = (start(&index.expr), self.known.of(&index.expr));
        // A copy that was made before such an index would lack what that writes.
        let is_late = matches!(usage, Usage::Fetch(_)) && mode::may_write(&mut index.index);
        let outer = match is_late {
            true => self.place(&mut index.expr, Usage::Hold),
            false => usage.through("[]", |usage| self.place(&mut index.expr, usage)),
        };
        self.visit_expr_mut(&mut index.index);
        match (&outer, usage) {
            (Some(outer), Usage::Fetch(path)) if is_late => {
                outer.copy_at_index(index, span, path);
                index.bracket_token = syn::token::Bracket(span);
            }
            (Some(outer), Usage::Fetch(_)) => outer.show_index(index),
            (Some(outer), Usage::Write) => outer.require_array(index),
            _ => {}
        }
        let (private, base) = (private_at(span), self.address(&index.expr, span));
        let own = match kind {
            // Elements hold no views.
            _ if matches!(outer, Some(Mode::View)) => return outer,
            Kind::Plain(_) | Kind::Constant => return outer,
            Kind::View => {
                self.saw_view = true;
                Mode::View
            }
            Kind::Unknown if !self.can_repeat(base.clone(), span) => return None,
            Kind::Unknown => Mode::Inferred(quote_spanned! {span=>
                (if false {
                    use #private::PlainBase as _;
                    #private::stop();
                    #private::Base(#base).mode()
                } else {
                    #private::Mode::NEW
                })
            }),
        };
        let (mode, key) = (own.tokens(span), &index.index);
        *index.index = Expr::Verbatim(match usage {
            Usage::Locate => quote_spanned!(span=> #mode.locate(#key)),
            Usage::Write => quote_spanned!(span=> #mode.enclose(#key, &__extent)),
            Usage::Hold => {
                quote_spanned!(span=> #mode.hold(#key, &mut ::core::default::Default::default()))
            }
            Usage::Fetch(path) => {
                quote_spanned!(span=> #mode.fetch(#key, &mut ::core::default::Default::default(), #path))
            }
        });
        // An overloaded index reports a panic at its bracket, and an array's at its start.
        index.bracket_token = syn::token::Bracket(span);
        self.changed = true;
        Some(match outer {
            Some(Mode::Inferred(outer)) => Mode::Inferred(quote_spanned!(span=> #outer.or(#mode))),
            _ => own,
        })
    }

    /// Rewrites `base[a..b]` so that, in a view, the base is copied after the bounds are evaluated.
    fn range(&mut self, index: &mut syn::ExprIndex) {
        let span = start(&index.expr);
        if self.starts_in_view(&index.expr) {
            // The copy is in the base, so that it lasts as long as a `let` that borrows the range.
            if let Some(found) = self.place(&mut index.expr, Usage::Locate) {
                let (mode, base) = (found.tokens(span), &index.expr);
                *index.expr = Expr::Verbatim(quote_spanned!(span=> #mode.read_late(&#base)));
            }
            return self.visit_expr_mut(&mut index.index);
        }
        let is_late = mode::may_write(&mut index.index);
        let usage = match is_late {
            true => Usage::Hold,
            false => Usage::Fetch("[]"),
        };
        let outer = self.place(&mut index.expr, usage);
        self.visit_expr_mut(&mut index.index);
        match outer {
            Some(outer) if is_late => outer.copy_at_index(index, span, ""),
            Some(outer) => outer.show_index(index),
            None => {}
        }
    }

    fn starts_in_view(&self, place: &Expr) -> bool {
        match bare(place) {
            Expr::Field(field) => self.starts_in_view(&field.base),
            Expr::Index(index) => {
                self.known.of(&index.expr) == Kind::View || self.starts_in_view(&index.expr)
            }
            _ => false,
        }
    }

    /// Rewrites a place that is only read, so that it reads just the part named.
    pub(super) fn read(&mut self, place: &mut Expr, path: &str) -> Option<Mode> {
        let span = start(place);
        let found = self.place(place, Usage::Locate)?;
        let mode = found.tokens(span);
        *place = Expr::Verbatim(match path {
            "" => quote_spanned!(span=> (*#mode.read(&#place))),
            _ => quote_spanned!(span=> (*#mode.read_part(&#place, #path))),
        });
        Some(found)
    }

    /// Rewrites a place that rustc may borrow mutably, unless it is in a view.
    pub(super) fn receiver(&mut self, place: &mut Expr, path: &str) -> Option<Mode> {
        match self.starts_in_view(place) {
            true => self.read(place, path),
            false => self.place(place, Usage::Fetch(path)),
        }
    }

    /// Rewrites a place that is written. With its mode come a statement that has to precede it, and
    /// its address in a view.
    fn target(&mut self, place: &mut Expr) -> (Option<Mode>, TokenStream, TokenStream) {
        let span = start(place);
        let is_whole = matches!(bare(place), Expr::Index(it) if !has_index(&it.expr));
        let mode = self.place(
            place,
            if is_whole {
                Usage::Locate
            } else {
                Usage::Write
            },
        );
        let (private, address) = (private_at(span), self.address(place, span));
        match is_whole {
            true => (mode, quote!(), address),
            false => (
                mode,
                quote_spanned!(span=> let __extent = <#private::Extent as ::core::default::Default>::default();),
                quote_spanned!(span=> __extent.holding(#address)),
            ),
        }
    }

    /// `place = value`, or `place op= value`.
    pub(super) fn write(
        &mut self,
        place: &mut Expr,
        op: &dyn ToTokens,
        value: &mut Expr,
    ) -> Option<Expr> {
        let span = start(place);
        self.visit_expr_mut(value);
        let (mode, before, address) = self.target(place);
        let mode = mode?;
        if matches!(mode, Mode::Inferred(_)) && !self.can_repeat(quote!(#place #value), span) {
            return None;
        }
        let private = private_at(span);
        // Spanned as the macro's own, so that `#![forbid(unsafe_code)]` lets them be.
        let trusted = |call: TokenStream| quote!(unsafe { #call });
        let slot = trusted(quote_spanned!(span=> #private::Store::new(__part)));
        let load = trusted(quote_spanned!(span=> #private::load(__part)));
        let store = trusted(quote_spanned!(span=> #private::store(__part, __element)));
        let atomic = match op.to_token_stream().to_string().as_str() {
            "=" => quote_spanned! {span=>
                *match #address { __part => #slot } #op #value;
            },
            _ => quote_spanned! {span=>
                match (#value) {
                    __value => {
                        let __part = #address;
                        let mut __element = #load;
                        __element #op __value;
                        #store;
                    }
                }
            },
        };
        Some(Expr::Verbatim(match mode {
            Mode::View => quote_spanned!(span=> { #before #atomic }),
            Mode::Inferred(mode) => quote_spanned! {span=> {
                #before
                let __mode = #mode;
                if __mode.is_view() {
                    let _: () = __mode.require_view();
                    #atomic
                } else {
                    let _: () = __mode.require_plain();
                    #place #op #value;
                }
            }},
        }))
    }

    /// What `atomic!(place)` stands for. rustc accepts only a view's mode.
    pub(super) fn atomic(&mut self, call: &Macro) -> Option<Expr> {
        let mut place = desugar::arguments(call).ok()?.into_iter().next()?;
        let span = start(&place);
        let (mode, before, address) = self.target(&mut place);
        let mode = mode.map_or(quote_spanned!(span=> ()), |mode| mode.tokens(span));
        let private = private_at(span);
        let access = quote_spanned!(span=> #private::atomic_in_view(__mode, __part));
        let access = quote!(unsafe { #access });
        self.changed = true;
        Some(Expr::Verbatim(quote_spanned! {span=>
            ({ #before match (#mode, #address) { (__mode, __part) => #access } })
        }))
    }

    /// A pattern with `ref` borrows what it matches.
    pub(super) fn scrutinee<'p>(
        &mut self,
        place: &mut Expr,
        patterns: impl Iterator<Item = &'p Pat>,
    ) {
        match patterns.filter_map(mode::borrows).max() {
            Some(Borrow::Mutable) => _ = self.place(place, Usage::Locate),
            Some(Borrow::Shared) => _ = self.read(place, ""),
            None => self.visit_expr_mut(place),
        }
    }
}

fn count_tokens(tokens: TokenStream) -> usize {
    let weight = |token| match token {
        TokenTree::Group(group) => count_tokens(group.stream()),
        _ => 1,
    };
    tokens.into_iter().map(weight).sum()
}

pub fn has_index(place: &Expr) -> bool {
    match bare(place) {
        Expr::Field(field) => has_index(&field.base),
        other => matches!(other, Expr::Index(_)),
    }
}
