//! A third copy of a body, as written, through which its describer learns of type errors.

use crate::device::Mode;
use crate::generics::{self, hidden};
use crate::invocation::private;
use crate::twin::{Owner, is_opaque, parameter_probe, plain_signature, result_type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, Generics, Path, ReturnType, Signature, parse_quote};

/// Declares `__gate`, which has the error type if `body` has a type error. See the runtime's `Gate`.
pub fn gate(signature: &Signature, body: &Block, owner: Owner<'_>, mode: Mode) -> TokenStream {
    let (private, gate) = (private(), hidden("__gate"));
    if mode == Mode::Library {
        return quote!(let #gate = #private::Gate;);
    }
    let name = Ident::new("__check", proc_macro2::Span::call_site());
    let mut declared = plain_signature(signature, &name).0;
    // An `impl Trait` result cannot be written on a closure, so the check returns it too.
    let (opaque, result) = (is_opaque(&signature.output), result_type(signature));
    declared.output = match opaque {
        true => parse_quote!(-> (#result, impl ::core::marker::Sized)),
        false => parse_quote!(-> impl ::core::marker::Sized),
    };
    let mut defined = declared.clone();
    defined.inputs = signature.inputs.clone();
    // Without a lifetime among its arguments, rustc finds the hidden type but overlooks its error.
    // One that is early-bound leaves the rules of elision as they were.
    for signature in [&mut declared, &mut defined] {
        signature
            .generics
            .params
            .insert(0, parse_quote!('__any: '__any));
    }
    let output = match &signature.output {
        ReturnType::Default => quote!(-> ()),
        output => output.to_token_stream(),
    };
    let unsafety = signature.unsafety;
    let statements = &body.stmts;
    let body = quote!({ #private::stop(); #(#statements)* });
    let check = match opaque {
        true => quote!((#private::returning(|| #body), #private::Checked::NEW)),
        false => quote!(let _ = || #output #body; #private::Checked::NEW),
    };
    let check = quote!(#defined { #private::stop(); #unsafety { #check } });
    let local = |generics: &Generics, implemented: &Generics, ty, supertrait: Option<&Path>| {
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let implemented = implemented.split_for_impl().0;
        // Inside an impl its trait is in scope, imported or not.
        let import = supertrait.filter(|path| path.segments.len() > 1);
        let import = import.map(generics::without_arguments).into_iter();
        let supertrait = supertrait.into_iter();
        let items = quote! {
            #(use #import as _;)*
            trait __Check #parameters: ::core::marker::Sized #(+ #supertrait)* #bounds { #declared; }
            impl #implemented __Check #arguments for #ty #bounds { #check }
        };
        (items, quote!(<Self as __Check #arguments>::))
    };
    let (items, prefix) = match owner {
        Owner::Free => (check.clone(), quote!()),
        Owner::Impl(generics, ty, of) => local(generics, generics, ty.to_token_stream(), of),
        Owner::Trait(generics, of) => {
            let mut blanket = generics.clone();
            let bound = generics::replace(of, &|word, _| (word == "Self").then(|| quote!(This)));
            blanket.params.push(parse_quote!(This: #bound));
            local(generics, &blanket, quote!(This), Some(of))
        }
    };
    let (turbofish, probes) = (
        generics::turbofish(&signature.generics),
        (0..signature.inputs.len()).map(parameter_probe),
    );
    quote! {
        let #gate = {
            use #private::NoErrors as _;
            #items
            #private::Verdict(#prefix __check #turbofish(#(#probes.get()),*)).gate().open()
        };
    }
}
