//! Where a kernel starts on a GPU: a call of its body on the C++ parameters.

use super::launcher::Launcher;
use super::signature::{Parameter, Passing};
use crate::generics::text;
use crate::invocation::{private, private_at};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

/// Each argument has its parameter's span, which is then the line of an error about it.
pub fn implementation(launcher: &Launcher<'_>) -> TokenStream {
    let (mut positions, mut marks) = (0usize.., TokenStream::new());
    let arguments = launcher.parameters.iter().map(|parameter| {
        let Parameter {
            name,
            ty,
            passing,
            specialise,
        } = parameter;
        let (span, private, at) = (ty.span(), private_at(ty.span()), positions.next());
        let name = text(name);
        let mut mark = |ty: TokenStream, at: Option<usize>| {
            let call = quote!(#private::entry::specialise::<#ty, #at>(););
            marks.extend(specialise.as_ref().map(|_| call));
        };
        match passing {
            Passing::Value => {
                mark(quote!(#ty), at);
                quote_spanned!(span=> #private::entry::value::<#ty, #at>(#name))
            }
            Passing::Image(view) => quote_spanned!(span=> #private::image::<#view, #at>()),
            Passing::Buffer {
                element,
                writes,
                pointer,
            } => match (pointer, writes) {
                (true, false) => {
                    quote_spanned!(span=> #private::entry::const_pointer::<#element, #at>(#name))
                }
                (true, true) => {
                    quote_spanned!(span=> #private::entry::mut_pointer::<#element, #at>(#name))
                }
                (false, writes) => {
                    let kind = syn::Ident::new(if *writes { "view" } else { "slice" }, span);
                    let len = positions.next();
                    mark(quote!(usize), len);
                    quote_spanned!(span=> #private::entry::#kind::<#element, #at, #len>(#name))
                }
            },
        }
    });
    let arguments = Vec::from_iter(arguments);
    let (private, body) = (private(), super::stub::native_path(launcher));
    let (parameters, _, bounds) = launcher.generics.split_for_impl();
    let key = launcher.ty(quote!('static));
    quote! {
        impl #parameters #private::Entry for #key #bounds {
            #[inline(always)]
            unsafe fn enter() { #marks unsafe { #body(#(#arguments),*) } }
        }
    }
}
