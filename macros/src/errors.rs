//! Collects errors, so that one build reports them all.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt::Display;

/// How deeply expressions may nest. Every stage of translation recurses that far.
pub const DEPTH_LIMIT: usize = 256;

#[derive(Default)]
pub struct Errors(Option<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(earlier) => earlier.combine(error),
            None => self.0 = Some(error),
        }
    }

    pub fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn finish(self) -> syn::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}

pub fn report(result: syn::Result<TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error)
}

pub fn too_deep(span: Span) -> syn::Error {
    let message = format!(
        "device code can nest at most {DEPTH_LIMIT} levels deep, counting each operator of a \
         chain; move part of this into a `let` or a function"
    );
    syn::Error::new(span, message)
}

/// Parses a macro's input, unless its brackets nest so deeply that the stack could overflow.
pub fn parse<T: syn::parse::Parse>(tokens: TokenStream) -> syn::Result<T> {
    syn::parse2(prepare(&tokens, 0)?.unwrap_or(tokens))
}

/// Checks the depth, and takes each `$lifetime` fragment out of its group, where `syn` cannot read
/// it as a label. Gives new tokens only if there was one.
fn prepare(tokens: &TokenStream, depth: usize) -> syn::Result<Option<TokenStream>> {
    let (mut out, mut changed) = (Vec::new(), false);
    for token in tokens.clone() {
        let TokenTree::Group(group) = &token else {
            out.push(token);
            continue;
        };
        if depth == DEPTH_LIMIT {
            return Err(too_deep(group.span_open()));
        }
        if group.delimiter() == Delimiter::None
            && syn::parse2::<syn::Lifetime>(group.stream()).is_ok()
        {
            out.extend(group.stream());
            changed = true;
        } else if let Some(inner) = prepare(&group.stream(), depth + 1)? {
            let mut new = Group::new(group.delimiter(), inner);
            new.set_span(group.span());
            out.push(new.into());
            changed = true;
        } else {
            out.push(token);
        }
    }
    Ok(changed.then(|| out.into_iter().collect()))
}
