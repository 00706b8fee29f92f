//! Small operations on generic parameters and on the tokens that mention them.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics};

/// The names of the type and const parameters, which are what a turbofish lists.
pub fn names(generics: &Generics) -> Vec<&Ident> {
    let names = generics
        .params
        .iter()
        .filter_map(|parameter| match parameter {
            GenericParam::Type(ty) => Some(&ty.ident),
            GenericParam::Const(constant) => Some(&constant.ident),
            GenericParam::Lifetime(_) => None,
        });
    names.collect()
}

pub fn turbofish(generics: &Generics) -> TokenStream {
    let names = names(generics);
    quote!(::<#(#names),*>)
}

/// Whether any identifier in `tokens` passes `test`.
pub fn mentions(tokens: impl ToTokens, test: &dyn Fn(&Ident) -> bool) -> bool {
    tokens
        .to_token_stream()
        .into_iter()
        .any(|token| match token {
            TokenTree::Ident(ident) => test(&ident),
            TokenTree::Group(group) => mentions(group.stream(), test),
            _ => false,
        })
}

/// Replaces each identifier for which `with` has a replacement. Its second argument says whether
/// the identifier is the name of a lifetime.
pub fn replace(
    tokens: impl ToTokens,
    with: &dyn Fn(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let mut lifetime = false;
    let token = |token: TokenTree| {
        let apostrophe = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        let lifetime = std::mem::replace(&mut lifetime, apostrophe);
        match &token {
            TokenTree::Ident(ident) => with(ident, lifetime).unwrap_or_else(|| token.into()),
            TokenTree::Group(group) => {
                let mut new = Group::new(group.delimiter(), replace(group.stream(), with));
                new.set_span(group.span());
                TokenTree::from(new).into()
            }
            _ => token.into(),
        }
    };
    tokens.to_token_stream().into_iter().map(token).collect()
}

/// A name that the user's code cannot refer to, if it is that of a variable.
pub fn hidden(name: impl AsRef<str>) -> Ident {
    Ident::new(name.as_ref(), Span::mixed_site())
}

/// The name without `r#`.
pub fn text(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

/// Silences the lints that generated code could set off.
pub fn quiet() -> TokenStream {
    quote! {
        #[allow(warnings, unused, nonstandard_style, private_bounds, missing_docs)]
        #[allow(non_local_definitions, missing_debug_implementations, unreachable_pub, unused_qualifications)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

/// Makes each of the lifetimes that `generics` declares `'static`.
pub fn with_static(tokens: impl ToTokens, generics: &Generics) -> TokenStream {
    replace(tokens, &|name, lifetime| {
        let is_declared = || generics.lifetimes().any(|it| it.lifetime.ident == *name);
        (lifetime && is_declared()).then(|| quote!(static))
    })
}
