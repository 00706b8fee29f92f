//! Literals.

use super::node::{Node, node};
use super::{Out, Walker};
use quote::quote;
use syn::Lit;

/// The syntax of a literal, and whether its type is for rustc to say.
pub fn literal(lit: &Lit, negative: bool) -> Option<(Node, bool)> {
    let float = |digits: &str| {
        let sign = if negative { "-" } else { "" };
        (node!(Float, format!("{sign}{digits}")), true)
    };
    Some(match lit {
        Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
        Lit::Int(int) => {
            let digits = int.base10_digits();
            let magnitude: u128 = digits.trim_start_matches('-').parse().ok()?;
            (
                node!(Integer, negative != digits.starts_with('-'), magnitude),
                true,
            )
        }
        Lit::Float(real) => float(real.base10_digits()),
        Lit::Byte(byte) => (node!(Integer, false, u128::from(byte.value())), true),
        Lit::Bool(flag) => (node!(Bool, flag.value), false),
        Lit::Char(c) => (node!(Char, u32::from(c.value())), false),
        Lit::Str(string) => (node!(Str, string.value()), false),
        Lit::ByteStr(bytes) => {
            let bytes: Vec<_> = bytes.value().into_iter().map(u32::from).collect();
            (node!(Bytes, bytes), false)
        }
        _ => return None,
    })
}

impl Walker<'_> {
    pub(super) fn literal(&mut self, lit: &Lit, minus: Option<&syn::Token![-]>) -> Out {
        let span = minus.map_or(lit.span(), |minus| minus.span);
        let Some((value, numeric)) = literal(lit, minus.is_some()) else {
            return self.refuse(
                lit,
                "this literal cannot be used in device code; use a number or a string",
            );
        };
        let code = quote!((#minus #lit));
        let (code, ty) = match self.cast.take() {
            _ if !numeric => (code, node!(Evident)),
            // A probe would hide the cast from the literal, and so change its type and value.
            Some(slot) if lit.suffix().is_empty() && !matches!(lit, Lit::Byte(_)) => {
                (code, node!(CastTo, slot))
            }
            _ => {
                let (probe, slot) = self.type_probe(span);
                (quote!(#probe.of(#minus #lit)), node!(Probed, slot))
            }
        };
        self.out(span, code, node!(Literal, value, ty))
    }
}
