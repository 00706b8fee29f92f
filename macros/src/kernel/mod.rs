//! `#[kernel]`.
//!
//! A kernel `k` becomes a function `k` that cannot be called, and a struct `k` that follows it
//! through `use`. The struct has the handle and the host stub, and stands for one instantiation.
//! rustdoc gets the function as it was written.
//!
//! The function carries the docs, and has a bound that never holds. The stub, `__device_stub__k`, packs an array
//! of pointers to the arguments on the stack. The handle is a static, and the kernel's identity: nothing is looked
//! up by the device name. The CPU runs the native body, which a debugger knows as `module::_::k`.

mod entry;
mod launcher;
mod options;
mod signature;
mod stub;
mod symbol;

use crate::errors::Errors;
use crate::foreign::Foreign;
use crate::generics::quiet;
use crate::invocation::private;
use crate::parameter::Origin;
use launcher::Launcher;
use options::Options;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{ItemFn, parse_quote};

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let parsed = crate::fragments::item(tokens).and_then(|item| match item {
        syn::Item::Fn(function) => Ok(function),
        other => {
            let mut words = other
                .to_token_stream()
                .into_iter()
                .skip_while(|token| !matches!(token, TokenTree::Ident(_)));
            let message = match other {
                syn::Item::Verbatim(_) => {
                    "a kernel needs a body, or a file such as `source = \"k.cu\"`"
                }
                _ => "`#[kernel]` goes on a function; other items take `#[device]`",
            };
            Err(syn::Error::new_spanned(words.next(), message))
        }
    });
    match parsed {
        Ok(function) => {
            kernel(options, function.clone(), None).unwrap_or_else(|error| broken(&function, error))
        }
        Err(error) => error.into_compile_error(),
    }
}

/// Leaves enough of the kernel that its launches and imports do not become errors too.
pub fn broken(function: &ItemFn, error: syn::Error) -> TokenStream {
    if function.sig.receiver().is_some() {
        return error.into_compile_error();
    }
    let (visibility, name, quiet) = (&function.vis, &function.sig.ident, quiet());
    // The struct's place then has rustc's error type, of which it says nothing more.
    let mut errors = error.into_iter().map(syn::Error::into_compile_error);
    let first = errors.next();
    quote!(#quiet #visibility fn #name() {} #quiet #visibility type #name = [(); #first]; #(#errors)*)
}

pub fn kernel(
    options: TokenStream,
    mut function: ItemFn,
    foreign: Option<Foreign>,
) -> syn::Result<TokenStream> {
    crate::declared::declare(&function.sig.ident);
    let mut errors = Errors::default();
    let mut options = Options::parse(options)
        .map_err(|error| errors.push(error))
        .unwrap_or_default();
    if let (Some(span), None) = (options.unchecked, function.sig.unsafety) {
        errors.at(
            span,
            "without bounds checks a kernel is unsafe; declare it `unsafe fn`",
        );
    }
    let mut as_written = function.sig.clone();
    let mut signature = signature::normalize(&mut function.sig)?;
    if let (Some(name), false) = (&options.name, signature.generics.params.is_empty()) {
        errors.on(
            name,
            "each instantiation of a generic kernel needs a name of its own; remove `name`",
        );
    }
    let origin = foreign.as_ref().map_or(Origin::Rust, |_| Origin::Foreign);
    let parameters = signature::parameters(&signature, origin).map_err(|error| errors.push(error));
    signature::remove_marks(&mut signature);
    signature::remove_marks(&mut function.sig);
    signature::remove_marks(&mut as_written);
    let (docs, mut attributes) = function
        .attrs
        .iter()
        .cloned()
        .partition::<Vec<_>, _>(|a| a.path().is_ident("doc"));
    errors.finish()?;
    let parameters = parameters.unwrap_or_default();
    crate::rewrite::function(&mut attributes, &function.sig, &mut function.block);

    let (private, quiet) = (private(), quiet());
    let (visibility, name) = (&function.vis, &function.sig.ident);
    let mut uncallable = function.sig.clone();
    let guard = parse_quote!(for<'call> #private::DirectCall<'call>: #private::Launched);
    uncallable
        .generics
        .make_where_clause()
        .predicates
        .push(guard);
    let launcher = Launcher::new(&signature, &parameters);
    let (declaration, (entry, stub)) = (launcher.declaration(), stub::methods(&launcher));
    let (generics, ty) = (&launcher.generics, launcher.ty(quote!('launch)));
    let (parameters, _, bounds) = generics.split_for_impl();
    options.foreign = foreign;
    let entry_on_device = entry::implementation(&launcher);
    let handle = launcher.handle(&options);
    let alias = stub::alias(&launcher).map(|alias| quote!(#quiet use #name as #alias;));
    let (native, body) = (&function.sig, &function.block);
    Ok(quote! {
        #[cfg(doc)] #(#docs)* #visibility #as_written {}
        #[cfg(not(doc))] #(#docs)* #quiet #visibility #uncallable {}
        #[doc(hidden)] #quiet #visibility struct #name #declaration
        #[doc(hidden)] #quiet impl #parameters #ty #bounds { #entry }
        const _: () = {
            #(#attributes)*
            #[cfg_attr(debug_assertions, inline)] #[cfg_attr(not(debug_assertions), inline(always))]
            #[allow(clippy::too_many_arguments, clippy::inline_always)]
            #native #body
            #alias
            #quiet impl #parameters #ty #bounds { #stub }
            #quiet const _: () = { #entry_on_device #handle };
        };
    })
}
