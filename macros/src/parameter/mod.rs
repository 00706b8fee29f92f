//! A kernel's parameters, and the fields of a struct that derives `Arguments`: how each is passed.
//!
//! [`kernel_side`] writes the code that reads one, and [`host_side`] the code that packs its argument.

mod host_side;
mod kernel_side;

pub use host_side::{Packed, tree};

use crate::generics::{self, mentions};
use crate::invocation::{private_at, root_at};
use crate::known;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Generics, Type, WherePredicate, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Rust,
    /// The kernel is in a CUDA file.
    Foreign,
}

pub enum Passing {
    Value,
    /// A path, which only rustc can tell from that of a view or of a struct of arguments.
    Inferred,
    /// A reference to this type, which is a `Texture` or a `Surface`.
    Image(Box<Type>),
    /// `&[T]`, `SliceMut<T>` or a raw pointer.
    Buffer {
        element: Box<Type>,
        writes: bool,
        pointer: bool,
    },
    /// An `Option` of a `&[T]` or a `SliceMut<T>`.
    Optional {
        element: Box<Type>,
        writes: bool,
    },
    /// The thread's own element or chunk of a buffer of these.
    Own(Box<Type>),
}

pub struct Parameter {
    /// The user's name for it, or one made up for a pattern.
    pub name: Ident,
    pub ty: Type,
    pub passing: Passing,
    /// Its `#[specialise]`.
    pub specialise: Option<Attribute>,
    /// Whether its type mentions a generic parameter.
    pub is_generic: bool,
    /// Whether it is written, and its type is generic with bounds that may make it a `Pod`.
    may_be_pod: bool,
}

pub fn is_specialise(attribute: &Attribute) -> bool {
    attribute.path().is_ident("specialise")
}

impl Parameter {
    /// The type has no named lifetime but `'static`.
    pub fn new(
        name: Ident,
        ty: &Type,
        attributes: &[Attribute],
        generics: &Generics,
        origin: Origin,
    ) -> syn::Result<Parameter> {
        let specialise = attributes.iter().find(|it| is_specialise(it)).cloned();
        let passing =
            passing(ty, generics, origin).map_err(|it| syn::Error::new_spanned(ty, it))?;
        if let Some(mark) = &specialise {
            let is_item = matches!(&passing, Passing::Own(_)) && slice_element(ty).is_none();
            let problem = match passing {
                _ if mark.meta.require_path_only().is_err() => "`#[specialise]` takes no arguments",
                _ if origin == Origin::Foreign => {
                    "a foreign kernel has no variants; remove `#[specialise]`, or make it a template"
                }
                Passing::Image(_) | Passing::Buffer { pointer: true, .. } => MISPLACED,
                _ if is_item => MISPLACED,
                _ => "",
            };
            if !problem.is_empty() {
                return Err(syn::Error::new_spanned(mark, problem));
            }
        }
        let bounds = (&generics.params, &generics.where_clause);
        let is_pod = |word: &Ident| word == "Pod";
        Ok(Parameter {
            is_generic: mentions(ty, &|word| generics::names(generics).contains(&word)),
            may_be_pod: mentions(bounds.0, &is_pod) || mentions(bounds.1, &is_pod),
            name,
            ty: ty.clone(),
            passing,
            specialise,
        })
    }

    /// Its type, in a form that needs no lifetimes written.
    pub fn static_type(&self) -> TokenStream {
        let (ty, private) = (&self.ty, private_at(self.ty.span()));
        quote_spanned!(ty.span()=> <fn(&'static ()) -> #ty as #private::Returns>::Type)
    }

    /// The elements of its buffer, and whether threads can race on them.
    fn elements(&self) -> Option<(&Type, bool)> {
        match &self.passing {
            Passing::Buffer {
                element,
                writes,
                pointer,
            } => Some((element, *writes && !pointer)),
            Passing::Optional { element, writes } => Some((element, *writes)),
            Passing::Own(element) => Some((element, false)),
            Passing::Value | Passing::Inferred | Passing::Image(_) => None,
        }
    }

    /// What its generic arguments have to satisfy, so that its author need not say so.
    pub fn bound(&self) -> Option<WherePredicate> {
        let (ty, span) = (&self.ty, self.ty.span());
        let (root, private) = (root_at(span), private_at(span));
        let bound = match (&self.passing, self.elements()) {
            _ if !self.is_generic => return None,
            (_, Some((element, true))) if !self.may_be_pod => quote!(#element: #root::Element),
            (_, Some((element, _))) => quote!(#element: #root::Storable),
            (Passing::Image(view), _) => quote!(#view: #private::ImageView),
            (Passing::Value, _) => quote!(#ty: #root::Value),
            _ => return None,
        };
        Some(parse_quote!(#bound))
    }
}

const MISPLACED: &str = "`#[specialise]` goes on a value, or on a slice for its length";

const PRIMITIVES: &str = "bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

fn slice_element(ty: &Type) -> Option<&Type> {
    match known::bare(ty) {
        Type::Reference(reference) if let Type::Slice(slice) = known::bare(&reference.elem) => {
            Some(&slice.elem)
        }
        _ => None,
    }
}

fn passing(ty: &Type, generics: &Generics, origin: Origin) -> Result<Passing, &'static str> {
    let buffer = |element: &Type, writes, pointer| Passing::Buffer {
        element: Box::new(element.clone()),
        writes,
        pointer,
    };
    if let Some(element) = known::view_element(ty) {
        return Ok(buffer(element, true, false));
    }
    let is_foreign = origin == Origin::Foreign;
    match known::bare(ty) {
        Type::Ptr(pointer) => Ok(buffer(&pointer.elem, pointer.mutability.is_some(), true)),
        Type::Reference(reference) => match (known::bare(&reference.elem), reference.mutability) {
            (Type::Slice(slice), None) => Ok(buffer(&slice.elem, false, false)),
            (view, None) if known::is_image(view) => Ok(Passing::Image(reference.elem.clone())),
            (view, Some(_)) if known::is_image(view) => Err(
                "remove `mut`: every thread gets the same parameters, so a surface is written \
                 through `&`",
            ),
            (Type::Path(text), _) if text.path.is_ident("str") => Err(
                "a `&str` would refer to the host's memory; put its bytes in a `Buffer`, and take \
                 that as `&[u8]`",
            ),
            _ if is_foreign => Err(
                "each thread of a foreign kernel gets the same parameters; pass the value itself, \
                 or a buffer as a pointer, `&[T]` or `SliceMut<T>`",
            ),
            (Type::Slice(slice), Some(_)) => Ok(Passing::Own(slice.elem.clone())),
            _ => Ok(Passing::Own(reference.elem.clone())),
        },
        _ if is_foreign => Ok(Passing::Value),
        _ if let Some(inner) = known::argument_of("Option", ty) => {
            match passing(inner, generics, origin)? {
                Passing::Buffer {
                    element,
                    writes,
                    pointer: false,
                } => Ok(Passing::Optional { element, writes }),
                Passing::Own(_) | Passing::Image(_) => Err(
                    "an `Option` can hold a value, a `&[T]` or a `SliceMut<T>`; take one of \
                     those, and index it by `global_idx()`",
                ),
                _ => Ok(Passing::Value),
            }
        }
        Type::Path(path) if path.qself.is_none() => {
            let first = &path.path.segments[0].ident;
            let is_value = generics::names(generics).contains(&first)
                || path.path.get_ident().is_some() && PRIMITIVES.split(' ').any(|it| first == it);
            Ok(if is_value {
                Passing::Value
            } else {
                Passing::Inferred
            })
        }
        _ => Ok(Passing::Value),
    }
}
