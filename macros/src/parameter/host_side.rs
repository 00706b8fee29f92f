//! The code that takes a launch's argument for a parameter, and packs it.

use super::{Parameter, Passing};
use crate::generics::{hidden, text};
use crate::invocation::{private, root_at};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// The pieces of code for one argument.
pub struct Packed {
    /// The argument's type.
    pub ty: TokenStream,
    /// The generic parameters that its type needs. The last, if there are two, is not in that type.
    pub generics: Vec<Ident>,
    pub bounds: Vec<TokenStream>,
    /// Statements that declare the next two. They may return an error.
    pub statements: TokenStream,
    /// A `Raw`.
    pub raw: Ident,
    /// A `Flat` of its uses, if it may have any.
    pub uses: Option<Ident>,
}

/// Joins values in a balanced tree of `Both`.
pub fn tree(leaves: &[TokenStream], empty: &TokenStream) -> TokenStream {
    match leaves {
        [] => empty.clone(),
        [only] => only.clone(),
        _ => {
            let (first, second) = leaves.split_at(leaves.len() / 2);
            let (private, first, second) = (private(), tree(first, empty), tree(second, empty));
            quote!(#private::Both(#first, #second))
        }
    }
}

impl Parameter {
    /// For the argument in the place `argument`, which is the `index`th. `launch` is a `Packing`.
    pub fn packed(&self, index: usize, argument: &TokenStream, launch: &Ident) -> Packed {
        let (private, root) = (private(), root_at(Span::call_site()));
        let (raw, uses) = (
            hidden(format!("__raw{index}")),
            hidden(format!("__uses{index}")),
        );
        let (own, kind) = (format_ident!("__A{index}"), format_ident!("__K{index}"));
        let (label, parameter) = (text(&self.name), self.static_type());
        let (mut generics, mut bounds) = (vec![own.clone()], Vec::new());
        let statements = match &self.passing {
            Passing::Value => {
                return Packed {
                    ty: parameter,
                    generics: Vec::new(),
                    bounds,
                    statements: quote!(let #raw = unsafe { #private::ByValue::new(&#argument) };),
                    raw,
                    uses: None,
                };
            }
            Passing::Image(view) => {
                bounds.push(quote!(#own: #root::ImageArg<#view>));
                quote! {
                    let (#raw, #uses) = #root::ImageArg::view(&#argument)?;
                    let #uses = [(#label, #uses)];
                }
            }
            Passing::Buffer {
                element,
                writes,
                pointer,
            } => {
                let (bound, mutable) = match writes {
                    true => (quote!(#root::WriteArg), quote!(mut)),
                    false => (quote!(#root::ReadArg), quote!()),
                };
                bounds.push(quote!(#own: #bound<#element>));
                let start = pointer.then(|| quote!(.start()));
                quote! {
                    let (#raw, #uses) = #bound::view(&#mutable #argument);
                    let (#raw, #uses) = (#raw #start, [(#label, #uses)]);
                }
            }
            Passing::Optional { .. } | Passing::Own(_) => {
                let supplies = quote!(#private::Supplies<#parameter, ()>);
                bounds.push(quote!(#own: #supplies));
                quote!(let (#raw, #uses) = <_ as #supplies>::pack(&mut #argument, #label, #launch)?;)
            }
            Passing::Inferred => {
                let (takes, declared) = (quote!(#private::Takes<#own, #kind>), self.declared());
                bounds.push(quote!(#parameter: #takes));
                bounds.extend(
                    self.is_generic
                        .then(|| quote!(#kind: #private::Allows<#parameter>)),
                );
                generics.push(kind);
                let message = format!(
                    "the argument for `{label}` has to be made of buffers: `buffer.view(shape)?` for \
                     a view, or an `SArgs` for a struct `S` that derives `Arguments`"
                );
                quote! {
                    const { ::core::assert!(<#parameter as #takes>::HAS_PARTS == #declared.has_parts(), #message) };
                    let (#raw, #uses) = unsafe { <#parameter as #takes>::pack(&mut #argument, #label, #launch) }?;
                }
            }
        };
        Packed {
            ty: own.into_token_stream(),
            generics,
            bounds,
            statements,
            raw,
            uses: Some(uses),
        }
    }

    /// An unsafe expression for what a thread on the CPU gets, from the `Raw` of its argument.
    pub fn native(&self, raw: &Ident) -> TokenStream {
        let (private, cursor) = (private(), hidden("__cursor"));
        match self.passing {
            Passing::Value => quote!(#raw.copy()),
            Passing::Buffer {
                writes,
                pointer: false,
                ..
            } => match writes {
                true => quote!(#raw.slice_mut()),
                false => quote!(#raw.slice()),
            },
            _ => {
                let read = self.read(&cursor, "");
                quote!(#private::Raw::read(&#raw, #[inline(always)] |#cursor| #read))
            }
        }
    }
}
