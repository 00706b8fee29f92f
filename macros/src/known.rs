//! What the spelling of a type or a name suggests.
//!
//! A macro cannot resolve a name, so each of these is a guess. A wrong one has to end in a compile
//! error.

use syn::{Ident, Type};

/// Looks through parentheses, and the invisible groups of `$ty` fragments.
pub fn bare(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Group(group) => &group.elem,
            Type::Paren(paren) => &paren.elem,
            _ => return ty,
        }
    }
}

/// The type's name, if it is a single identifier.
pub fn type_ident(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The element type, if `ty` is written as `SliceMut<T>`.
pub fn view_element(ty: &Type) -> Option<&Type> {
    argument_of("SliceMut", ty)
}

/// Whether `ty` is written as `Texture<T, D>` or `Surface<T, D>`.
pub fn is_image(ty: &Type) -> bool {
    let Type::Path(path) = ty else { return false };
    path.path.segments.last().is_some_and(|last| {
        (last.ident == "Texture" || last.ident == "Surface")
            && matches!(&last.arguments, syn::PathArguments::AngleBracketed(list) if list.args.len() == 2)
    })
}

/// Whether `ty` is written as `ViewMut<T, D>`.
pub fn is_view_mut(ty: &Type) -> bool {
    let Type::Path(path) = bare(ty) else {
        return false;
    };
    (path.path.segments.last()).is_some_and(|it| it.ident == "ViewMut" && !it.arguments.is_empty())
}

/// The last generic argument, if `ty` is written as `name<..>` and that is a type.
pub fn argument_of<'a>(name: &str, ty: &'a Type) -> Option<&'a Type> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    let last = path.path.segments.last().filter(|s| s.ident == name)?;
    match &last.arguments {
        syn::PathArguments::AngleBracketed(list) => match list.args.last()? {
            syn::GenericArgument::Type(element) => Some(element),
            _ => None,
        },
        _ => None,
    }
}

fn first_letter(name: &Ident) -> Option<char> {
    name.to_string()
        .trim_start_matches("r#")
        .trim_start_matches('_')
        .chars()
        .next()
}

pub fn is_capitalized(name: &Ident) -> bool {
    first_letter(name).is_some_and(char::is_uppercase)
}
