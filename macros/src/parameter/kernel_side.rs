//! The code that declares a parameter, checks its type and reads it.

use super::{Parameter, Passing};
use crate::generics::text;
use crate::invocation::{private_at, root_at};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

// All of it has the parameter's span, which is then the line of an error about it.
impl Parameter {
    /// `item` of what describes a type that is not spelt as one of the plain kinds.
    pub(super) fn described(&self, item: TokenStream) -> TokenStream {
        let (span, private, ty) = (
            self.ty.span(),
            private_at(self.ty.span()),
            self.static_type(),
        );
        match self.passing {
            Passing::Inferred => quote_spanned! {span=> ({
                use #private::ProbeByValue as _;
                #private::Probe::<#ty>::#item
            })},
            _ => quote_spanned!(span=> <#ty as #private::Composite>::#item),
        }
    }

    /// A constant expression of type `Declared`.
    pub fn declared(&self) -> TokenStream {
        let (span, name) = (self.ty.span(), text(&self.name));
        let (root, private) = (root_at(span), private_at(span));
        let (item, kind) = match &self.passing {
            Passing::Value => (&self.ty, "ByValue"),
            Passing::Image(view) => (&**view, "Image"),
            Passing::Buffer {
                element,
                writes,
                pointer,
            } => match (pointer, writes) {
                (true, false) => (&**element, "ConstPointer"),
                (true, true) => (&**element, "MutPointer"),
                (false, false) => (&**element, "Slice"),
                (false, true) => (&**element, "SliceMut"),
            },
            Passing::Inferred | Passing::Optional { .. } | Passing::Own(_) => {
                let declared = self.described(quote!(DECLARED));
                return quote!(#declared.named(#name));
            }
        };
        let kind = Ident::new(kind, span);
        quote!(#private::Declared::new::<#item>(#root::ParameterKind::#kind).named(#name))
    }

    /// An expression that does not compile if a kernel cannot have it, given its [`bound`](Self::bound).
    /// It need not be evaluated.
    pub fn check(&self) -> TokenStream {
        let (span, ty, private) = (self.ty.span(), &self.ty, private_at(self.ty.span()));
        match (&self.passing, self.elements()) {
            (_, Some((element, true))) => quote_spanned! {span=> {
                use #private::WritableElement as _;
                #private::Writable::<#element>::proof
            }},
            (_, Some((element, false))) => quote_spanned!(span=> #private::storable::<#element>),
            (Passing::Value, _) => quote_spanned!(span=> #private::passes::<#ty>),
            (Passing::Inferred, _) if !self.is_generic => {
                self.described(quote_spanned!(span=> check))
            }
            _ => quote!(()),
        }
    }

    /// An unsafe expression that reads it from `cursor`, which is a `&mut Cursor`. Errors call it `label`.
    pub fn read(&self, cursor: &Ident, label: &str) -> TokenStream {
        let (span, ty, private) = (self.ty.span(), &self.ty, private_at(self.ty.span()));
        let read = match &self.passing {
            Passing::Value => quote_spanned!(span=> #cursor.value::<#ty>(#label)),
            Passing::Image(view) => quote_spanned!(span=> #private::image::<#view>(#cursor)),
            Passing::Buffer {
                element,
                writes,
                pointer,
            } => match (pointer, writes) {
                (true, _) => quote_spanned!(span=> #cursor.pointer::<#element, #writes>(#label)),
                (false, false) => quote_spanned!(span=> #cursor.slice::<#element>(#label)),
                (false, true) => quote_spanned!(span=> #cursor.slice_mut::<#element>(#label)),
            },
            Passing::Inferred | Passing::Optional { .. } | Passing::Own(_) => {
                self.described(quote_spanned!(span=> read(#cursor, #label)))
            }
        };
        match self.specialise {
            None => read,
            Some(_) => quote!({
                let __outer = ::core::mem::replace(&mut #cursor.specialises, true);
                (#read, #cursor.specialises = __outer).0
            }),
        }
    }
}
