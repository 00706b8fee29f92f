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
use syn::{Expr, GenericArgument, PathArguments, PathSegment, Type, TypePath};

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

/// Among generic arguments, only its spelling tells a constant from a type.
fn may_be_constant(ty: &TypePath) -> bool {
    (ty.path.get_ident()).is_some_and(|name| ty.qself.is_none() && !known::is_camel_case(name))
}

impl VisitMut for NamedTypes {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        // One letter is nearly always a parameter, whose type is named where it is chosen.
        let name = &ty.path.segments[ty.path.segments.len() - 1];
        let is_word = known::is_capitalized(&name.ident) && name.ident.to_string().len() > 1;
        if is_word || !name.arguments.is_none() {
            self.add(ty.to_token_stream());
        }
        visit_mut::visit_type_path_mut(self, ty);
    }

    fn visit_path_segment_mut(&mut self, segment: &mut PathSegment) {
        match &mut segment.arguments {
            // These have no constant parameters.
            PathArguments::AngleBracketed(list) if known::is_prelude_variant(&segment.ident) => {
                for argument in &mut list.args {
                    visit_mut::visit_generic_argument_mut(self, argument);
                }
            }
            arguments => self.visit_path_arguments_mut(arguments),
        }
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
        match argument {
            GenericArgument::Type(Type::Path(ty)) if may_be_constant(ty) => {}
            _ => visit_mut::visit_generic_argument_mut(self, argument),
        }
    }

    /// Only an array's length can be one, and that is a number.
    fn visit_expr_mut(&mut self, _: &mut Expr) {}
}
