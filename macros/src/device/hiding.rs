//! Finds a type's own method that hides a trait's.
//!
//! A call on such a type goes to its own method. If that has no twin, the call in the copy would
//! go to the trait's twin instead, and the device would run other code than the host.

use crate::generics::{hidden, mentions, quiet, text, twin_name};
use crate::invocation::private;
use crate::known;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl, Path, Type};

/// The two halves of a check.
#[derive(Default)]
pub struct Check {
    /// Goes beside the impl, since its trait is in scope for everything inside it.
    items: TokenStream,
    /// For a describer. Those of a `#[device]` trait check the method that `__method` names.
    pub statements: TokenStream,
}

impl Check {
    pub fn around(&self, block: impl ToTokens) -> TokenStream {
        let (items, quiet) = (&self.items, quiet());
        match items.is_empty() {
            true => quote!(#block),
            false => {
                quote!(const _: () = { #quiet struct __Hiding; #quiet const _: () = { #items }; #block };)
            }
        }
    }
}

/// Whether users can give the type methods of its own.
fn can_have_methods(block: &ItemImpl) -> bool {
    let Type::Path(path) = known::bare(&block.self_ty) else {
        return false;
    };
    let name = &path.path.segments[path.path.segments.len() - 1].ident;
    let foreign = ["Option", "Result", "SliceMut", "f16", "bf16"]
        .iter()
        .any(|other| name == other);
    !foreign
        && !known::is_primitive(name)
        && !block.generics.type_params().any(|p| p.ident == *name)
}

fn is_concrete(block: &ItemImpl) -> bool {
    let elides = block
        .self_ty
        .to_token_stream()
        .to_string()
        .contains(['&', '\'']);
    block.generics.params.is_empty() && !elides
}

/// `list` calls the macro `__check_hiding` with each method's text, name and twin.
fn in_isolation(ty: &Type, list: TokenStream) -> Check {
    let (private, cx, called) = (private(), hidden("__cx"), hidden("__method"));
    let items = quote! {
        macro_rules! __check_hiding {
            ($($text:literal $method:ident $twin:ident)*) => {
                // With no other trait in scope, a name is the type's own or else `Absent`'s.
                #[no_implicit_prelude]
                mod __alone {
                    use #private::{Different as _, Pair};
                    pub(super) struct Carrier;
                    type This = <Carrier as #private::Carry>::Type;
                    trait Absent { $(fn $method() {} fn $twin() {})* }
                    impl<T: ?::core::marker::Sized> Absent for T {}
                    pub(super) fn hides(called: &str) -> bool {
                        false $(|| called == $text
                            && Pair(This::$method, <This as Absent>::$method).differ()
                            && !Pair(This::$twin, <This as Absent>::$twin).differ())*
                    }
                }
            };
        }
        #list
        impl #private::Carry for __alone::Carrier { type Type = #ty; }
        impl __Hiding { fn hides(called: &str) -> bool { __alone::hides(called) } }
    };
    let statements = quote!(if __Hiding::hides(#called) { #cx.hidden::<Self>(#called); });
    Check { items, statements }
}

/// Whether a trait of this name comes with a macro. One named like a derive would be ambiguous.
pub fn has_method_list(name: &Ident) -> bool {
    let derives = [
        "Clone",
        "Copy",
        "Debug",
        "Default",
        "Eq",
        "Hash",
        "Ord",
        "PartialEq",
        "PartialOrd",
        "Element",
    ];
    !derives.iter().any(|derive| name == derive)
}

/// The methods that an impl spells out and that can be named without generic arguments.
fn plain_methods(block: &ItemImpl) -> Vec<Ident> {
    let methods = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(&method.sig),
        _ => None,
    });
    let plain = methods.filter(|method| {
        method.generics.params.is_empty() && !mentions(&method.inputs, &|word| word == "impl")
    });
    plain.map(|method| method.ident.clone()).collect()
}

/// Checks every method of a `#[device]` trait, inherited ones too. The macro that goes by the
/// trait's name supplies their names.
pub fn of_trait(block: &ItemImpl, of: &Path, list: TokenStream) -> Check {
    let (private, cx, called) = (private(), hidden("__cx"), hidden("__method"));
    let list = if of
        .segments
        .last()
        .is_some_and(|last| has_method_list(&last.ident))
    {
        quote!(#list! { __check_hiding })
    } else {
        let methods = plain_methods(block);
        let (texts, twins) = (methods.iter().map(text), methods.iter().map(twin_name));
        quote!(__check_hiding! { #(#texts #methods #twins)* })
    };
    if !can_have_methods(block) {
        return Check::default();
    } else if is_concrete(block) {
        return in_isolation(&block.self_ty, list);
    }
    // A generic type cannot be carried away from its bounds.
    let statements = quote! {
        macro_rules! __check_hiding {
            ($($text:literal $method:ident $twin:ident)*) => {
                use #private::{Different as _, Pair};
                $(if #called == $text
                    && Pair(Self::$method, <Self as #of>::$method).differ()
                    && !Pair(Self::$twin, <Self as #of>::$twin).differ()
                {
                    #cx.hidden::<Self>($text);
                })*
            };
        }
        #list
    };
    Check {
        statements,
        ..Check::default()
    }
}

/// The methods that one of `core`'s traits gives a type, beyond those that an impl spells out.
/// Only those that have no generic parameters can be checked.
fn provided(name: &Ident) -> &'static str {
    match name.to_string().as_str() {
        "Clone" => "clone",
        "Default" => "default",
        "PartialEq" => "eq ne",
        "PartialOrd" => "partial_cmp lt le gt ge",
        "Ord" => "cmp min max clamp",
        "Iterator" => "count last nth sum product min max take skip step_by rev enumerate peekable",
        _ => "",
    }
}

/// Checks the methods of `traits` of `core`, and `more`, for a type that has no parameters.
pub fn of_core_traits(ty: &Type, traits: &[Ident], more: Vec<Ident>) -> Check {
    let provided = traits
        .iter()
        .flat_map(|name| provided(name).split_whitespace());
    let mut texts: Vec<_> = provided
        .map(str::to_owned)
        .chain(more.iter().map(text))
        .collect();
    texts.sort();
    texts.dedup();
    if texts.is_empty() {
        return Check::default();
    }
    let methods: Vec<_> = texts
        .iter()
        .map(|text| Ident::new(text, Span::call_site()))
        .collect();
    let (twins, cx) = (methods.iter().map(twin_name), hidden("__cx"));
    Check {
        statements: quote!(#cx.hidden_in_core::<Self>(&[#(#texts),*], __Hiding::hides);),
        ..in_isolation(ty, quote!(__check_hiding! { #(#texts #methods #twins)* }))
    }
}

pub fn of_core_impl(block: &ItemImpl, name: &Ident) -> Check {
    match can_have_methods(block) && is_concrete(block) {
        true => of_core_traits(
            &block.self_ty,
            std::slice::from_ref(name),
            plain_methods(block),
        ),
        false => Check::default(),
    }
}
