//! Finds a type's own method that hides a trait's.
//!
//! A call on such a type goes to its own method. If that has no twin, the call in the copy would
//! go to the trait's twin instead, and the device would run other code than the host.

use crate::generics::{self, hidden, mentions, quiet, text, twin_name};
use crate::invocation::private;
use crate::known;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{ItemImpl, Path, Type};

/// The two halves of a check.
#[derive(Default)]
pub struct Check {
    /// Goes beside the impl, since its trait is in scope for everything inside it.
    items: TokenStream,
    /// Refuses the function being described, if the method named by `__method` is hidden.
    pub statements: TokenStream,
}

impl Check {
    pub fn around(&self, block: &ItemImpl) -> TokenStream {
        let (items, quiet) = (&self.items, quiet());
        let conditions = block.attrs.iter().filter(|a| a.path().is_ident("cfg"));
        match items.is_empty() {
            true => quote!(#block),
            false => {
                quote!(#(#conditions)* const _: () = { #quiet struct __Hiding; #quiet const _: () = { #items }; #block };)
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
    block.generics.params.is_empty() && !mentions(&block.self_ty, &|word| word == "_")
}

/// `list` calls the macro `__check_hiding` with each method's text, name and twin.
fn in_isolation(block: &ItemImpl, list: TokenStream) -> Check {
    let (private, ty, cx, called) = (
        private(),
        &block.self_ty,
        hidden("__cx"),
        hidden("__method"),
    );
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

/// Checks every method of a `#[device]` trait, inherited ones too. The macro that goes by the
/// trait's name supplies their names.
pub fn of_trait(block: &ItemImpl, of: &Path) -> Check {
    let (private, cx, called) = (private(), hidden("__cx"), hidden("__method"));
    let list = generics::without_arguments(of);
    let list = quote!(#list! { __check_hiding });
    if !can_have_methods(block) {
        return Check::default();
    } else if is_concrete(block) {
        return in_isolation(block, list);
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

pub fn of_core_trait(block: &ItemImpl, methods: &[Ident]) -> Check {
    let (texts, twins) = (methods.iter().map(text), methods.iter().map(twin_name));
    match can_have_methods(block) && is_concrete(block) {
        true => in_isolation(
            block,
            quote!(__check_hiding! { #(#texts #methods #twins)* }),
        ),
        false => Check::default(),
    }
}
