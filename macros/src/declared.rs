//! Reaches the struct that `#[kernel]` or `#[device]` put beside a function.
//!
//! Importing the function's name under an alias gives a good error if there is no such struct: the
//! import then brings in only the function, and an outer alias shows through. But rustc refuses to
//! import a name that a macro has declared where it shadows another. So the names that these macros
//! have declared so far are used directly. Either way reaches the same struct.

use crate::generics::{quiet, text};
use crate::invocation::private;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use std::sync::{Mutex, PoisonError};
use syn::Path;

static FUNCTIONS: Names = Names::new();

/// The `#[device]` traits so far, which may have the names of traits in `core`.
pub static TRAITS: Names = Names::new();

/// The methods of those traits.
pub static METHODS: Names = Names::new();

pub struct Names(Mutex<Vec<String>>);

impl Names {
    const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn add(&self, name: &Ident) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(text(name));
    }

    pub fn has(&self, name: &Ident) -> bool {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .contains(&text(name))
    }
}

pub fn declare(function: &Ident) {
    FUNCTIONS.add(function);
}

pub fn is_function(name: &Ident) -> bool {
    FUNCTIONS.has(name)
}

/// Whether the trait called `name`, in `path`, is taken to be one of the crate's own.
pub fn is_own_trait(path: &Path, name: &Ident) -> bool {
    let standard = |first: &syn::PathSegment| first.ident == "std" || first.ident == "core";
    TRAITS.has(name) && !path.segments.first().is_some_and(standard)
}

/// An expression: `rest` after the struct that `path` names, or else after `fallback`.
/// `required` is set if the fallback is no mere error, and so must stay reachable.
pub fn beside(
    path: &Path,
    fallback: &TokenStream,
    required: bool,
    rest: &TokenStream,
) -> TokenStream {
    if path.get_ident().is_some_and(|name| FUNCTIONS.has(name)) && !required {
        return quote!(#path #rest);
    }
    let (span, quiet) = (path.segments[path.segments.len() - 1].ident.span(), quiet());
    let alias = quote_spanned!(span=> __Function);
    // With a macro of that name to find, a misspelt name does not fail the import, which would
    // hide rustc's own error for it and every later one.
    let (private, name) = (
        private(),
        path.get_ident()
            .filter(|name| *name != "cfg" && *name != "self")
            .into_iter(),
    );
    let something = quote!(#(#quiet use #private::unmarked_trait as #name;)*);
    quote!(({ #quiet type #alias = #fallback; #something { #quiet use #path as #alias; #alias #rest } }))
}
