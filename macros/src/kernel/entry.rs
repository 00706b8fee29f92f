//! Where a kernel starts on a GPU, and for a launch by handle: a call of its body on the C++ parameters.

use super::launcher::Launcher;
use super::stub::{native_out_of_line, native_path};
use crate::generics::{hidden, text};
use crate::invocation::private;
use proc_macro2::TokenStream;
use quote::quote;

pub fn implementation(launcher: &Launcher<'_>) -> TokenStream {
    let (private, cursor, all) = (private(), hidden("__cursor"), launcher.parameters);
    let checks = all.iter().map(|it| it.check());
    let reads = all.iter().map(|it| it.read(&cursor, &text(&it.name)));
    let names = Vec::from_iter((0..all.len()).map(|index| hidden(format!("__argument{index}"))));
    let (body, out_of_line) = (native_path(launcher), native_out_of_line(launcher));
    let (parameters, _, bounds) = launcher.generics.split_for_impl();
    let key = launcher.ty(quote!('static));
    quote! {
        impl #parameters #private::Entry for #key #bounds {
            #[inline(always)]
            unsafe fn enter(mut #cursor: #private::Cursor) {
                #(let _ = #checks;)*
                let #cursor = &mut #cursor;
                unsafe {
                    #(let #names = #reads;)*
                    if #private::on_device() { #body(#(#names),*) } else { #out_of_line(#(#names),*) }
                }
            }
        }
    }
}
