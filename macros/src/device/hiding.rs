//! Finds a type's own method that hides a trait's.
//!
//! A call on such a type goes to its own method. If that has no twin, the call in the copy would
//! go to the trait's twin instead, and the device would run other code than the host.

use crate::generics::{hidden, mentions, text, twin_name};
use crate::invocation::private;
use crate::known;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ItemImpl, Path, PathArguments, Signature, Type};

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

/// An expression: whether `Self` has its own `method` but no `twin`.
fn is_hidden(block: &ItemImpl, of: &Path, [method, twin]: [TokenStream; 2]) -> TokenStream {
    let (private, ty) = (private(), &block.self_ty);
    if is_concrete(block) {
        // In a module with no other trait in scope, a name is the type's own or else `Absent`'s.
        return quote!({
            #[no_implicit_prelude]
            mod __alone {
                pub(super) struct Carrier;
                type This = <Carrier as #private::Carry>::Type;
                trait Absent { fn #method() {} fn #twin() {} }
                impl<T: ?::core::marker::Sized> Absent for T {}
                pub(super) fn hidden() -> bool {
                    use #private::Different as _;
                    #private::Pair(This::#method, <This as Absent>::#method).differ()
                        && !#private::Pair(This::#twin, <This as Absent>::#twin).differ()
                }
            }
            impl #private::Carry for __alone::Carrier { type Type = #ty; }
            __alone::hidden()
        });
    }
    quote!({
        use #private::Different as _;
        #private::Pair(Self::#method, <Self as #of>::#method).differ() && !#private::Pair(Self::#twin, <Self as #of>::#twin).differ()
    })
}

/// Checks every method of a `#[device]` trait, inherited ones too. The macro that goes by the
/// trait's name supplies their names.
pub fn of_trait(block: &ItemImpl, of: &Path) -> Option<TokenStream> {
    let (cx, called) = (hidden("__cx"), hidden("__method"));
    let mut list = of.clone();
    list.segments.last_mut()?.arguments = PathArguments::None;
    let check = is_hidden(block, of, [quote!($method), quote!($twin)]);
    can_have_methods(block).then(|| {
        quote! {
            macro_rules! __check_hiding {
                ($text:literal $method:ident $twin:ident) => {
                    if #called == $text && #check { #cx.hidden::<Self>($text); }
                };
            }
            #list!(__check_hiding);
        }
    })
}

pub fn of_core_method(block: &ItemImpl, of: &Path, signature: &Signature) -> Option<TokenStream> {
    let (cx, method) = (hidden("__cx"), &signature.ident);
    let names = [
        method.to_token_stream(),
        twin_name(method).into_token_stream(),
    ];
    let (check, text) = (is_hidden(block, of, names), text(method));
    let plain = is_concrete(block) && signature.generics.params.is_empty();
    (plain && can_have_methods(block)).then(|| quote!(if #check { #cx.hidden::<Self>(#text); }))
}
