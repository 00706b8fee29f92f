//! The forms that only the device library can use. `docs/architecture.md` explains them.

use super::node::node;
use super::{Out, Walker};
use crate::desugar::{bare, macro_name};
use crate::device::Mode;
use proc_macro2::Span;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Expr, ExprCall, ExprIf, Macro, Token, Type};

impl Walker<'_> {
    pub(super) fn library_macro(
        &mut self,
        name: &str,
        call: &Macro,
        span: Span,
    ) -> syn::Result<Out> {
        let (cx, private) = (self.recorder.clone(), self.private.clone());
        if name == "describe" {
            let syn::ExprClosure { inputs, body, .. } = call.parse_body()?;
            self.record(quote!({ let #inputs = &mut *#cx; #body; }));
            return Ok(self.unit(span));
        }
        let (operation, result) = call.parse_body_with(|input: ParseStream<'_>| {
            let path: syn::ExprPath = input.parse()?;
            let arguments: proc_macro2::Group = input.parse()?;
            input.parse::<Token![->]>()?;
            Ok((
                syn::parse2::<ExprCall>(quote!(#path #arguments))?,
                input.parse::<Type>()?,
            ))
        })?;
        let Expr::Path(path) = &*operation.func else {
            return Err(syn::Error::new(span, "expected a name"));
        };
        let method = super::path::last_name(path).to_string();
        let arguments = self.exprs(&operation.args);
        let (probe, slot) = self.probe(
            span,
            |cx, slot, probe| quote!(#cx.ty(#slot, #probe); (&&#probe).register(#cx);),
        );
        let code = quote!(#probe.of(({ #(#arguments;)* #private::any::<#result>() })));
        let Some(qself) = path.qself.as_ref().filter(|_| name == "dispatch") else {
            return Ok(self.out(span, code, node!(Intrinsic, method, slot, arguments)));
        };
        let (receiver, ty) = (self.slot(), &qself.ty);
        let ask = (qself.position > 0).then(|| quote!(#cx.ask(#path);));
        self.record(quote!(#cx.ty(#receiver, #private::Probe::<#ty>::NEW); #ask));
        Ok(self.out(
            span,
            code,
            node!(Dispatch, method, receiver, slot, arguments),
        ))
    }

    /// `if host!(condition) {..} else {..}`: the host decides, and describes only one branch.
    pub(super) fn host_choice(&mut self, choice: &ExprIf) -> Option<Out> {
        let Expr::Macro(call) = bare(&choice.cond) else {
            return None;
        };
        if self.cx.mode != Mode::Library || macro_name(&call.mac) != "host" {
            return None;
        }
        let (span, holds) = (choice.if_token.span, call.mac.parse_body::<Expr>().ok()?);
        let condition = self.constant(&holds, span, false);
        let mut side = |condition: Expr, walk: &dyn Fn(&mut Self) -> Option<Out>| {
            let first = self.pending.len();
            let out = walk(self);
            let (probes, records) = self.part(first, Some(&condition));
            (probes, records, out)
        };
        let (p, r, then) = side(holds.clone(), &|this| {
            Some(this.block(&choice.then_branch, Self::branch))
        });
        let (q, s, otherwise) = side(syn::parse_quote!(!(#holds)), &|this| {
            choice.else_branch.as_ref().map(|(_, e)| this.branch(e))
        });
        let ((_, label), private) = (self.scopes.enter(None, false), &self.private);
        self.scopes.exit();
        let code = quote!((#label: {
            #p #q
            if #private::any() { break #label (if #condition { #then } else { #otherwise }); }
            #r #s
            #private::stop()
        }));
        let then = then?;
        Some(self.out(span, code, node!(If, condition, then, otherwise)))
    }
}
