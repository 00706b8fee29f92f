//! `#[kernel]`.
//!
//! A kernel `k` becomes a function `k` that cannot be called, and a struct `k` that follows it
//! through `use`. The struct has the handle and the host stub, and stands for one instantiation.

mod options;
mod signature;
mod stub;

use crate::device::{Mode, broken_twin};
use crate::errors::{self, Errors};
use crate::generics::{self, hidden, quiet, text};
use crate::invocation::{private, private_at, root_at};
use crate::twin::{self, Owner, twin_signature};
use options::Options;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use signature::{Parameter, Passing};
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, ItemFn, Signature, parse_quote};

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let parsed = errors::parse(tokens).and_then(|item| match item {
        syn::Item::Fn(function) => Ok(function),
        other => {
            let mut words = other
                .to_token_stream()
                .into_iter()
                .skip_while(|token| !matches!(token, TokenTree::Ident(_)));
            let message = match other {
                syn::Item::Verbatim(_) => "a kernel needs a body",
                _ => "`#[kernel]` goes on a function; other items take `#[device]`",
            };
            Err(syn::Error::new_spanned(words.next(), message))
        }
    });
    match parsed {
        Ok(function) => {
            kernel(options, function.clone()).unwrap_or_else(|error| broken(&function, error))
        }
        Err(error) => error.into_compile_error(),
    }
}

/// Leaves enough of the kernel that its launches and imports do not become errors too.
fn broken(function: &ItemFn, error: syn::Error) -> TokenStream {
    if function.sig.receiver().is_some() {
        return error.into_compile_error();
    }
    let (visibility, name, quiet) = (&function.vis, &function.sig.ident, quiet());
    let twin = broken_twin(function, error);
    quote!(#quiet #visibility fn #name() {} #twin)
}

fn kernel(options: TokenStream, mut function: ItemFn) -> syn::Result<TokenStream> {
    crate::declared::declare(&function.sig.ident);
    let mut errors = Errors::default();
    let options = Options::parse(options)
        .map_err(|error| errors.push(error))
        .unwrap_or_default();
    if let (Some(span), None) = (options.unchecked, function.sig.unsafety) {
        errors.at(
            span,
            "without bounds checks a kernel is unsafe; declare it `unsafe fn`",
        );
    }
    let signature = signature::normalize(&mut function.sig)?;
    if let (Some(name), false) = (&options.name, signature.generics.params.is_empty()) {
        errors.on(
            name,
            "each instantiation of a generic kernel needs a name of its own; remove `name`",
        );
    }
    let parameters = signature::parameters(&signature).map_err(|error| errors.push(error));
    let (docs, mut attributes) = function
        .attrs
        .iter()
        .cloned()
        .partition::<Vec<_>, _>(|a| a.path().is_ident("doc"));
    let described = parameters.as_ref().ok().and_then(|_| {
        let described = twin::describe(
            &mut attributes,
            &function.sig,
            &mut function.block,
            Owner::Free,
            Mode::User,
        );
        described.map_err(|error| errors.push(error)).ok()
    });
    errors.finish()?;
    let (Ok(parameters), Some(described)) = (parameters, described) else {
        return Ok(TokenStream::new());
    };

    let (private, quiet) = (private(), quiet());
    let (visibility, name) = (&function.vis, &function.sig.ident);
    let mut uncallable = function.sig.clone();
    let guard = parse_quote!(for<'call> #private::DirectCall<'call>: #private::Launched);
    uncallable
        .generics
        .make_where_clause()
        .predicates
        .push(guard);
    let twin = described.twin(
        &twin_signature(&function.sig, &hidden("__describe")),
        &quote!(),
    );
    let launcher = Launcher::new(&signature, &parameters);
    let (declaration, (entry, stub)) = (launcher.declaration(), stub::methods(&launcher));
    let (generics, ty) = (&launcher.generics, launcher.ty(quote!('launch)));
    let (parameters, _, bounds) = generics.split_for_impl();
    let handle = launcher.handle(&options);
    let (native, body) = (&function.sig, &function.block);
    Ok(quote! {
        #(#docs)* #quiet #visibility #uncallable {}
        #[doc(hidden)] #quiet #visibility struct #name #declaration
        #[doc(hidden)] #quiet impl #parameters #ty #bounds { #entry }
        const _: () = {
            #(#attributes)* #[inline] #[allow(clippy::too_many_arguments)] #native #body
            // A parameter of the stub may have the kernel's own name.
            #quiet use #name as __native;
            #quiet #twin
            #quiet impl #parameters #ty #bounds { #stub }
            #quiet const _: () = { #handle };
        };
    })
}

/// The struct beside a kernel. A closure parameter `F` is there a `device_fn!` that derefs to `F`.
struct Launcher<'a> {
    signature: &'a Signature,
    parameters: &'a [Parameter],
    /// Those of its impls, starting with the lifetime of the launch's configuration.
    generics: Generics,
    arguments: Vec<Ident>,
}

fn wrapper_of(closure: &Ident) -> Ident {
    format_ident!("Device{}", closure)
}

impl<'a> Launcher<'a> {
    fn new(signature: &'a Signature, parameters: &'a [Parameter]) -> Self {
        let mut generics = signature.generics.clone();
        let mut arguments: Vec<_> = generics::names(&generics).into_iter().cloned().collect();
        let mut bounds: Vec<syn::WherePredicate> = Vec::new();
        for Parameter { ty, passing, .. } in parameters {
            let root = root_at(ty.span());
            match passing {
                Passing::Closure(closure) => {
                    let wrapper = wrapper_of(closure);
                    if let Some(argument) = arguments.iter_mut().find(|name| *name == closure) {
                        *argument = wrapper.clone();
                        generics
                            .params
                            .push(parse_quote!(#wrapper: #root::DeviceFn<Target = #closure>));
                        bounds.push(parse_quote!(#closure: ::core::marker::Copy));
                    }
                }
                _ if !signature::is_generic(ty, &signature.generics) => {}
                Passing::Value => bounds.push(parse_quote!(#ty: #root::Value)),
                Passing::Buffer {
                    element,
                    writes: true,
                    ..
                } => bounds.push(parse_quote!(#element: #root::Element)),
                Passing::Buffer { element, .. } => {
                    bounds.push(parse_quote!(#element: #root::Storable))
                }
            }
        }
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

    fn ty(&self, lifetime: TokenStream) -> TokenStream {
        let (name, arguments) = (&self.signature.ident, &self.arguments);
        quote!(#name<#lifetime #(, #arguments)*>)
    }

    fn declaration(&self) -> TokenStream {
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
    fn handle(&self, options: &Options) -> TokenStream {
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
                impl #parameters #private::Entry for #key #bounds {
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
        }
    }

    fn definition(&self, options: &Options) -> TokenStream {
        let (private, cx, generics) = (private(), hidden("__cx"), &self.signature.generics);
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
        let registered = self.parameters.iter().map(|Parameter { ty, passing, .. }| {
            let (span, private) = (ty.span(), private_at(ty.span()));
            match passing {
                Passing::Value => quote_spanned!(span=> #private::Recorder::value_parameter::<#ty>),
                Passing::Closure(closure) => {
                    let wrapper = wrapper_of(closure);
                    quote!(#private::Recorder::value_parameter::<#wrapper>)
                }
                Passing::Buffer {
                    element,
                    writes: true,
                    ..
                } => quote!(#private::Recorder::written_parameter::<#element>),
                Passing::Buffer { element, .. } => {
                    quote!(#private::Recorder::read_parameter::<#element>)
                }
            }
        });
        let (turbofish, arguments) = (
            generics::turbofish(generics),
            self.parameters.iter().map(|_| quote!(#private::any())),
        );
        let (max_threads, options, describe) = (
            options.max_threads(),
            options.tokens(),
            hidden("__describe"),
        );
        quote! {
            #private::Definition {
                path: #path,
                location: #private::Location { file: #file, line: #line, column: #column },
                max_threads: #max_threads,
                device_name: || #device_name,
                translate: |__entry| #private::translate(__entry, #options, |#cx| {
                    #cx.kernel(|| #describe #turbofish(#(#arguments),*));
                    #(#registered(#cx);)*
                }),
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
            let pieces = signature::name_pieces(&parameter.ty, generics);
            quote!(&[#(#pieces),*])
        });
        quote!(#private::device_name(#path, &[#(#arguments),*], &[#(#parameters),*]))
    }
}
