//! Patterns. Whether a name is a variable, a variant or a constant is guessed from its case.

use super::construct::member_name;
use super::literal::literal;
use super::node::{Node, node};
use super::scope::in_copy;
use super::{Out, Walker};
use crate::desugar::bare;
use crate::generics::text;
use crate::known;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, Pat, PatIdent, Path, RangeLimits, UnOp};

#[derive(Clone, Copy)]
struct Position {
    /// Where the whole pattern's variables start in the scope.
    first: usize,
    /// Whether the pattern can fail, and so could hold a constant.
    refutable: bool,
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name
            .subpat
            .as_ref()
            .is_some_and(|(_, inner)| is_rest(inner)),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

fn variant_name(path: &Path) -> String {
    path.segments
        .last()
        .map_or(String::new(), |last| text(&last.ident))
}

impl Walker<'_> {
    pub(super) fn pattern(&mut self, pattern: &Pat) -> Out {
        let (first, refutable) = (self.scopes.depth(), true);
        self.sub_pattern(pattern, Position { first, refutable })
    }

    pub(super) fn irrefutable(&mut self, pattern: &Pat) -> Out {
        let (first, refutable) = (self.scopes.depth(), false);
        self.sub_pattern(pattern, Position { first, refutable })
    }

    fn sub_pattern(&mut self, pattern: &Pat, at: Position) -> Out {
        let same = |node| Out {
            code: pattern.to_token_stream(),
            node,
        };
        let (code, node) = match pattern {
            Pat::Wild(_) | Pat::Rest(_) => return same(node!(Wild)),
            Pat::Ident(name) => return self.name_pattern(name, at),
            Pat::Path(path) => return same(self.path_pattern(path, &path.path)),
            Pat::Lit(lit) => return same(self.value_pattern(&Expr::Lit(lit.clone()))),
            Pat::Range(range) => {
                let [low, high] =
                    [&range.start, &range.end].map(|e| e.as_ref().map(|e| self.value_pattern(e)));
                return same(node!(
                    Range,
                    low,
                    high,
                    matches!(range.limits, RangeLimits::Closed(_))
                ));
            }
            Pat::Paren(paren) => {
                let inner = self.sub_pattern(&paren.pat, at);
                (quote!((#inner)), inner.node)
            }
            Pat::Reference(reference) => {
                let (mutability, inner) =
                    (reference.mutability, self.sub_pattern(&reference.pat, at));
                (quote!(&#mutability (#inner)), node!(Reference, inner))
            }
            Pat::Or(or) => {
                let cases: Vec<_> = or
                    .cases
                    .iter()
                    .map(|case| self.sub_pattern(case, at))
                    .collect();
                (quote!(#(#cases)|*), node!(Or, cases))
            }
            Pat::Tuple(tuple) => {
                let (parts, before, _, after) = self.sequence(&tuple.elems, at);
                (quote!((#(#parts,)*)), node!(Positional, "", before, after))
            }
            Pat::TupleStruct(tuple) => {
                let (path, (parts, before, _, after)) =
                    (&tuple.path, self.sequence(&tuple.elems, at));
                (
                    quote!(#path(#(#parts),*)),
                    node!(Positional, variant_name(path), before, after),
                )
            }
            Pat::Slice(slice) => {
                let (parts, before, rest, after) = self.sequence(&slice.elems, at);
                (quote!([#(#parts),*]), node!(Slice, before, rest, after))
            }
            Pat::Struct(record) => {
                record
                    .fields
                    .iter()
                    .for_each(|field| self.check_attributes(&field.attrs));
                let members: Vec<_> = record.fields.iter().map(|field| &field.member).collect();
                let parts: Vec<_> = record
                    .fields
                    .iter()
                    .map(|f| self.sub_pattern(&f.pat, at))
                    .collect();
                let (path, rest) = (&record.path, &record.rest);
                let code = quote!(#path { #(#members: #parts,)* #rest });
                let fields: Vec<_> = members.into_iter().map(member_name).zip(parts).collect();
                (code, node!(Named, variant_name(path), fields))
            }
            _ => {
                return self.refuse(
                    pattern,
                    "this kind of pattern cannot be used in device code; write it out",
                );
            }
        };
        Out { code, node }
    }

    /// The parts of a sequence, and their syntax before, at and after its `..`.
    fn sequence<'p>(
        &mut self,
        patterns: impl IntoIterator<Item = &'p Pat> + Copy,
        at: Position,
    ) -> (Vec<Out>, Vec<Node>, Option<Node>, Vec<Node>) {
        let parts: Vec<_> = patterns
            .into_iter()
            .map(|part| self.sub_pattern(part, at))
            .collect();
        let rest = patterns
            .into_iter()
            .position(is_rest)
            .unwrap_or(parts.len());
        let mut nodes = parts.iter().map(|part| part.node.clone());
        let before = nodes.by_ref().take(rest).collect();
        let (rest, after) = (nodes.next(), nodes.collect());
        (parts, before, rest, after)
    }

    fn name_pattern(&mut self, pattern: &PatIdent, at: Position) -> Out {
        let PatIdent {
            by_ref,
            mutability,
            ident,
            subpat,
            ..
        } = pattern;
        let plain = by_ref.is_none() && mutability.is_none() && subpat.is_none();
        if plain && at.refutable && known::is_capitalized(ident) {
            let node = self.path_pattern(ident, &ident.clone().into());
            return Out {
                code: ident.to_token_stream(),
                node,
            };
        }
        let (id, name) = (self.scopes.bind(ident, at.first), in_copy(ident));
        let inner = subpat
            .as_ref()
            .map(|(_, inner)| self.sub_pattern(inner, at));
        // `name @ _` is an error if the name is in fact that of a constant.
        let rest = inner.as_ref().map_or(quote!(_), |inner| inner.code.clone());
        Out {
            code: quote!(#by_ref #mutability #name @ #rest),
            node: node!(
                Bind,
                id,
                text(ident),
                mutability.is_some(),
                by_ref.is_some(),
                inner
            ),
        }
    }

    fn path_pattern(&mut self, pattern: impl ToTokens, path: &Path) -> Node {
        let name = &path.segments[path.segments.len() - 1].ident;
        let one_letter = path.segments.len() > 1 && name.to_string().len() == 1;
        if known::is_camel_case(name) || one_letter {
            return node!(
                Positional,
                text(name),
                Vec::<Node>::new(),
                Vec::<Node>::new()
            );
        }
        node!(Constant, self.constant_probe(pattern, name.span(), false).1)
    }

    /// A literal, or the end of a range.
    fn value_pattern(&mut self, value: &Expr) -> Node {
        let (negative, inner) = match bare(value) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => (true, bare(&unary.expr)),
            other => (false, other),
        };
        match inner {
            Expr::Lit(lit) => match literal(&lit.lit, negative) {
                Some((literal, _)) => node!(Literal, literal),
                None => {
                    self.refuse(lit, "this literal cannot be matched in device code")
                        .node
                }
            },
            _ => node!(Constant, self.constant_probe(value, value.span(), false).1),
        }
    }
}
