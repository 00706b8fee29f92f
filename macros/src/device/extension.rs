//! The device library's versions of methods, functions and types that `core` already has. They
//! are twins with no function beside them.

use super::Mode;
use crate::generics::{hidden, replace, text, twin_name};
use crate::invocation::private;
use crate::known;
use crate::twin::{self, Described, Owner, twin_attributes, twin_signature};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, GenericParam, Generics, ImplItem, ItemFn, ItemImpl, Signature, parse_quote};

/// The name of each method of an impl, the signature of its twin, and its body.
fn twins(block: &mut ItemImpl) -> syn::Result<Vec<(Ident, Signature, Described)>> {
    let (owner, mut all) = (Owner::Impl(&block.generics, &block.self_ty, None), vec![]);
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let (signature, body) = (&method.sig, &mut method.block);
        let described = twin::describe(&mut method.attrs, signature, body, owner, Mode::Library)?;
        let twin = twin_signature(signature, &twin_name(&signature.ident));
        all.push((signature.ident.clone(), twin, described));
    }
    Ok(all)
}

/// Declares the trait that `impl<..> Name for Type` names, with the impl's parameters as its own.
/// For `numbers`, `NameFirst` has the same methods for each `Ahead` of `Type`, and so comes first.
pub fn expand(mut block: ItemImpl, numbers: bool) -> syn::Result<TokenStream> {
    let twins = twins(&mut block)?;
    let Some((_, name, _)) = &block.trait_ else {
        return stand_in(&block, &twins);
    };
    let (private, ty) = (private(), &block.self_ty);
    let (parameters, _, bounds) = block.generics.split_for_impl();
    let blanket = known::type_ident(ty)
        .filter(|ty| !numbers && block.generics.type_params().any(|p| p.ident == **ty));
    let declaration = |tokens: &dyn ToTokens| match blanket {
        Some(ty) => replace(tokens, &|word, _| (word == ty).then(|| quote!(Self))),
        // In the declaration, `Self` is not yet known to be the type.
        None => replace(tokens, &|word, _| (word == "Self").then(|| quote!(#ty))),
    };
    let own = trait_generics(&block.generics, blanket);
    let (own_parameters, arguments, own_bounds) = own.split_for_impl();
    let header = [declaration(&own_parameters), declaration(&own_bounds)];
    let (mut declared, mut defined) = (Vec::new(), Vec::new());
    let (mut first_declared, mut first_defined) = (Vec::new(), Vec::new());
    for (method, signature, described) in &twins {
        let spelt_out = declaration(signature);
        declared.push(quote!(#spelt_out;));
        defined.push(described.twin(signature, &quote!()));
        if numbers && known::is_number_method(method) {
            let twin = &signature.ident;
            let forwarded = signature.inputs.iter().map(|input| match input {
                FnArg::Receiver(_) => quote!(#private::any()),
                FnArg::Typed(typed) => typed.pat.to_token_stream(),
            });
            first_declared.push(quote!(#spelt_out;));
            first_defined
                .push(quote!(#spelt_out { <#ty as #name #arguments>::#twin(#(#forwarded),*) }));
        }
    }
    let attributes = twin_attributes(&block.attrs);
    let first = name.get_ident().filter(|_| numbers).map(|name| {
        let name = format_ident!("{name}First");
        let mut ahead = block.generics.clone();
        ahead
            .params
            .push(parse_quote!(Receiver: #private::Ahead<Number = #ty>));
        let ahead = ahead.split_for_impl().0;
        quote! {
            #attributes pub trait #name #parameters #bounds { #(#first_declared)* }
            #attributes impl #ahead #name #arguments for Receiver #bounds { #(#first_defined)* }
        }
    });
    Ok(quote! {
        #attributes pub trait #name #(#header)* { #(#declared)* }
        #attributes impl #parameters #name #arguments for #ty #bounds { #(#[inline] #defined)* }
        #first
    })
}

/// The parameter that a `blanket` impl is for becomes the trait's `Self`, so that rustc infers it
/// in `Name::method(..)` as it does for the trait of `core`.
fn trait_generics(generics: &Generics, blanket: Option<&Ident>) -> Generics {
    let mut own = generics.clone();
    for parameter in std::mem::take(&mut own.params) {
        match parameter {
            GenericParam::Type(this) if Some(&this.ident) == blanket => {
                let (relaxed, bounds): (Vec<_>, Vec<_>) = (this.bounds.iter())
                    .partition(|bound| bound.to_token_stream().to_string().starts_with('?'));
                let sized = relaxed.is_empty().then(|| quote!(Sized));
                let name = &this.ident;
                let predicate = parse_quote!(#name: #(#bounds +)* #sized);
                own.make_where_clause().predicates.push(predicate);
            }
            other => own.params.push(other),
        }
    }
    own
}

/// Declares the struct of `#[stand_in { fields }] impl<..> Name<..>`. When the translator meets it,
/// each method becomes its method of that name of one of `core`'s traits.
fn stand_in(block: &ItemImpl, twins: &[(Ident, Signature, Described)]) -> syn::Result<TokenStream> {
    let (private, cx, ty) = (private(), hidden("__cx"), &block.self_ty);
    let Some(list) = block.attrs.iter().find(|a| a.path().is_ident("stand_in")) else {
        let message = "expected `impl Name for Type`, or `#[stand_in { fields }]`";
        return Err(syn::Error::new_spanned(ty, message));
    };
    let fields = &list.meta.require_list()?.tokens;
    let fields = syn::parse2::<syn::FieldsNamed>(quote!({ #fields }))?.named;
    let (names, types): (Vec<_>, Vec<_>) = fields.iter().map(|f| (&f.ident, &f.ty)).unzip();
    let (parameters, _, bounds) = block.generics.split_for_impl();
    let defined = (twins.iter()).map(|(_, signature, body)| body.twin(signature, &quote!()));
    let (methods, twins): (Vec<_>, Vec<_>) = twins.iter().map(|t| (text(&t.0), &t.1.ident)).unzip();
    let attributes = twin_attributes(&block.attrs);
    Ok(quote! {
        #attributes pub struct #ty { #(pub #names: #types),* }
        #attributes impl #parameters #ty #bounds { #(#[inline] pub #defined)* }
        #attributes impl #parameters #private::Outline for #ty #bounds {
            fn outline(#cx: &mut #private::Recorder) {
                use #private::methods::*;
                if #cx.stand_in::<Self>(&[#((stringify!(#names), #private::type_ref::<#types>())),*]) {
                    #((&&#private::Probe::<#types>::NEW).register(#cx);)*
                    #(#cx.implement(#methods, #private::Probe::<Self>::NEW, Self::#twins);)*
                }
            }
        }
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
