//! `#[kernel]` and `#[device]` on a declaration of something in a CUDA file.
//!
//! The compiler reads a declaration's types from a marker. A foreign kernel is a kernel whose body is
//! that marker, so it has the same stub and handle. A function or a variable gets an entry like a
//! kernel's that has only the marker, and a function's own body is the marker with its arguments.
//!
//! A kernel passes such a function its arguments in a tuple, by address, and C++ copies each out. Inlining
//! removes the copies. Every instantiation is registered before `main`, so a file is compiled once with them all.

mod file;
mod has_include;
mod includes;
mod options;
mod signature;
mod text;

pub use options::is_foreign;

use crate::generics::{quiet, text};
use crate::invocation::private;
use options::{Options, Role};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use signature::Described;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, ForeignItemFn, ItemFn, Token, Type, Visibility, parse_quote};

/// What a kernel's definition needs to know.
pub struct Foreign {
    item: TokenStream,
    cooperative: bool,
}

impl Foreign {
    /// An expression of type `Option<Binding>`.
    pub fn binding(&self) -> TokenStream {
        let (private, item, cooperative) = (private(), &self.item, self.cooperative);
        quote!({
            #item
            ::core::option::Option::Some(#private::foreign::Binding { item: &__ITEM, cooperative: #cooperative })
        })
    }
}

pub fn kernel(options: TokenStream, tokens: TokenStream) -> TokenStream {
    with_declaration(tokens, crate::kernel::broken, |mut function| {
        let options = Options::parse(options, Role::Kernel)?;
        signature::check(&function.sig, &options)?;
        let (quiet, described) = (quiet(), Described::of(&function.sig));
        let item = options.item(&function.sig.ident, &described)?;
        let (cooperative, marker) = (
            options.cooperative,
            described.marker("declare", quote!(()), quote!()),
        );
        function.block = parse_quote!({ #quiet #marker; });
        crate::kernel::kernel(
            options.others,
            function,
            Some(Foreign { item, cooperative }),
        )
    })
}

pub fn device(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut words = tokens
        .clone()
        .into_iter()
        .filter(|token| matches!(token, TokenTree::Ident(_)))
        .map(|word| word.to_string());
    if words
        .find(|word| word == "fn" || word == "static")
        .as_deref()
        == Some("static")
    {
        return crate::errors::report(variable(options, tokens));
    }
    let broken = |function: &ItemFn, error: syn::Error| {
        let (mut kept, error) = (function.clone(), error.into_compile_error());
        kept.block = parse_quote!({ ::core::unreachable!() });
        quote!(#kept #error)
    };
    with_declaration(tokens, broken, |function| {
        device_function(options, function)
    })
}

/// Gives a function that is declared with `;` an empty body, and expands it.
fn with_declaration(
    tokens: TokenStream,
    broken: impl FnOnce(&ItemFn, syn::Error) -> TokenStream,
    expand: impl FnOnce(ItemFn) -> syn::Result<TokenStream>,
) -> TokenStream {
    if let Ok(function) = syn::parse2::<ItemFn>(tokens.clone()) {
        let message = "a foreign function has its body in the file; write `;` instead";
        return broken(
            &function,
            syn::Error::new(function.block.brace_token.span.open(), message),
        );
    }
    let Ok(ForeignItemFn {
        mut attrs,
        vis,
        sig,
        ..
    }) = syn::parse2(tokens.clone())
    else {
        let message = "only the declaration of an `unsafe fn` or `unsafe static` can name a file";
        let first = tokens
            .into_iter()
            .find(|token| matches!(token, TokenTree::Ident(_)));
        return syn::Error::new_spanned(first, message).into_compile_error();
    };
    attrs.push(parse_quote! {
        #[allow(unused_variables, non_snake_case, clippy::too_many_arguments, clippy::extra_unused_type_parameters, clippy::missing_safety_doc)]
    });
    let function = ItemFn {
        attrs,
        vis,
        sig,
        block: parse_quote!({}),
    };
    expand(function.clone()).unwrap_or_else(|error| broken(&function, error))
}

fn device_function(options: TokenStream, mut function: ItemFn) -> syn::Result<TokenStream> {
    let options = Options::parse(options, Role::Function)?;
    signature::check(&function.sig, &options)?;
    let names = signature::name_parameters(&mut function.sig);
    let (quiet, name, described) = (quiet(), &function.sig.ident, Described::of(&function.sig));
    // An instantiation is checked with the kernels that call it.
    let declare = match crate::generics::names(&function.sig.generics).is_empty() {
        true => Described::of(&without_lifetimes(&function.sig)?).marker(
            "declare",
            quote!(()),
            quote!(),
        ),
        false => quote!(),
    };
    let (member, label) = (member(options.item(name, &described)?, declare), text(name));
    let call = described.marker("call", quote!(__Key), quote!(#label, (#(#names,)*)));
    function.block = parse_quote!({ #quiet { #member unsafe { #call } } });
    if !function.attrs.iter().any(|it| it.path().is_ident("inline")) {
        function.attrs.push(parse_quote!(#[inline]));
    }
    Ok(quote!(#function))
}

/// Declares and registers `__MEMBER`, and an entry `__Key` that has this body.
fn member(item: TokenStream, declare: TokenStream) -> TokenStream {
    let private = private();
    quote! {
        #item
        enum __Key {}
        impl #private::Entry for __Key {
            #[inline(always)]
            unsafe fn enter(_: #private::Cursor) { #declare }
        }
        static __MEMBER: #private::foreign::Member =
            #private::foreign::Member::new(&__ITEM, #private::entry::id::<__Key, ()>);
        #private::at_start_up!(#private::foreign::register(&__MEMBER));
    }
}

fn without_lifetimes(signature: &syn::Signature) -> syn::Result<syn::Signature> {
    let mut bare = signature.clone();
    bare.generics = syn::Generics::default();
    syn::parse2(crate::generics::replace(bare, &|_, lifetime| {
        lifetime.then(|| quote!(static))
    }))
}

fn variable(options: TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    let parse = |input: ParseStream<'_>| {
        let (attributes, visibility) =
            (Attribute::parse_outer(input)?, input.parse::<Visibility>()?);
        let (unsafety, keyword) = (
            input.parse::<Option<Token![unsafe]>>()?,
            input.parse::<Token![static]>()?,
        );
        let form = "write `unsafe static NAME: ForeignVariable<T>;`, which promises that the variable always holds a valid `T`";
        if unsafety.is_none() || input.peek(Token![mut]) {
            return Err(syn::Error::new(keyword.span, form));
        }
        let (name, _, ty): (Ident, Token![:], Type) =
            (input.parse()?, input.parse()?, input.parse()?);
        if input.peek(Token![=]) {
            return Err(
                input.error("a foreign variable has its value in the file; write `;` instead")
            );
        }
        input.parse::<Token![;]>()?;
        Ok((attributes, visibility, name, ty))
    };
    let (attributes, visibility, name, ty) = parse.parse2(tokens)?;
    let (private, quiet) = (private(), quiet());
    let options = Options::parse(options, Role::Variable);
    let item = options.and_then(|options| options.item(&name, &Described::default()));
    let value = crate::errors::report(item.map(|item| {
        let declare =
            quote!(#private::foreign::declare_variable(::core::marker::PhantomData::<#ty>));
        let member = member(item, declare);
        quote!(#quiet { #member #private::foreign::variable(&__MEMBER) })
    }));
    Ok(quote! {
        #(#attributes)* #[allow(non_upper_case_globals)]
        #visibility static #name: #ty = { #value };
    })
}
