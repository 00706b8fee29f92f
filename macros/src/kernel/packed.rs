//! What a launch by handle needs: the parameters, and a call of the native body on packed ones.

use super::launcher::Launcher;
use super::signature::{Parameter, Passing};
use crate::generics::{hidden, text};
use crate::invocation::{private, root_at};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// Two fields of a `Definition`.
pub fn fields(launcher: &Launcher<'_>) -> TokenStream {
    let (private, root, packed) = (private(), root_at(Span::call_site()), hidden("__packed"));
    let (mut declared, mut arguments) = (Vec::new(), Vec::new());
    for (
        index,
        Parameter {
            name, ty, passing, ..
        },
    ) in launcher.parameters.iter().enumerate()
    {
        let slice = quote!(#packed.get::<#private::RawSlice>(#index));
        let value = quote!(#packed.get(#index));
        let (item, kind, argument) = match passing {
            Passing::Value => (ty.to_token_stream(), quote!(ByValue), value),
            Passing::Image(view) => {
                let argument = quote!(&#packed.get::<#private::RawView>(#index).view::<#view>());
                (quote!(#view), quote!(Image), argument)
            }
            Passing::Buffer {
                element,
                writes,
                pointer,
            } => {
                let (kind, argument) = match (pointer, writes) {
                    (true, false) => (quote!(ConstPointer), value),
                    (true, true) => (quote!(MutPointer), value),
                    (false, false) => (quote!(Slice), quote!(#slice.slice())),
                    (false, true) => (quote!(SliceMut), quote!(#slice.view())),
                };
                (quote!(#element), kind, argument)
            }
        };
        let name = text(name);
        declared.push(quote!(#private::Declared::new::<#item>(#name, #root::ParameterKind::#kind)));
        arguments.push(argument);
    }
    let native = super::stub::native_out_of_line(launcher);
    quote! {
        parameters: &[#(#declared),*],
        run_packed: |#packed| unsafe { #native(#(#arguments),*) },
    }
}
