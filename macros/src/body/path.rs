//! Paths: variables, constants, and the twins of functions.

use super::node::node;
use super::{Out, Walker};
use crate::declared;
use crate::device::Mode;
use crate::generics::{hidden, twin_name};
use crate::invocation::private_at;
use crate::{known, numbers};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprPath, PathArguments};

/// The twin of the function that a path names.
pub struct Twin {
    pub path: TokenStream,
    /// Set if it was found by name alone, so that the real function has to supply the generic
    /// arguments, and be checked.
    pub by_name: bool,
}

pub fn last_name(path: &ExprPath) -> &Ident {
    &path.path.segments[path.path.segments.len() - 1].ident
}

/// The segment before the last: a module, a type or a trait.
fn owner(path: &ExprPath) -> Option<&syn::PathSegment> {
    path.path.segments.iter().rev().nth(1)
}

impl Walker<'_> {
    pub(super) fn is_variable(&self, path: &ExprPath) -> bool {
        path.qself.is_none()
            && path
                .path
                .get_ident()
                .is_some_and(|name| self.scopes.is_variable(name))
    }

    pub(super) fn path(&mut self, path: &ExprPath) -> Out {
        let (span, name) = (path.span(), last_name(path));
        if path.qself.is_none() && path.path.get_ident().is_some() {
            if !known::is_capitalized(name) {
                self.scopes.capture(name);
            }
            if let Some(variable) = self.variable(name) {
                return variable;
            }
        }
        if known::is_capitalized(name) {
            // Generic arguments that are still being inferred rule out a look at every level.
            let inferred = owner(path).is_some_and(|owner| {
                known::is_capitalized(&owner.ident)
                    && owner.arguments.is_none()
                    && owner.ident != "Self"
            });
            let shallow = known::is_camel_case(name) || inferred && self.cx.generic;
            let (probe, slot) = self.constant_probe(path, span, shallow);
            if known::is_camel_case(name) && name != "None" {
                let (cx, private) = (&self.recorder, &self.private);
                self.record(quote!({
                    use #private::{Constructor as _, NoConstructor as _};
                    (&#probe).constructor(#cx);
                }));
            }
            return self.out(
                span,
                quote!(#probe.exactly(#path).get()),
                node!(Constant, slot),
            );
        }
        let (twin, by_name) = self.twin(path).into();
        let (probe, slot) = self.probe(span, |cx, slot, probe| {
            let check = check_name(by_name, cx, slot, probe, name);
            quote!(#cx.item(#slot, #probe); #check)
        });
        self.out(
            span,
            quote!(#probe.function(#path, #twin)),
            node!(Item, slot),
        )
    }

    /// An expression that the host evaluates.
    pub(super) fn constant(&mut self, value: impl ToTokens, span: Span, shallow: bool) -> Out {
        let (probe, slot) = self.constant_probe(&value, span, shallow);
        self.out(
            span,
            quote!(#probe.exactly(#value).get()),
            node!(Constant, slot),
        )
    }

    pub(super) fn constant_probe(
        &mut self,
        value: impl ToTokens,
        span: Span,
        shallow: bool,
    ) -> (Ident, usize) {
        let depth = if shallow { quote!(&&) } else { quote!(&&&) };
        self.probe(span, |cx, slot, probe| {
            quote!(#cx.constant(#slot, #probe, &(#value)); (#depth #probe).register(#cx);)
        })
    }

    /// Whether the path is a method of a number type, such as `f32::sqrt`, and of which.
    pub(super) fn number_owner(&self, path: &ExprPath) -> Option<TokenStream> {
        let ty = match (&path.qself, path.path.segments.len()) {
            (Some(qself), 1) => known::type_ident(&qself.ty)?,
            (None, 2) => &path.path.segments[0].ident,
            _ => return None,
        };
        let aliased = self
            .cx
            .self_type
            .filter(|_| ty == "Self")
            .and_then(known::type_ident);
        known::is_primitive(aliased.unwrap_or(ty)).then(|| ty.to_token_stream())
    }

    pub(super) fn twin(&mut self, path: &ExprPath) -> Twin {
        let (name, owner) = (last_name(path), owner(path));
        let (span, method) = (name.span(), twin_name(name));
        let private = private_at(span);
        let mut stem = path.clone();
        let last = stem.path.segments.len() - 1;
        let arguments =
            std::mem::replace(&mut stem.path.segments[last].arguments, PathArguments::None);
        let linked = |path| Twin {
            path,
            by_name: true,
        };
        let direct = |path| Twin {
            path,
            by_name: false,
        };

        if let Some(owner) = owner.map(|owner| &owner.ident)
            && (self.cx.mode == Mode::Library || !declared::is_own_trait(&path.path, owner))
        {
            if known::is_core_trait(owner) {
                return linked(quote_spanned!(span=> #private::traits::#owner::#method #arguments));
            }
            if self.uses_num_traits([name]) {
                let traits = quote_spanned!(span=> #private::traits);
                if let Some(of) = numbers::twin_trait(owner, name) {
                    return linked(quote_spanned!(span=> #traits::#of::#method #arguments));
                }
                if last == 1 && name == "from" && self.cx.type_parameters.contains(owner) {
                    return linked(
                        quote_spanned!(span=> #traits::Parameter::<#owner>::convert #arguments),
                    );
                }
                if numbers::is_half_conversion(owner, name) {
                    stem.path.segments.pop();
                    stem.path.segments.pop_punct();
                    return direct(quote_spanned!(span=> <#stem as #traits::Halves>::#method));
                }
            }
        }
        if path.qself.is_some() || owner.is_some_and(|owner| known::is_type_name(&owner.ident)) {
            self.methods.push(method.clone());
            stem.path.segments[last].ident = method;
            return direct(quote!(#stem #arguments));
        }
        if path.path.get_ident().is_some() && self.cx.own_name == Some(name) {
            self.refuse(
                name,
                "device code cannot be recursive, as it has no call stack to grow; write a loop",
            );
        }
        let core = known::core_function(owner.map(|owner| &owner.ident), name);
        // There `cast` and `pow` are modules too, which an import would bring in.
        if let Some(twin) = core
            .as_ref()
            .filter(|_| owner.is_some_and(|o| o.ident == "num_traits"))
        {
            let twin = Ident::new(twin, span);
            return linked(quote_spanned!(span=> #private::functions::#twin::__device #arguments));
        }
        let fallback = core
            .as_ref()
            .map_or(quote_spanned!(span=> Unmarked), |twin| {
                let twin = Ident::new(twin, span);
                quote_spanned!(span=> functions::#twin)
            });
        let (fallback, rest) = (
            quote_spanned!(span=> #private::#fallback),
            quote_spanned!(span=> ::__device #arguments),
        );
        // An import cannot name a function that hides a variable, but that one has a twin.
        let local = stem
            .path
            .get_ident()
            .is_some_and(|name| self.scopes.hiding_item(name).is_some());
        let twin = match local {
            true => quote!(#stem #rest),
            false => declared::beside(&stem.path, &fallback, core.is_some(), &rest),
        };
        Twin {
            path: match self.cx.mode {
                Mode::User => {
                    let (gate, _) = self.probe(span, |_, _, _| TokenStream::new());
                    quote_spanned!(span=> #gate.callee(#twin).twin())
                }
                Mode::Library => twin,
            },
            by_name: core.is_some(),
        }
    }
}

impl From<Twin> for (TokenStream, bool) {
    fn from(twin: Twin) -> Self {
        (twin.path, twin.by_name)
    }
}

pub fn check_name(
    by_name: bool,
    cx: &Ident,
    slot: usize,
    probe: &Ident,
    name: &Ident,
) -> Option<TokenStream> {
    let name = name.to_string();
    by_name.then(|| quote!(#cx.by_name(#slot, #probe, #name);))
}

/// The function at `path`, tied to its twin. An `unsafe fn` has no `Fn` traits, so a closure shows
/// its signature.
pub fn link_unsafe(
    probe: &Ident,
    path: &ExprPath,
    twin: &TokenStream,
    arity: usize,
) -> TokenStream {
    let real = hidden("__real");
    let names: Vec<_> = (0..arity).map(|i| hidden(format!("__input{i}"))).collect();
    quote!(({
        let #real = #probe.real(#path);
        #probe.link(|#(#names),*| unsafe { #real(#(#names),*) }, #twin);
        #real
    }))
}
