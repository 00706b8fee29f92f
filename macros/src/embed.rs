//! Puts the IR of a crate's kernels into that crate, and reports the kernels that are refused.
//!
//! Whichever macro comes first runs the nested build, and emits the table. A refusal becomes an error
//! in the first macro whose input has a line on the way to it. In case none has, the table comes with
//! an error that rustc shows only if there is no other.

use crate::generics::quiet;
use crate::invocation::{crate_name, is_runtime_library, private};
use chevrons_compiler::ir::Location;
use chevrons_compiler::rustc::nested::{Build, Error, probe_definition};
use chevrons_compiler::rustc::{Call, Refusal, spelt_types};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// The refusals that no macro has reported.
static REFUSALS: Mutex<Vec<Refusal>> = Mutex::new(Vec::new());

/// The lines of a refusal that a macro reports it for.
#[derive(Clone, Copy, PartialEq)]
pub enum Claims {
    /// Only the last of the user's own.
    LastLine,
    EveryCall,
}

/// The items that go with the expansion of `input`.
pub fn items(input: &TokenStream, claims: Claims) -> TokenStream {
    let mut items = once();
    let mut refusals = REFUSALS.lock().unwrap_or_else(PoisonError::into_inner);
    if refusals.is_empty() {
        return items;
    }
    let mut spans = vec![Span::call_site()];
    gather_spans(input.clone(), &mut spans);
    refusals.retain(|refusal| {
        let calls = refusal.calls.iter().rev().map(|call| &call.location);
        let mut lines =
            (refusal.location.iter()).chain(calls.filter(|_| claims == Claims::EveryCall));
        let span = lines.find_map(|line| nearest(&spans, line));
        items.extend(span.map(|span| syn::Error::new(span, text(refusal)).into_compile_error()));
        span.is_none()
    });
    items
}

/// Expands a macro that stands for an expression.
pub fn expression(
    input: TokenStream,
    expand: fn(TokenStream) -> syn::Result<TokenStream>,
) -> TokenStream {
    let embedded = items(&input, Claims::LastLine);
    let expanded = crate::errors::report(expand(input));
    quote!({ #embedded #expanded })
}

fn gather_spans(tokens: TokenStream, spans: &mut Vec<Span>) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => gather_spans(group.stream(), spans),
            other => spans.push(other.span()),
        }
    }
}

fn nearest(spans: &[Span], at: &Location) -> Option<Span> {
    let is_on_line =
        |span: &Span| span.unwrap().line() == at.line as usize && span.unwrap().file() == at.file;
    let distance = |span: &Span| span.unwrap().column().abs_diff(at.column as usize);
    spans
        .iter()
        .copied()
        .filter(is_on_line)
        .min_by_key(distance)
}

/// The table, unless an earlier macro has given it. Its items are the same in each kind of build.
pub fn once() -> TokenStream {
    static DONE: AtomicBool = AtomicBool::new(false);
    // The runtime's own kernels are all generic, so they are compiled with the crates that use them.
    if DONE.swap(true, Ordering::Relaxed) || is_runtime_library() {
        return TokenStream::new();
    }
    let (mut kernels, mut problem, mut more) = (Vec::new(), quote!(None), TokenStream::new());
    let mut spelt = Vec::new();
    match Build::detect() {
        Build::NoCode => {}
        Build::Nested => more = probe_definition().parse().unwrap_or_default(),
        Build::Real(build) => match build.kernels() {
            Ok(all) => {
                spelt.extend(build.crate_ir().iter().flat_map(|it| spelt_types(it)));
                let mut refusals = REFUSALS.lock().unwrap_or_else(PoisonError::into_inner);
                for kernel in all {
                    match kernel.module {
                        Ok(module) => kernels.push((kernel.id, module.to_string())),
                        Err(new) if refusals.iter().any(|it| is_same(it, &new)) => {}
                        Err(new) => refusals.push(new),
                    }
                }
                more.extend(refusals.first().map(|first| last_resort(&text(first))));
            }
            // Its launches may all be of other crates' kernels.
            Err(error @ Error::NoSource) => {
                let text = error.to_string();
                problem = quote!(Some(#text));
            }
            Err(error @ Error::Rejected(_)) => more = last_resort(&error.to_string()),
            Err(error) => more = syn::Error::new(Span::call_site(), error).into_compile_error(),
        },
    }
    kernels.sort();
    let (ids, texts): (Vec<_>, Vec<_>) = kernels.into_iter().unzip();
    let (private, quiet, name) = (private(), quiet(), crate_name());
    quote! {
        #quiet const _: () = {
            static __KERNELS: #private::Embedded = #private::Embedded {
                name: #name,
                kernels: &[#((#ids, #texts)),*],
                spelt: &[#(#spelt),*],
                problem: ::core::option::Option::#problem,
            };
            #private::at_start_up!(#private::embed(&__KERNELS));
            #more
        };
    }
}

/// The message, with the calls from the kernel's body on. Of those that `std` and `chevrons` then make
/// among themselves, only the function that was called first says anything.
fn text(refusal: &Refusal) -> String {
    let is_entry = |it: &Call| it.function.contains("chevrons::device::entry::Entry");
    let calls = &refusal.calls[refusal
        .calls
        .iter()
        .position(is_entry)
        .map_or(0, |at| at + 1)..];
    let (own, rest) = calls.split_at(
        calls
            .iter()
            .rposition(|it| !it.is_librarys())
            .map_or(0, |at| at + 1),
    );
    let mut text = refusal.message.clone();
    if let (Some(called), false) = (rest.first(), own.is_empty()) {
        text += &format!("\n    in `{}`", called.function);
    }
    for Call {
        function, location, ..
    } in own.iter().rev()
    {
        // A kernel's body is in a constant that has no name.
        text += &format!(
            "\n    in `{}` at {location}",
            function.replace("::_::", "::")
        );
    }
    text
}

fn is_same(a: &Refusal, b: &Refusal) -> bool {
    (&a.message, &a.location) == (&b.message, &b.location)
}

/// An error that rustc gets to only if the crate has no other.
fn last_resort(message: &str) -> TokenStream {
    quote! {
        fn __refused<T>() { const { ::core::panic!("{}", #message) } }
        #[used] static __REFUSED: fn() = __refused::<()>;
    }
}
