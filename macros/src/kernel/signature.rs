//! Checks a kernel's signature.

use crate::errors::Errors;
use crate::generics;
use crate::known;
use crate::parameter::{Origin, Parameter, is_specialise};
use proc_macro2::Ident;
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{Expr, GenericArgument, PathArguments};
use syn::{FnArg, GenericParam, Generics, Pat, ReturnType, Signature, Type, parse_quote};

/// Gives each `impl Trait` parameter a name, and makes every named lifetime `'static`: the types
/// of a kernel's parameters are needed where its lifetimes are not in scope.
pub fn normalize(signature: &mut Signature) -> syn::Result<Signature> {
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        if let FnArg::Typed(typed) = input
            && let Type::ImplTrait(bounded) = known::bare(&typed.ty).clone()
        {
            let (name, bounds) = (
                format_ident!("Impl{}", index, span = bounded.span()),
                bounded.bounds,
            );
            signature.generics.params.push(parse_quote!(#name: #bounds));
            *typed.ty = parse_quote!(#name);
        }
    }
    let mut hidden = signature.clone();
    let kept = hidden
        .generics
        .params
        .into_iter()
        .filter(|p| !matches!(p, GenericParam::Lifetime(_)));
    hidden.generics.params = kept.collect();
    syn::parse2(generics::with_static(hidden, &signature.generics))
}

pub fn parameters(signature: &Signature, origin: Origin) -> syn::Result<Vec<Parameter>> {
    let mut errors = Errors::default();
    if let ReturnType::Type(_, ty) = &signature.output
        && !matches!(known::bare(ty), Type::Tuple(unit) if unit.elems.is_empty())
    {
        errors.on(
            ty,
            "a kernel cannot return a value; write results to a `SliceMut<T>` parameter",
        );
    }
    if let Some(keyword) = signature.constness {
        errors.on(keyword, "a kernel cannot be `const`; remove it");
    }
    if let Some(keyword) = signature.asyncness {
        errors.on(
            keyword,
            "a kernel cannot be `async`; remove it, since every launch is asynchronous",
        );
    }
    if let Some(abi) = &signature.abi {
        errors.on(
            abi,
            "a kernel has no ABI; for an unmangled device name, write `#[kernel(name = \"..\")]`",
        );
    }
    let mut parameters = Vec::new();
    for (index, input) in signature.inputs.iter().enumerate() {
        let FnArg::Typed(typed) = input else {
            errors.on(input, "a kernel cannot take `self`; make it a free function, and pass the struct by value");
            continue;
        };
        for attribute in typed.attrs.iter().filter(|a| a.path().is_ident("cfg")) {
            errors.on(
                attribute,
                "a kernel's parameter cannot have `#[cfg]`; put it on the whole kernel",
            );
        }
        let name = match &*typed.pat {
            Pat::Ident(name) => name.ident.clone(),
            _ => format_ident!("argument{}", index + 1),
        };
        let parameter = Parameter::new(name, &typed.ty, &typed.attrs, &signature.generics, origin);
        parameters.extend(parameter.map_err(|error| errors.push(error)));
    }
    errors.finish().map(|()| parameters)
}

/// Takes off the attributes that rustc does not know.
pub fn remove_marks(signature: &mut Signature) {
    for input in &mut signature.inputs {
        if let FnArg::Typed(typed) = input {
            typed.attrs.retain(|it| !is_specialise(it));
        }
    }
}

/// Whether `ty` is a type parameter that is bounded by `Fn`.
pub fn is_closure(ty: &Type, generics: &Generics) -> bool {
    let Some(name) = known::type_ident(ty) else {
        return false;
    };
    let inline = generics
        .type_params()
        .filter(|p| p.ident == *name)
        .flat_map(|p| &p.bounds);
    let clauses = generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates);
    let later = clauses.filter_map(|predicate| match predicate {
        syn::WherePredicate::Type(bounded)
            if known::type_ident(&bounded.bounded_ty) == Some(name) =>
        {
            Some(&bounded.bounds)
        }
        _ => None,
    });
    inline.chain(later.flatten()).any(|bound| {
        matches!(bound, syn::TypeParamBound::Trait(bound)
            if bound.path.segments.last().is_some_and(|last| matches!(last.arguments, PathArguments::Parenthesized(_))))
    })
}

/// The outline of a type as it is written, with `$n` for the nth generic parameter, and `_` for any
/// other name.
pub fn outline(ty: &Type, generics: &Generics) -> String {
    let of = |ty: &Type| outline(ty, generics);
    let parameter = |name: Option<&Ident>| {
        let index = generics::names(generics)
            .iter()
            .position(|&it| Some(it) == name);
        index.map_or("_".into(), |index| format!("${index}"))
    };
    let constant = |value: &Expr| match value {
        Expr::Path(name) => parameter(name.path.get_ident()),
        _ => "_".into(),
    };
    let argument = |it: &GenericArgument| match it {
        GenericArgument::Type(ty) => Some(of(ty)),
        GenericArgument::Const(value) => Some(constant(value)),
        _ => None,
    };
    match known::bare(ty) {
        Type::Reference(reference) => format!("&{}", of(&reference.elem)),
        Type::Ptr(pointer) => format!("*const {}", of(&pointer.elem)),
        Type::Slice(slice) => format!("[{}]", of(&slice.elem)),
        Type::Array(array) => format!("[{}; {}]", of(&array.elem), constant(&array.len)),
        Type::Tuple(tuple) => format!(
            "({})",
            Vec::from_iter(tuple.elems.iter().map(of)).join(", ")
        ),
        Type::Path(path)
            if let Some(PathArguments::AngleBracketed(list)) =
                path.path.segments.last().map(|it| &it.arguments) =>
        {
            format!(
                "_<{}>",
                Vec::from_iter(list.args.iter().filter_map(argument)).join(", ")
            )
        }
        _ => parameter(known::type_ident(ty)),
    }
}
