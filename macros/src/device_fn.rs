//! `device_fn!`: the real closure, a tuple of what it captures, and a describer.

use crate::body::{Context, Function, Walker};
use crate::device::Mode;
use crate::generics::{hidden, quiet};
use crate::invocation::private;
use crate::native::{self, Known, Rewriter};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat};

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let parsed = crate::fragments::expr(input)?;
    let Expr::Closure(mut closure) = crate::desugar::bare(&parsed).clone() else {
        let message = "`device_fn!` takes a closure; to pass a function, write `|x| function(x)`";
        return Err(syn::Error::new_spanned(parsed, message));
    };
    let mut known = Known::default();
    known.visit_expr_closure_mut(&mut closure);
    let context = Context {
        mode: Mode::User,
        known: &known,
        generic: true,
        type_parameters: Vec::new(),
        self_type: None,
        own_name: None,
    };
    let span = closure.or1_token.span;
    let mut walker = Walker::new(context, span);
    walker.scopes.capture_free_variables();
    let probes: Vec<_> = (0..closure.inputs.len())
        .map(|i| hidden(format!("__parameter{i}_inferred")))
        .collect();
    let pattern = |input: &Pat| match input {
        Pat::Type(typed) => (*typed.pat).clone(),
        pattern => pattern.clone(),
    };
    let result = hidden("__result_inferred");
    let statements = walker.function(&Function {
        name: &Ident::new("closure", span),
        track_caller: false,
        parameters: closure
            .inputs
            .iter()
            .map(pattern)
            .zip(probes.clone())
            .collect(),
        result: result.clone(),
        returns_unit: false,
        body: &closure.body,
    });
    let captured: Vec<_> = walker.scopes.captured_names().cloned().collect();
    walker.errors.finish()?;

    Rewriter::new(&known).visit_expr_mut(&mut closure.body);
    closure.capture = Some(syn::Token![move](span));
    let (private, quiet, allowances) = (private(), quiet(), native::allowances());
    let [cx, gate, captures, real, made] =
        ["__cx", "__gate", "__captures", "__closure", "__made"].map(hidden);
    Ok(quote!({
        #allowances
        let #made = ((#(#captured,)*), #closure);
        #quiet
        let #made = #private::host_closure(#made.0, #made.1, |#cx, #captures, #real| {
            let #gate = #private::Gate;
            #(let #probes = #gate.probe();)*
            let #result = #gate.probe();
            if false {
                #private::stop();
                #result.of(#real.get()(#(#probes.get()),*));
            }
            #statements
        });
        #made
    }))
}
