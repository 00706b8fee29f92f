//! `?Sized` parameters. A trait's twins need `Self: Sized`, so that the host can still use `dyn`.

use crate::known;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Token, TraitBoundModifier, TypeParamBound};

/// Whether these bounds allow a type without a size, and also ask for a trait of the user's. Its
/// twins can only be called on a type that has one.
pub fn is_needlessly_unsized(bounds: &Punctuated<TypeParamBound, Token![+]>) -> bool {
    let traits = bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(bound),
        _ => None,
    });
    let (relaxed, required): (Vec<_>, Vec<_>) =
        traits.partition(|bound| matches!(bound.modifier, TraitBoundModifier::Maybe(_)));
    let mut names = required
        .iter()
        .filter_map(|bound| Some(&bound.path.segments.last()?.ident));
    let of_core = |name: &Ident| {
        known::is_core_trait(name)
            || known::is_host_trait(name)
            || ["AsRef", "AsMut", "Fn", "FnMut"].iter().any(|n| name == n)
    };
    !relaxed.is_empty() && names.any(|name| !of_core(name))
}

/// Takes `?Sized` out of such bounds.
pub struct RequireSized;

impl RequireSized {
    fn tighten(bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
        if is_needlessly_unsized(bounds) {
            let relaxes =
                |bound: &TypeParamBound| bound.to_token_stream().to_string().starts_with('?');
            *bounds = bounds
                .iter()
                .filter(|bound| !relaxes(bound))
                .cloned()
                .collect();
        }
    }
}

impl VisitMut for RequireSized {
    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        Self::tighten(&mut parameter.bounds);
    }

    fn visit_predicate_type_mut(&mut self, predicate: &mut syn::PredicateType) {
        Self::tighten(&mut predicate.bounds);
    }

    fn visit_type_impl_trait_mut(&mut self, ty: &mut syn::TypeImplTrait) {
        Self::tighten(&mut ty.bounds);
    }
}
