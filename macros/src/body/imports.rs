//! What a copy needs in scope for the methods and macros that its body calls.

use super::Walker;
use crate::declared;
use crate::device::Mode;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

const OPERATORS: &str = "
    Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not Index IndexMut AddAssign SubAssign
    MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign";

fn method_of(twin: &Ident) -> String {
    twin.to_string().replace("_in_device_code", "")
}

impl Walker<'_> {
    pub(super) fn imports(&mut self) -> TokenStream {
        let private = self.private.clone();
        let num_traits = match self.uses_num_traits(&self.methods) {
            true => quote!(use #private::traits::num_methods::*;),
            false => quote!(use #private::traits::IntLimits as _;),
        };
        self.methods.sort();
        self.methods.dedup();
        let operators = self
            .methods
            .iter()
            .filter_map(|twin| self.operator_trait(twin));
        let user = self.cx.mode == Mode::User;
        let advice = self.methods.iter().filter(|_| user).map(advice);
        // Importing a name that a glob and an outer scope both have is an error, unless they agree.
        let macros = self.macros.iter().filter(|_| user);
        quote! {
            use #private::{MarkedCallee as _, methods::*};
            #(use #private::traits::#operators as _;)*
            #num_traits
            #(#advice)*
            { use #private::known_macros::*; #(use #macros as _;)* }
        }
    }

    /// The operator whose method this is. Users' traits like those names too, and then a twin
    /// of `core`'s trait beside theirs would make the call ambiguous.
    fn operator_trait(&self, twin: &Ident) -> Option<Ident> {
        let method = method_of(twin);
        let mut names = OPERATORS.split_whitespace();
        let name = names.find(|name| name.to_lowercase() == method.replace('_', ""))?;
        let taken =
            self.cx.mode == Mode::User && declared::METHODS.has(&Ident::new(&method, twin.span()));
        (!taken).then(|| Ident::new(name, Span::call_site()))
    }
}

/// A trait with the twin, which no type has. rustc finds it only if there is no real twin, and
/// then explains with the advice of its bound.
fn advice(twin: &Ident) -> TokenStream {
    let (name, twin) = (
        method_of(twin),
        Ident::new(&twin.to_string(), Span::call_site()),
    );
    let message = format!("`{name}` of `{{Self}}` cannot be called in device code");
    let [offer, mark] =
        ["Device", "MarkedDevice"].map(|kind| quote::format_ident!("{kind}_{name}"));
    quote! {
        #[diagnostic::on_unimplemented(
            message = #message,
            label = "not a `#[device]` method",
            note = "put `#[device]` on its `impl` or trait; of the standard library, device code has the part that needs no heap and that the manual lists"
        )]
        trait #mark {}
        trait #offer { fn #twin(&self) {} }
        impl<T: #mark + ?::core::marker::Sized> #offer for T {}
    }
}
