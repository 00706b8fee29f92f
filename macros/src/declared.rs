//! Reaches the struct that `#[kernel]` or `#[device]` put beside a function.
//!
//! Importing the function's name under an alias gives a good error if there is no such struct: the
//! import then brings in only the function, and an outer alias shows through. But rustc refuses to
//! import a name that a macro has declared where it shadows another. So the names that these macros
//! have declared so far are used directly. Either way reaches the same struct.

use crate::generics::{quiet, text};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use std::sync::{Mutex, PoisonError};
use syn::Path;

static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn declare(name: &Ident) {
    NAMES
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(text(name));
}

fn is_declared(path: &Path) -> bool {
    let names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    path.get_ident()
        .is_some_and(|name| names.contains(&text(name)))
}

/// An expression: `rest` after the struct that `path` names, or else after `fallback`.
/// `required` is set if the fallback is no mere error, and so must stay reachable.
pub fn beside(
    path: &Path,
    fallback: &TokenStream,
    required: bool,
    rest: &TokenStream,
) -> TokenStream {
    if is_declared(path) && !required {
        return quote!(#path #rest);
    }
    let (span, quiet) = (path.segments[path.segments.len() - 1].ident.span(), quiet());
    let alias = quote_spanned!(span=> __Function);
    quote!(({ #quiet type #alias = #fallback; { #quiet use #path as #alias; #alias #rest } }))
}
