//! Tuples, structs, variants and ranges, which are all built from named fields.

use super::node::node;
use super::{Out, Walker};
use crate::generics::text;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ExprRange, ExprStruct, Member, RangeLimits};

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => text(name),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Walker<'_> {
    pub(super) fn construct(
        &mut self,
        span: Span,
        code: TokenStream,
        variant: &str,
        fields: Vec<(String, Out)>,
        base: Option<Out>,
    ) -> Out {
        let (probe, slot) = self.built_probe(span);
        let node = node!(Construct, slot, variant, fields, base);
        self.out(span, quote!(#probe.of(#code)), node)
    }

    pub(super) fn struct_literal(&mut self, literal: &ExprStruct, span: Span) -> Out {
        literal
            .fields
            .iter()
            .for_each(|field| self.check_attributes(&field.attrs));
        let values = self.exprs(literal.fields.iter().map(|field| &field.expr));
        let base = literal.rest.as_ref().map(|base| self.expr(base));
        let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
        let (path, rest) = (&literal.path, base.iter());
        let code = quote!(#path { #(#members: #values,)* #(..#rest)* });
        let name = path
            .segments
            .last()
            .map_or(String::new(), |last| text(&last.ident));
        let fields = members.into_iter().map(member_name).zip(values).collect();
        self.construct(span, code, &name, fields, base)
    }

    pub(super) fn range(&mut self, range: &ExprRange, span: Span) -> Out {
        let [from, to] = [&range.start, &range.end].map(|end| end.as_ref().map(|e| self.expr(e)));
        let limits = range.limits.to_token_stream();
        let code = quote!(#from #limits #to);
        let closed = matches!(range.limits, RangeLimits::Closed(_)) && from.is_some();
        let fresh = node!(Literal, node!(Bool, false), node!(Evident));
        let exhausted = closed.then(|| self.out(span, TokenStream::new(), fresh));
        let fields = [("start", from), ("end", to), ("exhausted", exhausted)].into_iter();
        let fields = fields.filter_map(|(name, value)| Some((name.to_owned(), value?)));
        self.construct(span, code, "", fields.collect(), None)
    }
}

pub fn numbered(parts: Vec<Out>) -> Vec<(String, Out)> {
    let named = |(index, part): (usize, _)| (index.to_string(), part);
    parts.into_iter().enumerate().map(named).collect()
}
