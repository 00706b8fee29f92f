//! The struct beside a kernel, and the handle that it leads to.

use super::options::Options;
use super::signature;
use crate::generics::{self, text};
use crate::invocation::{private, root_at};
use crate::parameter::Parameter;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{GenericParam, Generics, Signature, parse_quote};

pub struct Launcher<'a> {
    pub signature: &'a Signature,
    pub parameters: &'a [Parameter],
    /// Those of its impls, starting with the lifetime of the launch's configuration.
    pub generics: Generics,
    arguments: Vec<Ident>,
}

impl<'a> Launcher<'a> {
    pub fn new(signature: &'a Signature, parameters: &'a [Parameter]) -> Self {
        let mut generics = signature.generics.clone();
        let arguments: Vec<_> = generics::names(&generics).into_iter().cloned().collect();
        let mut bounds = Vec::from_iter(parameters.iter().filter_map(Parameter::bound));
        bounds.extend(
            signature
                .generics
                .type_params()
                .map(|p| -> syn::WherePredicate {
                    let name = &p.ident;
                    parse_quote!(#name: 'static)
                }),
        );
        generics.make_where_clause().predicates.extend(bounds);
        generics.params.insert(0, parse_quote!('launch));
        Self {
            signature,
            parameters,
            generics,
            arguments,
        }
    }

    pub fn ty(&self, lifetime: TokenStream) -> TokenStream {
        let (name, arguments) = (&self.signature.ident, &self.arguments);
        quote!(#name<#lifetime #(, #arguments)*>)
    }

    pub fn declaration(&self) -> TokenStream {
        let (private, generics) = (private(), &self.signature.generics);
        let parameters = generics.params.iter().map(|parameter| match parameter {
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                quote!(#ident: ?::core::marker::Sized)
            }
            GenericParam::Lifetime(_) => quote!(),
        });
        let types = generics.type_params().map(|parameter| &parameter.ident);
        quote!(<'launch #(, #parameters)*> {
            config: #private::Config<'launch>,
            types: ::core::marker::PhantomData<(#(*const #types,)*)>,
        })
    }

    /// `__handle`, and the static that it finds the kernel in.
    pub fn handle(&self, options: &Options) -> TokenStream {
        let (private, root, definition) = (
            private(),
            root_at(Span::call_site()),
            self.definition(options),
        );
        let (parameters, _, bounds) = self.generics.split_for_impl();
        let (ty, key) = (self.ty(quote!('launch)), self.ty(quote!('static)));
        let (items, handle) = if self.arguments.is_empty() {
            let items = quote! {
                static __HANDLE: #root::Kernel = #root::Kernel::__new(#definition);
                #private::at_start_up!(#private::register(&__HANDLE));
            };
            (items, quote!(&__HANDLE))
        } else {
            let items = quote! {
                impl #parameters #private::GenericKernel for #key #bounds {
                    const DEFINITION: #private::Definition = #definition;

                    #[inline]
                    fn instances() -> &'static #private::Instances {
                        static INSTANCES: #private::Instances = #private::Instances::new();
                        &INSTANCES
                    }
                }
            };
            (items, quote!(#private::instance::<#key>()))
        };
        quote! {
            #items
            impl #parameters #ty #bounds {
                #[inline]
                pub fn __handle() -> &'static #root::Kernel { #handle }
            }
            impl #parameters #private::Handled for #ty #bounds {
                fn handle() -> &'static #root::Kernel { Self::__handle() }
            }
        }
    }

    fn definition(&self, options: &Options) -> TokenStream {
        let (private, key) = (private(), self.ty(quote!('static)));
        let (name, at) = (
            text(&self.signature.ident),
            self.signature.ident.span().unwrap(),
        );
        let (file, line, column) = (at.file(), at.line() as u32, at.column() as u32);
        let path = quote!(::core::concat!(::core::module_path!(), "::", #name));
        let device_name = options
            .name
            .as_ref()
            .map_or_else(|| self.mangled(&path), |name| quote!(#name.into()));
        let foreign = match &options.foreign {
            Some(foreign) => foreign.binding(),
            None => quote!(::core::option::Option::None),
        };
        let options = options.fields();
        let parameters = self.parameters.iter().map(Parameter::declared);
        let types = self.parameters.iter().map(|it| &it.ty);
        quote! {
            #private::Definition {
                path: #path,
                location: #private::Location { file: #file, line: #line, column: #column },
                #options
                parameters: &[#(#parameters),*],
                run_packed: #private::entry::run::<#key>,
                foreign: #foreign,
                device_name: || #device_name,
                id: #private::entry::id::<#key, (#(#types,)*)>,
                type_name: ::core::any::type_name::<#key>,
            }
        }
    }

    fn mangled(&self, path: &TokenStream) -> TokenStream {
        let (private, generics) = (private(), &self.signature.generics);
        let arguments = generics.params.iter().map(|parameter| match parameter {
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                quote!(#private::Generic::Const(::core::any::type_name::<#ty>(), #ident as i128))
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                quote!(#private::Generic::Type(::core::any::type_name::<#ident>()))
            }
            GenericParam::Lifetime(_) => quote!(),
        });
        let parameters = self.parameters.iter().map(|parameter| {
            let (ty, outline) = (&parameter.ty, signature::outline(&parameter.ty, generics));
            quote!((::core::any::type_name::<#ty>(), #outline))
        });
        quote!(#private::device_name(#path, &[#(#arguments),*], &[#(#parameters),*]))
    }
}
