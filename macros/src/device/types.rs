//! `#[device]` on a struct or an enum: impls that describe it.

use super::{element, hiding};
use crate::body::member_name;
use crate::generics::{hidden, quiet, text};
use crate::invocation::private;
use crate::known;
use crate::named_types::NamedTypes;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Data, DeriveInput, Expr, Fields, Item, Meta, Path, Token, parse_quote};

/// The words in every attribute called `name`, such as the traits in `#[derive(..)]`.
pub fn words(attributes: &[Attribute], name: &str) -> Vec<Ident> {
    let lists = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident(name));
    let metas = lists.filter_map(|list| {
        list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .ok()
    });
    metas
        .flatten()
        .filter_map(|meta| Some(meta.path().segments.last()?.ident.clone()))
        .collect()
}

/// A derive cannot see the others, so they are passed to it in an attribute of its own.
pub fn mark(mut input: DeriveInput) -> syn::Result<TokenStream> {
    if let Some(packed) = words(&input.attrs, "repr")
        .iter()
        .find(|word| *word == "packed")
    {
        let message = "a GPU cannot load the fields of a packed struct; remove `packed`";
        return Err(syn::Error::new(packed.span(), message));
    }
    let (private, derives) = (private(), words(&input.attrs, "derive"));
    input
        .attrs
        .push(parse_quote!(#[derive(#private::DeviceType)]));
    input
        .attrs
        .push(parse_quote!(#[device_type(#(#derives),*)]));
    Ok(input.into_token_stream())
}

pub fn describe(input: &DeriveInput) -> syn::Result<TokenStream> {
    let (name, derives) = (&input.ident, words(&input.attrs, "device_type"));
    // Every type has these two from `core`.
    let conversions = vec![parse_quote!(into), parse_quote!(try_into)];
    let hiding = match input.generics.params.is_empty() {
        true => hiding::of_core_traits(&parse_quote!(#name), &derives, conversions),
        false => hiding::Check::default(),
    };
    let (checks, asks) = (&hiding.statements, ask_fields(input, &derives));
    let descriptions = hiding.around(impls(input, "device_type", &quote!(#checks #asks))?);
    let storable = element::storable(input);
    Ok(quote!(#descriptions #storable))
}

/// Finds the generic impls that a type's derives call for its fields. The others need no help.
fn ask_fields(input: &DeriveInput, derives: &[Ident]) -> TokenStream {
    let is_struct = matches!(input.data, Data::Struct(_));
    let methods = derives
        .iter()
        .filter_map(|derive| match derive.to_string().as_str() {
            "Clone" => Some(quote!(::core::clone::Clone > ::clone)),
            "Default" if is_struct => Some(quote!(::core::default::Default > ::default)),
            "PartialEq" => Some(quote!(::core::cmp::PartialEq > ::eq)),
            "PartialOrd" => Some(quote!(::core::cmp::PartialOrd > ::partial_cmp)),
            "Ord" => Some(quote!(::core::cmp::Ord > ::cmp)),
            _ => None,
        });
    let mut fields = element::field_types(input);
    fields.retain(|ty| {
        input.generics.params.is_empty() && ty.to_token_stream().to_string().contains('<')
    });
    let cx = hidden("__cx");
    methods
        .map(|method| quote!(#(#cx.ask(<#fields as #method);)*))
        .collect()
}

/// For the library: describes a type of `core` from a declaration that repeats it. `more` is a
/// closure that is given the recorder when the type is first met.
pub fn remote(item: &Item, options: &TokenStream) -> syn::Result<TokenStream> {
    let more = match syn::parse2::<Meta>(options.clone())? {
        Meta::List(list) if list.path.is_ident("remote") => {
            let (syn::ExprClosure { inputs, body, .. }, cx) = (list.parse_args()?, hidden("__cx"));
            quote!(let #inputs = &mut *#cx; #body;)
        }
        Meta::Path(path) if path.is_ident("remote") => quote!(),
        other => return Err(syn::Error::new_spanned(other, "unknown option")),
    };
    impls(&syn::parse2(item.to_token_stream())?, "derive", &more)
}

struct Variant<'a> {
    path: Path,
    name: &'a Ident,
    discriminant: TokenStream,
    fields: &'a Fields,
}

pub fn repr_integer(input: &DeriveInput) -> Option<Ident> {
    words(&input.attrs, "repr")
        .into_iter()
        .find(known::is_primitive)
}

/// Each discriminant, as an expression of type `i128`.
pub fn discriminants(input: &DeriveInput, data: &syn::DataEnum) -> Vec<TokenStream> {
    let integer = repr_integer(input).map_or(quote!(isize), |integer| quote!(#integer));
    let (mut base, mut offset): (Option<&Expr>, i128) = (None, -1);
    let mut all = Vec::new();
    for variant in &data.variants {
        (base, offset) = variant
            .discriminant
            .as_ref()
            .map_or((base, offset + 1), |(_, e)| (Some(e), 0));
        let base = base.into_iter();
        all.push(quote!((#(const { let __value: #integer = #base; __value as i128 } +)* #offset)));
    }
    all
}

fn impls(input: &DeriveInput, derive_list: &str, more: &TokenStream) -> syn::Result<TokenStream> {
    let (private, quiet, cx, parts) = (private(), quiet(), hidden("__cx"), hidden("__parts"));
    let (kind, variants) = match &input.data {
        Data::Struct(data) => {
            let (path, name, discriminant, fields) =
                (parse_quote!(Self), &input.ident, quote!(0), &data.fields);
            (
                quote!(Struct),
                vec![Variant {
                    path,
                    name,
                    discriminant,
                    fields,
                }],
            )
        }
        Data::Enum(data) => {
            let integer = repr_integer(input).map_or(quote!(None), |i| {
                let name = i.to_string();
                quote!(Some(#name))
            });
            let c = words(&input.attrs, "repr").iter().any(|word| word == "C");
            let is_default =
                |v: &syn::Variant| v.attrs.iter().any(|a| a.path().is_ident("default"));
            let default = data.variants.iter().position(is_default).unwrap_or(0);
            let variants = data.variants.iter().zip(discriminants(input, data)).map(
                |(variant, discriminant)| {
                    let (name, fields) = (&variant.ident, &variant.fields);
                    Variant {
                        path: parse_quote!(Self::#name),
                        name,
                        discriminant,
                        fields,
                    }
                },
            );
            let kind = quote!(Enum { integer: ::core::option::Option::#integer, c: #c, default: #default });
            (kind, variants.collect())
        }
        Data::Union(data) => {
            return Err(syn::Error::new_spanned(
                data.union_token,
                "device code has no unions; use an enum",
            ));
        }
    };
    let is_struct = matches!(input.data, Data::Struct(_));
    let (mut described, mut arms, mut types) = (Vec::new(), Vec::new(), Vec::new());
    for (
        index,
        Variant {
            path,
            name,
            discriminant,
            fields,
        },
    ) in variants.into_iter().enumerate()
    {
        let members: Vec<_> = fields.members().collect();
        let entries = members.iter().zip(fields).map(|(member, field)| {
            let (name, ty) = (member_name(member), &field.ty);
            let offset = if is_struct {
                quote!(::core::mem::offset_of!(Self, #member))
            } else {
                quote!(0)
            };
            quote!((#name, #private::type_ref::<#ty>(), #offset))
        });
        let name = text(name);
        described.push(quote! {
            #private::Variant { name: #name, discriminant: #discriminant, fields: #private::vec![#(#entries),*] }
        });
        let names: Vec<_> = (0..members.len())
            .map(|i| hidden(format!("__field{i}")))
            .collect();
        arms.push(
            quote!(#path { #(#members: ref #names),* } => { #(#parts.part(#names);)* #index }),
        );
        types.extend(fields.iter().map(|field| &field.ty));
    }
    let mut named = NamedTypes::default();
    types
        .iter()
        .for_each(|ty| named.visit_type_mut(&mut (*ty).clone()));
    let named = (!input.generics.params.is_empty()).then(|| named.take());
    let register = quote! {
        use #private::{AnyType as _, DeepType as _, OuterType as _};
        #((&&&#private::Probe::<#types>::NEW).register(#cx);)*
        #named
    };
    let derives = words(&input.attrs, derive_list)
        .into_iter()
        .map(|name| name.to_string());
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let mut deep = input.generics.clone();
    deep.type_params_mut()
        .for_each(|p| p.bounds.push(parse_quote!(#private::Describe)));
    let (deep, parameter_names) = (
        deep.split_for_impl().0,
        input.generics.type_params().map(|p| &p.ident),
    );
    Ok(quote! {
        #quiet #[automatically_derived]
        impl #parameters #private::Outline for #name #arguments #bounds {
            fn outline(#cx: &mut #private::Recorder) {
                let variants = || #private::vec![#(#described),*];
                if #cx.record::<Self>(#private::RecordKind::#kind, &[#(#derives),*], variants) {
                    #register
                    #more
                }
            }

            fn inspect(&self, #parts: &mut #private::Parts<'_>) -> usize {
                match *self { #(#arms)* }
            }
        }

        #quiet #[automatically_derived] #[diagnostic::do_not_recommend]
        impl #deep #private::Describe for #name #arguments #bounds {
            fn describe(#cx: &mut #private::Recorder) {
                if #cx.enter::<Self>() {
                    <Self as #private::Outline>::outline(#cx);
                    #(<#parameter_names as #private::Describe>::describe(#cx);)*
                    #register
                }
            }
        }
    })
}
