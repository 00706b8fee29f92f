//! Checks a foreign signature, and writes the code that reports its types.

use super::options::{Options, Role};
use crate::errors::Errors;
use crate::generics::{self, text};
use crate::invocation::private;
use crate::known;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{FnArg, GenericParam, Pat, PatType, ReturnType, Signature, Type, parse_quote};

fn parameters(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    })
}

fn is_opaque(ty: &Type) -> bool {
    generics::mentions(ty, &|word| word == "impl")
}

fn result_type(signature: &Signature) -> TokenStream {
    match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => quote!(#ty),
    }
}

/// The pointer that a slice or view is passed as, before its length.
fn span_pointer(ty: &Type) -> Option<Type> {
    match known::bare(ty) {
        Type::Reference(reference) if let Type::Slice(slice) = known::bare(&reference.elem) => {
            let element = &slice.elem;
            Some(parse_quote!(*const #element))
        }
        _ => known::view_element(ty).map(|element| parse_quote!(*mut #element)),
    }
}

fn is_image(ty: &Type) -> bool {
    matches!(known::bare(ty), Type::Reference(to) if known::is_image(known::bare(&to.elem)))
}

pub fn check(signature: &Signature, options: &Options) -> syn::Result<()> {
    let mut errors = Errors::default();
    if signature.unsafety.is_none() {
        errors.on(
            signature.fn_token,
            "Rust cannot check what foreign code does; declare it `unsafe fn`",
        );
    }
    if let Some(receiver) = signature.receiver() {
        errors.on(
            receiver,
            "a foreign function cannot take `self`; declare it outside the `impl`",
        );
    }
    if let Some(variadic) = &signature.variadic {
        errors.on(
            variadic,
            "device code has no variadic functions; list the parameters",
        );
    }
    if let (Some(keyword), Role::Function) = (signature.constness, options.role) {
        errors.on(keyword, "a foreign function cannot be `const`; remove it");
    }
    if !generics::names(&signature.generics).is_empty() {
        if let Some(symbol) = &options.symbol {
            errors.on(
                symbol,
                "each instantiation has a symbol of its own; use `path`",
            );
        }
        if let Some(path) = options
            .path
            .as_ref()
            .filter(|path| path.value().ends_with('>'))
        {
            errors.on(
                path,
                "the generic parameters are the template arguments; remove them here or there",
            );
        }
    }
    for PatType { ty, .. } in parameters(signature) {
        if is_opaque(ty) {
            errors.on(
                ty,
                "a template argument needs a name; declare a generic parameter",
            );
        } else if options.role == Role::Function && span_pointer(ty).is_some() {
            errors.on(ty, "C++ has no slices; declare a pointer and a length");
        } else if is_image(ty) {
            errors.on(ty, "foreign code cannot take an `Image`; declare a `cudaTextureObject_t` that you made as `u64`");
        }
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && (matches!(known::bare(ty), Type::Never(_)) || is_opaque(ty))
    {
        errors.on(
            ty,
            "C++ has no such result; declare the type that it returns",
        );
    }
    errors.finish()
}

/// Gives a name to each parameter that is `_`.
pub fn name_parameters(signature: &mut Signature) -> Vec<Ident> {
    let named = signature
        .inputs
        .iter_mut()
        .enumerate()
        .filter_map(|(index, input)| {
            let FnArg::Typed(typed) = input else {
                return None;
            };
            let name = name(index, &typed.pat);
            *typed.pat = parse_quote!(#name);
            Some(name)
        });
    named.collect()
}

fn name(index: usize, pattern: &Pat) -> Ident {
    match pattern {
        Pat::Ident(name) => name.ident.clone(),
        _ => format_ident!("argument{}", index + 1),
    }
}

/// A declaration as the compiler and the runtime are told of it.
#[derive(Default)]
pub struct Described {
    /// The type of each generic argument, or that argument itself.
    generics: Vec<Type>,
    /// Each generic constant, and its position among those.
    constants: Vec<(usize, Ident)>,
    /// Each C++ parameter.
    parameters: Vec<(String, Type)>,
    result: TokenStream,
}

impl Described {
    pub fn of(signature: &Signature) -> Described {
        let mut it = Described {
            result: result_type(signature),
            ..Described::default()
        };
        for parameter in &signature.generics.params {
            match parameter {
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    it.constants.push((it.generics.len(), ident.clone()));
                    it.generics.push(ty.clone());
                }
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    it.generics.push(parse_quote!(#ident))
                }
                GenericParam::Lifetime(_) => {}
            }
        }
        for (index, PatType { pat, ty, .. }) in parameters(signature).enumerate() {
            let name = text(&name(index, pat));
            match span_pointer(ty) {
                Some(pointer) => {
                    let len = (
                        format!("{name}.len"),
                        parse_quote!(::core::primitive::usize),
                    );
                    it.parameters.extend([(name, pointer), len]);
                }
                None => it.parameters.push((name, (**ty).clone())),
            }
        }
        it
    }

    /// The last fields of its `Item`.
    pub fn fields(&self) -> TokenStream {
        let names = self.parameters.iter().map(|it| &it.0);
        let positions = self.constants.iter().map(|it| it.0);
        quote!(parameters: &[#(#names),*], constants: &[#(#positions),*])
    }

    /// A call of the runtime's `declare` or `call`, with `more` after the constants.
    pub fn marker(&self, function: &str, key: TokenStream, more: TokenStream) -> TokenStream {
        let (private, function) = (private(), format_ident!("{function}"));
        let (generics, result) = (&self.generics, &self.result);
        let parameters = self.parameters.iter().map(|it| &it.1);
        let constants = self.constants.iter().map(|it| &it.1);
        quote! {
            #private::foreign::#function::<#key, (#(#generics,)*), (#(#parameters,)*), #result>(
                const { &[#(#constants as ::core::primitive::i128),*] }, #more
            )
        }
    }
}
