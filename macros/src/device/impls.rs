//! `#[device] impl`: each method gains a twin beside it.

use super::{Mode, core_impl, hiding};
use crate::errors::Errors;
use crate::generics::{hidden, quiet, text, twin_name, without_arguments};
use crate::invocation::private;
use crate::known;
use crate::twin::{self, Owner, twin_attributes, twin_signature};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl, Path, Type};

pub fn expand(mut block: ItemImpl, mode: Mode, direct: bool) -> syn::Result<TokenStream> {
    let of = block.trait_.as_ref().map(|(_, path, _)| path.clone());
    if let Some(path) = &of
        && let Some(syn::PathSegment { ident: name, .. }) = path.segments.last()
    {
        let own = mode == Mode::User && crate::declared::is_own_trait(path, name);
        let refusal = match name.to_string().as_str() {
            "Drop" => Some("device code never runs `Drop`; do the work in a method, and call that"),
            "Deref" | "DerefMut" => Some(
                "device code cannot go through `Deref`; write a method that returns the reference",
            ),
            _ if is_unsized(&block.self_ty) => Some(
                "a `#[device]` trait needs a sized type; implement it for a reference, such as `&[T]`",
            ),
            _ => None,
        };
        match refusal {
            _ if known::is_host_trait(name) && !own => return Ok(block.into_token_stream()),
            Some(message) if direct => return Err(syn::Error::new(name.span(), message)),
            Some(_) => return Ok(block.into_token_stream()),
            None if (known::is_core_trait(name) || crate::numbers::is_identity(name)) && !own => {
                return core_impl::expand(block, mode);
            }
            None => {}
        }
    }
    let (mut errors, mut twins) = (Errors::default(), Vec::new());
    for parameter in block.generics.type_params() {
        if crate::sized::is_needlessly_unsized(&parameter.bounds) {
            let message =
                "device code calls a trait's methods on sized types only; remove `?Sized`";
            errors.on(&parameter.bounds, message);
        }
    }
    let owner = Owner::Impl(&block.generics, &block.self_ty, of.as_ref());
    for item in &mut block.items {
        let method = match item {
            ImplItem::Fn(method) => method,
            ImplItem::Macro(call) => {
                errors.on(&call.mac.path, "`#[device]` cannot see the items that a macro declares; have the macro declare the whole `impl`");
                continue;
            }
            _ => continue,
        };
        match twin::describe(
            &mut method.attrs,
            &method.sig,
            &mut method.block,
            owner,
            mode,
        ) {
            Ok(described) => {
                let first = of.as_ref().map(|of| check_impl(of, &method.sig.ident));
                let signature = twin_signature(&method.sig, &twin_name(&method.sig.ident));
                let twin = described.twin(&signature, &first.unwrap_or_default());
                let (attributes, visibility) = (twin_attributes(&method.attrs), &method.vis);
                twins.push(quote!(#attributes #[inline] #visibility #twin));
            }
            Err(error) => errors.push(error),
        }
    }
    errors.finish()?;
    let Some(of) = of else {
        block
            .items
            .extend(twins.into_iter().map(ImplItem::Verbatim));
        return Ok(block.into_token_stream());
    };
    let (path, name) = (
        without_arguments(&of),
        &of.segments[of.segments.len() - 1].ident,
    );
    if crate::declared::is_own_trait(&path, name) || !hiding::has_method_list(name) {
        let hiding = hiding::of_trait(&block, &of, path.to_token_stream());
        twins.push(marked(&block, &hiding.statements));
        block
            .items
            .extend(twins.into_iter().map(ImplItem::Verbatim));
        return Ok(hiding.around(&block));
    }
    // The import brings in the trait's macro if it is marked, and else the outer one shows through.
    let hiding = hiding::of_trait(&block, &of, quote!(__Trait));
    twins.push(marked(&block, &hiding.statements));
    let message = format!(
        "`{name}` is not a `#[device]` trait; mark it too, or if it is not yours, \
         leave this `impl` unmarked for the host"
    );
    let error = syn::Error::new(name.span(), message).into_compile_error();
    block.items.push(ImplItem::Verbatim(quote!(
        __Trait! { { #(#twins)* } else { #error } }
    )));
    let (private, quiet, checked) = (private(), quiet(), hiding.around(&block));
    Ok(quote! {
        const _: () = {
            #quiet use #private::unmarked_trait as __Trait;
            const _: () = { #quiet use #path as __Trait; #checked };
        };
    })
}

fn is_unsized(ty: &Type) -> bool {
    matches!(known::bare(ty), Type::Slice(_) | Type::TraitObject(_))
        || known::type_ident(ty).is_some_and(|name| name == "str")
}

/// The first statement of the describer of a trait's method.
pub fn check_impl(of: &Path, method: &syn::Ident) -> TokenStream {
    let (cx, method) = (hidden("__cx"), text(method));
    quote!(<Self as #of>::__device_impl(#cx, #method);)
}

/// Overrides the trait's hidden method that refuses every call, and so marks the impl.
fn marked(block: &ItemImpl, hiding: &TokenStream) -> TokenStream {
    let (private, quiet, cx, method) = (private(), quiet(), hidden("__cx"), hidden("__method"));
    let associated = associated_types(block);
    quote! {
        #[doc(hidden)] #quiet
        fn __device_impl(#cx: &mut #private::Recorder, #method: &str) { #associated #hiding }
    }
}

/// Describes the types of an impl's items, which generic code sees only as projections.
pub fn associated_types(block: &ItemImpl) -> TokenStream {
    let (private, cx) = (private(), hidden("__cx"));
    let types = block.items.iter().filter_map(|item| match item {
        ImplItem::Type(item) if item.generics.params.is_empty() && item.attrs.is_empty() => {
            Some(&item.ty)
        }
        ImplItem::Const(item) if !item.attrs.iter().any(|a| a.path().is_ident("cfg")) => {
            Some(&item.ty)
        }
        _ => None,
    });
    quote!({
        use #private::{AnyType as _, DeepType as _, OuterType as _};
        #((&&&#private::Probe::<#types>::NEW).register(#cx);)*
    })
}
