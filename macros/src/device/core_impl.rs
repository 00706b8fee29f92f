//! `#[device] impl` of one of `core`'s traits, which has no room for twins. Each method instead
//! starts with a prologue that hands over its describer; see the runtime's `describe::ask`.

use super::{Mode, hiding, impls};
use crate::errors::Errors;
use crate::generics::{hidden, mentions, quiet, replace};
use crate::invocation::private;
use crate::twin::{self, Owner};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl, Stmt};

/// Whether device code calls this method of the trait, rather than its own version of it.
fn is_called(of: &syn::Ident, method: &syn::Ident) -> bool {
    let called: &[&str] = match of.to_string().as_str() {
        "Iterator" => &["next"],
        "DoubleEndedIterator" => &["next_back"],
        "ExactSizeIterator" => &["len"],
        "Ord" => &["cmp"],
        "Clone" => &["clone"],
        "Zero" => &["zero", "is_zero"],
        "One" => &["one"],
        _ => return true,
    };
    called.iter().any(|called| method == called)
}

pub fn expand(mut block: ItemImpl, mode: Mode) -> syn::Result<TokenStream> {
    let Some((_, of, _)) = block.trait_.clone() else {
        return Ok(block.into_token_stream());
    };
    let (private, quiet, mut errors) = (private(), quiet(), Errors::default());
    let (name, ty) = (&of.segments[of.segments.len() - 1].ident, &block.self_ty);
    let owner = Owner::Impl(&block.generics, ty, Some(&of));
    let hiding = hiding::of_core_impl(&block, name);
    let associated = impls::associated_types(&block);
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let ident = method.sig.ident.clone();
        if ident == "size_hint" {
            continue;
        } else if !is_called(name, &ident) {
            errors.on(
                &ident,
                format!(
                    "device code has its own `{ident}`, and would not call this one; remove it"
                ),
            );
            continue;
        }
        let described = match twin::describe(
            &mut method.attrs,
            &method.sig,
            &mut method.block,
            owner,
            mode,
        ) {
            Ok(described) => described,
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        let generic = !block.generics.params.is_empty() || !method.sig.generics.params.is_empty();
        let ask = match generic || mentions(ty, &|word| word == "_") {
            true => quote!(None),
            false => {
                let of = replace(&of, &|word, _| {
                    (word == "Self").then(|| ty.to_token_stream())
                });
                let cx = hidden("__cx");
                quote!(Some(|#cx| #cx.ask(<#ty as #of>::#ident)))
            }
        };
        let check = &hiding.statements;
        let prologue = described.prologue(&quote!(#associated #check));
        let prologue = quote! {
            #quiet
            const _: () = {
                struct Marker;
                #private::at_start_up! {
                    #private::MarkedMethod {
                        marker: ::core::any::type_name::<Marker>,
                        ask: ::core::option::Option::#ask,
                    }.register()
                }
            };
            #prologue
        };
        method
            .block
            .stmts
            .insert(0, Stmt::Item(syn::Item::Verbatim(prologue)));
    }
    errors.finish().map(|()| hiding.around(&block))
}
