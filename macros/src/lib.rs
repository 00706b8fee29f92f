//! The procedural macros of `chevrons`. Use them through that crate, which documents them.
//!
//! Each parses, checks, and expands. The first in a crate also embeds its kernels' IR.
#![forbid(unsafe_code)]

mod arguments;
mod assertion;
mod declared;
mod desugar;
mod device;
mod device_fn;
mod element;
mod embed;
mod errors;
mod foreign;
mod fragments;
mod generics;
mod invocation;
mod kernel;
mod known;
mod launch;
mod parameter;
mod print;
mod ptx;
mod rewrite;

use proc_macro::TokenStream;

/// Declares a kernel.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let (options, item): (_, proc_macro2::TokenStream) = (options.into(), item.into());
    let input = item.clone();
    let mut expanded = match foreign::is_foreign(&options) {
        true => foreign::kernel(options, item),
        false => kernel::expand(options, item),
    };
    // A method is refused, and can have no item beside it.
    if !errors::is_error(&expanded) {
        expanded.extend(embed::items(&input, embed::Claims::EveryCall));
    }
    expanded.into()
}

/// Gives an item the syntax of device code, or makes a static a device variable.
#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    let (options, item) = (options.into(), item.into());
    if !foreign::is_foreign(&options) {
        return device::expand(options, item).into();
    }
    let embedded = embed::items(&item, embed::Claims::LastLine);
    let mut expanded = foreign::device(options, item);
    expanded.extend(embedded);
    expanded.into()
}

/// Lets kernels write a type to buffers and shared memory.
#[proc_macro_derive(Element)]
pub fn element(item: TokenStream) -> TokenStream {
    let mut expanded = errors::report(syn::parse(item).and_then(|item| element::derive(&item)));
    expanded.extend(embed::once());
    expanded.into()
}

/// Lets a kernel take a struct of slices and other parameters.
#[proc_macro_derive(Arguments, attributes(specialise))]
pub fn arguments(item: TokenStream) -> TokenStream {
    let mut expanded = errors::report(syn::parse(item).and_then(|item| arguments::derive(&item)));
    expanded.extend(embed::once());
    expanded.into()
}

/// Launches a kernel.
#[proc_macro]
pub fn launch(input: TokenStream) -> TokenStream {
    embed::expression(input.into(), launch::launch).into()
}

/// Gives a kernel's handle.
#[proc_macro]
pub fn kernel_of(input: TokenStream) -> TokenStream {
    embed::expression(input.into(), launch::kernel_of).into()
}

/// Gives a closure the syntax of device code.
#[proc_macro]
pub fn device_fn(input: TokenStream) -> TokenStream {
    embed::expression(input.into(), device_fn::expand).into()
}

/// Compiles the kernels that a crate instantiates, if no other macro has.
#[proc_macro]
pub fn embed_kernels(input: TokenStream) -> TokenStream {
    errors::report(syn::parse::<syn::parse::Nothing>(input).map(|_| embed::once())).into()
}

/// Inline PTX on a GPU, and anywhere else the CPU's version.
#[proc_macro]
pub fn ptx(input: TokenStream) -> TokenStream {
    let native =
        syn::parse(input).and_then(|ptx: ptx::Ptx| ptx.native(proc_macro2::Span::call_site()));
    errors::report(native.map(quote::ToTokens::into_token_stream)).into()
}
