//! `#[derive(Arguments)]`.
//!
//! Beside `Scene` it declares `SceneArgs`. That has a type parameter for each field whose argument
//! can have several types, and packs its fields as a stub does its arguments.

use crate::errors::Errors;
use crate::generics::{self, hidden, quiet, text};
use crate::invocation::{private, root_at};
use crate::parameter::{Origin, Packed, Parameter, Passing, tree};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Field, Fields, GenericParam, Generics, parse_quote};

pub fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let fields = match &input.data {
        Data::Struct(data) if matches!(data.fields, Fields::Named(_)) => &data.fields,
        _ => {
            let message = "only a struct with named fields can derive `Arguments`";
            return Err(syn::Error::new(input.ident.span(), message));
        }
    };
    // The same struct, with `'static` for each of its lifetimes.
    let (generics, own) = (&input.generics, input.generics.split_for_impl().1);
    let made_static = |tokens| generics::with_static(tokens, generics);
    let mut hidden: Generics = generics.clone();
    hidden.params = (hidden.params.into_iter())
        .filter(|it| !matches!(it, GenericParam::Lifetime(_)))
        .collect();
    let (declared, bounds) = (hidden.split_for_impl().0, &hidden.where_clause);
    let (declared, bounds) = (made_static(quote!(#declared)), made_static(quote!(#bounds)));
    let mut hidden: Generics = syn::parse2(declared)?;
    hidden.where_clause = syn::parse2(bounds)?;
    let outlives =
        (generics.type_params()).map(|syn::TypeParam { ident, .. }| -> syn::WherePredicate {
            parse_quote!(#ident: 'static)
        });
    hidden.make_where_clause().predicates.extend(outlives);

    let (mut errors, mut parameters) = (Errors::default(), Vec::new());
    for Field {
        ident, ty, attrs, ..
    } in fields
    {
        let (name, ty) = (
            ident.clone().expect("they are named"),
            syn::parse2(made_static(quote!(#ty)))?,
        );
        let parameter = Parameter::new(name, &ty, attrs, &hidden, Origin::Rust);
        parameters.extend(parameter.map_err(|error| errors.push(error)));
    }
    errors.finish()?;
    let name = &input.ident;
    let ty = made_static(quote!(#name #own));
    let (kernel_side, quiet) = (kernel_side(input, &ty, &hidden, &parameters), quiet());
    let (declaration, host_side) = host_side(input, fields, &ty, hidden, &parameters);
    Ok(quote!(#declaration #quiet const _: () = { #kernel_side #host_side };))
}

fn kernel_side(
    input: &DeriveInput,
    ty: &TokenStream,
    generics: &Generics,
    fields: &[Parameter],
) -> TokenStream {
    let (private, cursor) = (private(), hidden("__cursor"));
    let (names, declared) = (
        fields.iter().map(|it| &it.name),
        fields.iter().map(Parameter::declared),
    );
    let label = |field: &Parameter| format!("{}.{}", text(&input.ident), text(&field.name));
    let reads = fields.iter().map(|it| it.read(&cursor, &label(it)));
    let (parameters, _, bounds) = generics.split_for_impl();
    quote! {
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters #private::Composite for #ty #bounds {
            type Raced = ::core::primitive::u8;
            const DECLARED: #private::Declared = #private::Declared::of_parts(&[#(#declared),*]);

            #[inline(always)]
            unsafe fn read(#cursor: &mut #private::Cursor, _: &'static str) -> Self {
                unsafe { Self { #(#names: #reads),* } }
            }
        }
    }
}

/// The struct of arguments, and its impl.
fn host_side(
    input: &DeriveInput,
    fields: &Fields,
    ty: &TokenStream,
    mut generics: Generics,
    parameters: &[Parameter],
) -> (TokenStream, TokenStream) {
    let (private, root, launch) = (private(), root_at(Span::call_site()), hidden("__packing"));
    let (mut declared, mut own, mut given, mut kinds) = (vec![], vec![], vec![], vec![]);
    let (mut statements, mut raws, mut uses) = (vec![], vec![], vec![]);
    let (mut borrows, mut is_copy) = (false, true);
    for (index, (parameter, field)) in parameters.iter().zip(fields).enumerate() {
        let (name, variable) = (&parameter.name, format_ident!("A{index}"));
        let packed = parameter.packed(index, &quote!(self.#name), &launch);
        let Packed { ty, raw, .. } = &packed;
        let mut bounds = Vec::from_iter(parameter.bound());
        let written = match &parameter.passing {
            Passing::Value if !parameter.is_generic => ty.clone(),
            Passing::Optional { element, writes } => {
                let mutable = writes.then(|| quote!(mut));
                (borrows, is_copy) = (true, is_copy && !writes);
                own.push(quote!(#variable));
                given.push(quote!(#element));
                quote!(::core::option::Option<&'a #mutable #root::Buffer<#variable>>)
            }
            _ => {
                own.push(quote!(#variable));
                given.push(ty.clone());
                kinds.extend(packed.generics.get(1).cloned());
                generics.params.extend(
                    packed
                        .generics
                        .iter()
                        .map(|it| -> GenericParam { parse_quote!(#it) }),
                );
                bounds.extend(
                    packed
                        .bounds
                        .iter()
                        .map(|it| -> syn::WherePredicate { parse_quote!(#it) }),
                );
                quote!(#variable)
            }
        };
        generics.make_where_clause().predicates.extend(bounds);
        let (check, packing) = (parameter.check(), &packed.statements);
        statements.push(quote!(let _ = #check; #packing));
        raws.push(quote!(#raw));
        uses.extend(packed.uses.map(|it| quote!(#it)));
        let (visibility, doc) = (&field.vis, format!("The argument for `{}`.", text(name)));
        declared.push(quote!(#[doc = #doc] #visibility #name: #written));
    }
    let (name, visibility, quiet) = (format_ident!("{}Args", input.ident), &input.vis, quiet());
    let (lifetime, elided) = (borrows.then(|| quote!('a,)), borrows.then(|| quote!('_,)));
    let doc = format!("What a launch takes for a [`{}`].", text(&input.ident));
    let copy = is_copy.then(|| quote!(#[derive(::core::clone::Clone, ::core::marker::Copy)]));
    let (raw, uses) = (tree(&raws, &quote!(())), tree(&uses, &quote!([])));
    let (parameters, _, bounds) = generics.split_for_impl();
    let declaration = quote! {
        #[doc = #doc] #copy #quiet
        #visibility struct #name<#lifetime #(#own),*> { #(#declared),* }
    };
    let implementation = quote! {
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters #private::Supplies<#ty, (#(#kinds,)*)> for #name<#elided #(#given),*> #bounds {
            #[inline(always)]
            fn pack<'__uses>(&'__uses mut self, _: &'static str, #launch: #private::Packing<'_>)
                -> #root::Result<(impl #private::Raw, impl #private::Flat<#private::Named<'__uses>>)>
            {
                #(#statements)*
                ::core::result::Result::Ok((#raw, #uses))
            }
        }
    };
    (declaration, implementation)
}
