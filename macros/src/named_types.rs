//! Describes the types that code names.
//!
//! A type is usually described where a value of it is built. A derived `Default` builds one out of
//! sight, and a `None` builds none; but then the type has to be named somewhere.

use crate::generics::{hidden, mentions};
use crate::invocation::private;
use crate::known;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, TypePath};

#[derive(Default)]
pub struct NamedTypes(Vec<TokenStream>);

impl NamedTypes {
    /// Statements for a describer, which leave this empty.
    pub fn take(&mut self) -> TokenStream {
        if self.0.is_empty() {
            return TokenStream::new();
        }
        let (private, cx, types) = (private(), hidden("__cx"), std::mem::take(&mut self.0));
        quote!(#((&&&#private::Probe::<#types>::NEW).register(#cx);)*)
    }

    fn add(&mut self, ty: TokenStream) {
        let text = ty.to_string();
        // A named lifetime may belong to a `for<..>` around the type.
        let complete =
            !mentions(&ty, &|word| word == "_" || word == "impl") && !text.contains('\'');
        if complete && !self.0.iter().any(|old| old.to_string() == text) {
            self.0.push(ty);
        }
    }
}

impl VisitMut for NamedTypes {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        // A name in capitals alone may be a constant, in a list of generic arguments.
        let name = &ty.path.segments[ty.path.segments.len() - 1];
        if known::is_camel_case(&name.ident) || !name.arguments.is_none() {
            self.add(ty.to_token_stream());
        }
        visit_mut::visit_type_path_mut(self, ty);
    }

    /// Only an array's length can be one, and that is a number.
    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}
