//! The forms that only the device library can use. `docs/architecture.md` explains them.

use super::node::node;
use super::{Out, Walker};
use crate::desugar::{bare, macro_name};
use crate::device::Mode;
use proc_macro2::{Group, Ident, Span};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Expr, ExprCall, ExprIf, ExprIndex, ExprMethodCall, ExprPath, Macro, Token, Type};

impl Walker<'_> {
    pub(super) fn library_macro(
        &mut self,
        name: &str,
        call: &Macro,
        span: Span,
    ) -> syn::Result<Out> {
        if name == "describe" {
            let (syn::ExprClosure { inputs, body, .. }, cx) = (call.parse_body()?, &self.recorder);
            self.record(quote!({ let #inputs = &mut *#cx; #body; }));
            return Ok(self.unit(span));
        }
        let short = call.parse_body_with(|input: ParseStream<'_>| {
            let (form, breaks): (_, Option<Token![else]>) = (input.parse()?, input.parse()?);
            Ok((form, breaks.and(input.parse::<Option<Token![break]>>()?)))
        });
        match &short {
            Ok((Expr::MethodCall(step), Some(_))) => return Ok(self.step(step, "break", span)),
            Ok((Expr::MethodCall(outer), None)) => {
                return Ok(match &*outer.receiver {
                    Expr::MethodCall(step) if outer.method == "unwrap_unchecked" => {
                        self.step(step, "never", span)
                    }
                    _ => self.step(outer, "none", span),
                });
            }
            Ok((Expr::Try(attempt), None)) if let Expr::MethodCall(step) = &*attempt.expr => {
                return Ok(self.step(step, "return", span));
            }
            Ok((Expr::Index(index), None)) => return Ok(self.unchecked_index(index, span)),
            _ => {}
        }
        let (path, arguments, result) = call.parse_body_with(|input: ParseStream<'_>| {
            let (path, arguments): (ExprPath, Group) = (input.parse()?, input.parse()?);
            let result = match input.parse::<Option<Token![->]>>()? {
                Some(_) => input.parse()?,
                None => Type::Verbatim(quote!(_)),
            };
            let call: ExprCall = syn::parse2(quote!(f #arguments))?;
            Ok((path, call.args, result))
        })?;
        let (cx, private) = (self.recorder.clone(), self.private.clone());
        let method = super::path::last_name(&path).to_string();
        let arguments = self.exprs(&arguments);
        if method == "stand_in" {
            let (probe, slot) = self.probe(
                span,
                |cx, slot, probe| quote!(#cx.stands_for(#slot, #probe);),
            );
            let code = quote!(#probe.stand_in(#(#arguments),*));
            return Ok(self.out(span, code, node!(Intrinsic, "same", slot, arguments)));
        }
        let (probe, slot) = self.result_probe(span);
        let code = quote!(#probe.of(({ #(#arguments;)* #private::any::<#result>() })));
        let Some(qself) = path.qself.as_ref().filter(|_| name == "dispatch") else {
            return Ok(self.out(span, code, node!(Intrinsic, method, slot, arguments)));
        };
        let (receiver, ty) = (self.slot(), &qself.ty);
        let ask = (qself.position > 0).then(|| quote!(#cx.ask(#path);));
        self.record(quote!(#cx.ty(#receiver, #private::Probe::<#ty>::NEW); #ask));
        let node = node!(Dispatch, method, receiver, slot, arguments);
        Ok(self.out(span, code, node))
    }

    fn result_probe(&mut self, span: Span) -> (Ident, usize) {
        self.probe(
            span,
            |cx, slot, probe| quote!(#cx.ty(#slot, #probe); (&&#probe).register(#cx);),
        )
    }

    /// `dispatch!(iterator.next(..))`: the receiver is a place, and `Probe` has the signature.
    /// `otherwise` says what happens if there is no item.
    fn step(&mut self, step: &ExprMethodCall, otherwise: &str, span: Span) -> Out {
        let (method, place) = (&step.method, self.expr(&step.receiver));
        let borrow = node!(Borrow, method != "len", place);
        let mut arguments = vec![self.out(span, quote!(&#place), borrow)];
        arguments.extend(self.exprs(&step.args));
        let (iterator, receiver) =
            self.probe(span, |cx, slot, probe| quote!(#cx.iterator(#slot, #probe);));
        let (probe, slot) = self.result_probe(span);
        let unwrap = (otherwise != "none").then(|| quote!(.unwrap()));
        let code = quote!(#probe.of(#iterator.#method(#(#arguments),*) #unwrap));
        let node = match method == "len" {
            true => node!(Dispatch, "len", receiver, slot, arguments),
            false => node!(
                Intrinsic,
                format!("{method} or {otherwise}"),
                slot,
                arguments
            ),
        };
        self.out(span, code, node)
    }

    /// `intrinsic!(items[index])`: the place, with no bounds check.
    fn unchecked_index(&mut self, index: &ExprIndex, span: Span) -> Out {
        let arguments = self.exprs([&*index.expr, &*index.index]);
        let ((probe, slot), items, key) = (self.result_probe(span), &arguments[0], &arguments[1]);
        let code = quote!(#probe.of(&mut #items[#key]));
        let node = node!(Intrinsic, "subscript_unchecked", slot, arguments);
        let reference = self.out(span, code, node);
        self.out(span, quote!((*#reference)), node!(Deref, reference))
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
        let condition = self.constant(quote!((#holds)), span, false);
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
