//! The host stub, which packs a launch's arguments for either kind of device.

use super::launcher::Launcher;
use super::signature::{Parameter, Passing};
use crate::generics::{self, hidden, text};
use crate::invocation::{private, root_at};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

#[derive(Default)]
struct Packing {
    declared: Vec<TokenStream>,
    prepared: Vec<TokenStream>,
    uses: Vec<TokenStream>,
    /// One for each C++ parameter.
    pointers: Vec<TokenStream>,
    native: Vec<TokenStream>,
}

impl Packing {
    fn add(
        &mut self,
        index: usize,
        Parameter {
            name, ty, passing, ..
        }: &Parameter,
    ) {
        let (private, root) = (private(), root_at(Span::call_site()));
        let (packed, used) = (
            hidden(format!("__packed{index}")),
            hidden(format!("__use{index}")),
        );
        if let Passing::Image(view) = passing {
            let label = text(name);
            self.declared
                .push(quote!(#name: impl #root::ImageArg<#view>));
            self.prepared
                .push(quote!(let (#packed, #used) = #root::ImageArg::view(&#name)?;));
            self.uses.push(quote!((#label, #used)));
            self.pointers.push(quote!(#packed.parameter()));
            return self.native.push(quote!(&#packed.view::<#view>()));
        }
        let Passing::Buffer {
            element,
            writes,
            pointer,
        } = passing
        else {
            self.declared.push(quote!(#name: #ty));
            self.prepared
                .push(quote!(let #packed = unsafe { #private::ByValue::new(&#name) };));
            self.pointers
                .push(quote!(#private::ByValue::parameter(&#name)));
            return self.native.push(quote!(#packed.copy()));
        };
        let (bound, label) = (
            if *writes {
                quote!(WriteArg)
            } else {
                quote!(ReadArg)
            },
            text(name),
        );
        self.declared
            .push(quote!(#name: impl #root::#bound<#element>));
        let mutable = writes.then(|| quote!(mut));
        self.prepared.push(quote! {
            let #mutable #name = #name;
            let (#packed, #used) = #root::#bound::view(&#mutable #name);
        });
        self.uses.push(quote!((#label, #used)));
        self.pointers.push(quote!(#packed.address_parameter()));
        self.pointers
            .extend((!pointer).then(|| quote!(#packed.len_parameter())));
        self.native.push(match (pointer, writes) {
            (true, _) => quote!(#packed.pointer()),
            (false, true) => quote!(#packed.view()),
            (false, false) => quote!(#packed.slice()),
        });
    }
}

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

/// The methods that `launch!` calls, and the stub.
pub fn methods(launcher: &Launcher<'_>) -> (TokenStream, TokenStream) {
    let (private, root, signature) = (private(), root_at(Span::call_site()), launcher.signature);
    let mut packing = Packing::default();
    (launcher.parameters.iter().enumerate())
        .for_each(|(index, parameter)| packing.add(index, parameter));
    let Packing {
        declared,
        prepared,
        uses,
        pointers,
        native,
    } = packing;
    let (name, unsafety, path) = (&signature.ident, signature.unsafety, native_path(launcher));
    let stub = format_ident!("__device_stub__{}", text(name), span = Span::call_site());
    let launch = Ident::new("launch", name.span());
    // The stub takes a closure itself, and `launch` also a `device_fn!` of it.
    let (mut taken, mut kinds, mut passed, mut expected) =
        (declared.clone(), vec![], vec![], vec![]);
    for (
        index,
        Parameter {
            name, ty, passing, ..
        },
    ) in launcher.parameters.iter().enumerate()
    {
        expected.push(if let Passing::Value = passing {
            quote!(#ty)
        } else {
            quote!(())
        });
        if !super::signature::is_closure(ty, &signature.generics) {
            passed.push(quote!(#name));
            continue;
        }
        let kind = format_ident!("__Kind{}", index);
        taken[index] = quote!(#name: impl #private::ClosureArg<#ty, #kind>);
        passed.push(quote!(#private::ClosureArg::closure(#name)));
        kinds.push(kind);
    }
    let unknown = expected
        .iter()
        .map(|_| quote!(#private::Expected(::core::marker::PhantomData)));
    let entry = quote! {
        #[inline(always)]
        pub fn __expected(&self) -> (#(#private::Expected<#expected>,)*) { (#(#unknown,)*) }

        #[inline(always)]
        pub fn __launcher(config: #private::Config<'launch>) -> Self {
            Self { config, types: ::core::marker::PhantomData }
        }

        #[inline(always)]
        pub #unsafety fn #launch<#(#kinds),*>(self, #(#taken),*) -> #root::Result<()> {
            self.#stub(#(#passed),*)
        }
    };
    let out_of_line = native_out_of_line(launcher);
    let stub = quote! {
        #[inline(never)]
        fn #stub(self, #(#declared),*) -> #root::Result<()> {
            #(#prepared)*
            unsafe {
                #private::launch(
                    Self::__handle(),
                    &self.config,
                    [#(#uses),*],
                    &mut [#(#pointers,)* ::core::ptr::null_mut()],
                    // The inlined copy is known to be unchecked, so its checks fold away.
                    #[inline(always)]
                    move || if #private::on_checked_device() {
                        #out_of_line(#(#native),*)
                    } else {
                        #path(#(#native),*)
                    },
                )
            }
        }
    };
    (entry, stub)
}
