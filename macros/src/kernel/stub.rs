//! The host stub, which packs a launch's arguments for either kind of device.

use super::launcher::Launcher;
use crate::generics::{self, hidden, text};
use crate::invocation::{private, root_at};
use crate::parameter::{Packed, Parameter, Passing, tree};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// Another name for the native body, if a parameter of the stub hides its own. Only then is it
/// imported, since importing a name that a glob also brings, such as `warp`, is ambiguous.
pub fn alias(launcher: &Launcher<'_>) -> Option<Ident> {
    let name = text(&launcher.signature.ident);
    let is_hidden = launcher.parameters.iter().any(|p| text(&p.name) == name);
    is_hidden.then(|| Ident::new("__native", Span::call_site()))
}

pub fn native_path(launcher: &Launcher<'_>) -> TokenStream {
    let name = alias(launcher).unwrap_or_else(|| launcher.signature.ident.clone());
    let turbofish = generics::turbofish(&launcher.signature.generics);
    quote!(#name #turbofish)
}

/// The native body as a function pointer, so that its uses share one copy of the code.
pub fn native_out_of_line(launcher: &Launcher<'_>) -> TokenStream {
    let path = native_path(launcher);
    let inferred = launcher.parameters.iter().map(|_| quote!(_));
    quote!(::core::hint::black_box::<unsafe fn(#(#inferred),*)>(#path))
}

/// What a closure or a `None` that is written in a launch is told to be.
fn expected(parameter: &Parameter) -> TokenStream {
    let root = root_at(Span::call_site());
    match &parameter.passing {
        Passing::Value => parameter.ty.to_token_stream(),
        Passing::Inferred => parameter.static_type(),
        Passing::Optional { element, writes } => {
            let mutable = writes.then(|| quote!(mut));
            quote!(::core::option::Option<&'__any #mutable #root::Buffer<#element>>)
        }
        Passing::Image(_) | Passing::Buffer { .. } | Passing::Own(_) => quote!(()),
    }
}

/// The methods that `launch!` calls, and the stub.
pub fn methods(launcher: &Launcher<'_>) -> (TokenStream, TokenStream) {
    let (private, root, signature) = (private(), root_at(Span::call_site()), launcher.signature);
    let (parameters, packing) = (launcher.parameters, hidden("__packing"));
    let pack =
        |(index, it): (_, &Parameter)| it.packed(index, &it.name.to_token_stream(), &packing);
    let packed = Vec::from_iter(parameters.iter().enumerate().map(pack));
    let generics = Vec::from_iter(packed.iter().flat_map(|it| &it.generics));
    let bounds = Vec::from_iter(packed.iter().flat_map(|it| &it.bounds));
    let (name, unsafety) = (&signature.ident, signature.unsafety);
    let stub = format_ident!("__device_stub__{}", text(name), span = Span::call_site());
    let launch = Ident::new("launch", name.span());

    // The stub takes a closure itself, and `launch` also a `device_fn!` of it.
    let (mut taken, mut kinds, mut passed) = (vec![], vec![], vec![]);
    for (index, (Parameter { name, .. }, Packed { ty, .. })) in
        parameters.iter().zip(&packed).enumerate()
    {
        if super::signature::is_closure(&parameters[index].ty, &signature.generics) {
            let kind = format_ident!("__Kind{}", index);
            taken.push(quote!(#name: impl #private::ClosureArg<#ty, #kind>));
            passed.push(quote!(#private::ClosureArg::closure(#name)));
            kinds.push(kind);
        } else {
            taken.push(quote!(#name: #ty));
            passed.push(quote!(#name));
        }
    }
    let expected = parameters.iter().map(expected);
    let unknown =
        (parameters.iter()).map(|_| quote!(#private::Expected(::core::marker::PhantomData)));
    let entry = quote! {
        #[inline(always)]
        pub fn __expected<'__any>(&self) -> (#(#private::Expected<#expected>,)*) { (#(#unknown,)*) }

        #[inline(always)]
        pub fn __launcher(chevrons: impl #private::Chevrons<'launch>) -> Self {
            Self { config: #private::Chevrons::of::<Self>(chevrons), types: ::core::marker::PhantomData }
        }

        #[inline(always)]
        pub #unsafety fn #launch<#(#generics,)* #(#kinds),*>(self, #(#taken),*) -> #root::Result<()>
        where #(#bounds),*
        {
            self.#stub::<#(#generics),*>(#(#passed),*)
        }
    };
    let (names, types) = (
        parameters.iter().map(|it| &it.name),
        packed.iter().map(|it| &it.ty),
    );
    let body = body(launcher, &packed, &packing);
    let stub = quote! {
        #[inline(never)]
        fn #stub<#(#generics),*>(self, #(mut #names: #types),*) -> #root::Result<()> where #(#bounds),* { #body }
    };
    (entry, stub)
}

fn body(launcher: &Launcher<'_>, packed: &[Packed], packing: &Ident) -> TokenStream {
    let (private, statements) = (private(), packed.iter().map(|it| &it.statements));
    let raws = Vec::from_iter(packed.iter().map(|it| &it.raw));
    let pointers = raws
        .iter()
        .map(|raw| quote!(#private::Raw::pointers(&#raw)));
    let spare = quote!([::core::ptr::null_mut(); 2]);
    let pointers = tree(&Vec::from_iter(pointers.chain([spare])), &quote!());
    let uses = packed.iter().filter_map(|it| it.uses.as_ref());
    let uses = tree(&Vec::from_iter(uses.map(|it| quote!(#it))), &quote!([]));
    let native = launcher.parameters.iter().zip(&raws);
    let native = Vec::from_iter(native.map(|(parameter, raw)| parameter.native(raw)));
    let (path, out_of_line) = (native_path(launcher), native_out_of_line(launcher));
    quote! {
        let #packing = #private::Packing(Self::__handle(), &self.config);
        #(#statements)*
        unsafe {
            #private::launch(
                #packing.0,
                &self.config,
                #private::Present::among(#uses),
                #private::Flat::flat(&mut #pointers),
                {
                    #(let #raws = #private::Raw::duplicate(&#raws);)*
                    // The inlined copy is known to be unchecked, so its checks fold away.
                    #[inline(always)]
                    move || if #private::on_checked_device() {
                        #out_of_line(#(#native),*)
                    } else {
                        #path(#(#native),*)
                    }
                },
            )
        }
    }
}
