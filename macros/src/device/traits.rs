//! `#[device] trait`: each method gains a twin. They need `Self: Sized`, so `dyn` still works.

use super::{Mode, hiding, impls};
use crate::errors::Errors;
use crate::generics::{hidden, mentions, quiet, text, twin_name};
use crate::invocation::private;
use crate::twin::{self, Owner, twin_attributes, twin_signature};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::{ItemTrait, Path, TraitItem, TraitItemFn, Visibility, parse_quote};

pub fn expand(mut declaration: ItemTrait, mode: Mode) -> syn::Result<TokenStream> {
    crate::declared::TRAITS.add(&declaration.ident);
    let (private, quiet, cx) = (private(), quiet(), hidden("__cx"));
    let (name, arguments) = (&declaration.ident, declaration.generics.split_for_impl().1);
    let (of, title): (Path, _) = (parse_quote!(#name #arguments), text(name));
    let owner = Owner::Trait(&declaration.generics, &of);
    let (mut errors, mut twins, mut plain) = (Errors::default(), Vec::new(), Vec::new());
    for item in &mut declaration.items {
        let TraitItem::Fn(TraitItemFn {
            attrs,
            sig,
            default,
            ..
        }) = item
        else {
            continue;
        };
        if mode == Mode::User {
            crate::declared::METHODS.add(&sig.ident);
        }
        let mut signature = twin_signature(sig, &twin_name(&sig.ident));
        let sized = parse_quote!(Self: ::core::marker::Sized);
        signature
            .generics
            .make_where_clause()
            .predicates
            .push(sized);
        let first = impls::check_impl(&of, &sig.ident);
        let opaque = |tokens: &dyn quote::ToTokens| mentions(tokens, &|word| word == "impl");
        let twin = match default {
            Some(body) => {
                twin::describe(attrs, sig, body, owner, mode).map(|d| d.twin(&signature, &first))
            }
            // Only an impl can say what the result is, so here even a host-only one needs marking.
            None if opaque(&sig.output) => Ok(quote!(#signature;)),
            None => Ok(
                quote!(#signature { #private::Call::new(#private::Probe::NEW, |#cx| { #first }) }),
            ),
        };
        let attributes = twin_attributes(attrs);
        match twin {
            Ok(twin) => twins.push(quote!(#attributes #twin)),
            Err(error) => errors.push(error),
        }
        let conditional = attrs.iter().any(|a| a.path().is_ident("cfg"));
        if crate::generics::names(&sig.generics).is_empty() && !opaque(&sig.inputs) && !conditional
        {
            plain.push(sig.ident.clone());
        }
    }
    errors.finish()?;
    twins.push(quote! {
        #[doc(hidden)] #quiet
        fn __device_impl(#cx: &mut #private::Recorder, _: &str) where Self: ::core::marker::Sized {
            #cx.unmarked_impl::<Self>(#title);
        }
    });
    let list = hiding::has_method_list(&declaration.ident)
        .then(|| method_list(&declaration, &plain, mode));
    declaration
        .items
        .extend(twins.into_iter().map(TraitItem::Verbatim));
    Ok(quote!(#declaration #list))
}

/// A macro of the trait's name, which follows it through `use`, and calls another with its methods.
/// It also passes an impl's twins through, where `unmarked_trait!` would give an error instead.
fn method_list(declaration: &ItemTrait, methods: &[Ident], mode: Mode) -> TokenStream {
    // An exported macro lands in the crate's root, where its name has to be unique.
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (name, attributes) = (&declaration.ident, twin_attributes(&declaration.attrs));
    let unique = format_ident!(
        "__device_{}_{}",
        name,
        COUNT.fetch_add(1, Ordering::Relaxed)
    );
    let (export, visibility) = match &declaration.vis {
        Visibility::Public(_) if mode == Mode::Library => (None, quote!(pub(crate))),
        public @ Visibility::Public(_) => (Some(quote!(#[macro_export])), quote!(#public)),
        restricted => (None, quote!(#restricted)),
    };
    let (texts, twins) = (methods.iter().map(text), methods.iter().map(twin_name));
    quote! {
        #attributes #export
        macro_rules! #unique {
            ($each:ident) => { $each! { #(#texts #methods #twins)* } };
            ({ $($marked:tt)* } else $unmarked:tt) => { $($marked)* };
        }
        #attributes #visibility use #unique as #name;
    }
}
