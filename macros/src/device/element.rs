//! The impls that let a type into buffers.

use super::types::{discriminants, repr_integer, words};
use crate::generics::{mentions, quiet};
use crate::invocation::root_at;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Type, parse_quote};

pub fn field_types(input: &DeriveInput) -> Vec<&Type> {
    match &input.data {
        Data::Struct(data) => data.fields.iter().map(|field| &field.ty).collect(),
        Data::Enum(data) => data
            .variants
            .iter()
            .flat_map(|v| &v.fields)
            .map(|f| &f.ty)
            .collect(),
        Data::Union(_) => Vec::new(),
    }
}

/// `Storable`, for as long as the fields are. An enum with fields needs a declared layout.
pub fn storable(input: &DeriveInput) -> Option<TokenStream> {
    let types = field_types(input);
    let declared =
        repr_integer(input).is_some() || words(&input.attrs, "repr").iter().any(|w| w == "C");
    if matches!(input.data, Data::Enum(_)) && !types.is_empty() && !declared
        || input.generics.lifetimes().count() > 0
    {
        return None;
    }
    let (root, quiet, name) = (root_at(Span::call_site()), quiet(), &input.ident);
    let mut generics = input.generics.clone();
    // With the binder, a bound that is plainly false disables the impl, and is no error.
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.push(parse_quote!(for<'__any> Self: #root::Value));
    bounds.extend(
        types
            .iter()
            .map(|ty| -> syn::WherePredicate { parse_quote!(for<'__any> #ty: #root::Storable) }),
    );
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Some(quote! {
        #quiet #[automatically_derived] #[diagnostic::do_not_recommend]
        unsafe impl #parameters #root::Storable for #name #arguments #bounds {}
    })
}

pub fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let (root, quiet, name) = (root_at(Span::call_site()), quiet(), &input.ident);
    let types = field_types(input);
    let zero_is_valid = match &input.data {
        Data::Enum(data) if types.is_empty() => {
            let discriminants = discriminants(input, data);
            quote!(::core::mem::size_of::<Self>() == 0 #(|| #discriminants == 0)*)
        }
        Data::Struct(_) => {
            let each = types.iter().map(|ty| {
                let root = root_at(ty.span());
                quote_spanned!(ty.span()=> <#ty as #root::Element>::ZERO_IS_VALID)
            });
            quote!(true #(&& #each)*)
        }
        Data::Enum(_) | Data::Union(_) => {
            let message = "an enum with fields cannot be an `Element`, since racing writes could \
                mix two variants; use a struct, or give it a `repr` such as `#[repr(u8)]` to read \
                it from a buffer without this derive";
            return Err(syn::Error::new(name.span(), message));
        }
    };
    let mut generics = input.generics.clone();
    let is_generic = |ty: &&&Type| {
        mentions(ty, &|word| {
            input.generics.type_params().any(|p| p.ident == *word)
        })
    };
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.extend(
        types
            .iter()
            .filter(is_generic)
            .map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #root::Element) }),
    );
    if !input.generics.params.is_empty() {
        bounds.push(parse_quote!(Self: #root::Storable));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #quiet #[automatically_derived] #[diagnostic::do_not_recommend]
        unsafe impl #parameters #root::Element for #name #arguments #bounds {
            const ZERO_IS_VALID: bool = #zero_is_valid;
        }
    })
}
