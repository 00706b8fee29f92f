//! The device library's versions of methods and functions that `core` already has. They are twins
//! with no function beside them.

use super::Mode;
use crate::generics::{replace, twin_name};
use crate::invocation::private;
use crate::twin::{self, Owner, twin_attributes, twin_signature};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, ImplItem, ItemFn, ItemImpl};

/// Declares the trait that `impl<..> Name for Type` names, with the impl's parameters as its own.
/// For `numbers`, `NameFirst` has the same methods for `Primitive<Type>`, and so comes first.
pub fn expand(mut block: ItemImpl, numbers: bool) -> syn::Result<TokenStream> {
    let Some(name) = block
        .trait_
        .as_ref()
        .and_then(|(_, path, _)| path.get_ident())
    else {
        return Err(syn::Error::new_spanned(
            &block.self_ty,
            "expected `impl Name for Type`",
        ));
    };
    let (private, ty) = (private(), &block.self_ty);
    let (parameters, arguments, bounds) = block.generics.split_for_impl();
    let owner = Owner::Impl(&block.generics, ty, None);
    let (mut declared, mut defined) = (Vec::new(), Vec::new());
    let (mut first_declared, mut first_defined) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let described = twin::describe(
            &mut method.attrs,
            &method.sig,
            &mut method.block,
            owner,
            Mode::Library,
        )?;
        let signature = twin_signature(&method.sig, &twin_name(&method.sig.ident));
        // In the declaration, `Self` is not yet known to be the type.
        let spelt_out = replace(&signature, &|word, _| (word == "Self").then(|| quote!(#ty)));
        declared.push(quote!(#spelt_out;));
        defined.push(described.twin(&signature, &quote!()));
        if numbers && crate::known::is_number_method(&method.sig.ident) {
            let twin = &signature.ident;
            let forwarded = signature.inputs.iter().map(|input| match input {
                FnArg::Receiver(_) => quote!(#private::any()),
                FnArg::Typed(typed) => quote::ToTokens::to_token_stream(&typed.pat),
            });
            first_declared.push(quote!(#spelt_out;));
            first_defined
                .push(quote!(#spelt_out { <#ty as #name #arguments>::#twin(#(#forwarded),*) }));
        }
    }
    let attributes = twin_attributes(&block.attrs);
    let first = numbers.then(|| {
        let name = format_ident!("{name}First");
        quote! {
            #attributes pub trait #name #parameters #bounds { #(#first_declared)* }
            #attributes impl #parameters #name #arguments for #private::Primitive<#ty> #bounds { #(#first_defined)* }
        }
    });
    Ok(quote! {
        #attributes pub trait #name #parameters #bounds { #(#declared)* }
        #attributes impl #parameters #name #arguments for #ty #bounds { #(#[inline] #defined)* }
        #first
    })
}

/// A function that only device code calls. Its real body would not compile, so it gets none.
pub fn twin_only(mut function: ItemFn) -> syn::Result<TokenStream> {
    let ItemFn {
        attrs, sig, block, ..
    } = &mut function;
    let described = twin::describe(attrs, sig, block, Owner::Free, Mode::Library)?;
    let (twin, attributes) = (
        super::carrier(&function, &described),
        twin_attributes(&function.attrs),
    );
    let (private, visibility, signature) = (private(), &function.vis, &function.sig);
    Ok(quote!(#attributes #visibility #signature { #private::stop() } #twin))
}
