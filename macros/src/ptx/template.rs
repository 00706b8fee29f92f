//! The placeholders in a template, which are those of `asm!`.

use super::Operand;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Lit, LitStr, Token, UnOp};

/// Whether a line comes next.
pub fn is_next(input: ParseStream<'_>) -> bool {
    input.peek(LitStr) || input.fork().parse::<syn::Macro>().is_ok()
}

/// A string literal, or a `concat!` of them.
pub fn line(input: ParseStream<'_>) -> syn::Result<LitStr> {
    if input.peek(LitStr) || !is_next(input) {
        let message = "`ptx!` starts with its template, as string literals";
        return input.parse().map_err(|e| Error::new(e.span(), message));
    }
    let call: Expr = input.parse()?;
    Ok(LitStr::new(&text(&call)?, call.span()))
}

/// A macro cannot have rustc expand another, so this does the work of those that it knows.
fn text(part: &Expr) -> syn::Result<String> {
    let is = |call: &syn::ExprMacro, name| {
        call.mac
            .path
            .segments
            .last()
            .is_some_and(|it| it.ident == name)
    };
    Ok(match crate::desugar::bare(part) {
        Expr::Macro(call) if is(call, "concat") => {
            let parts = call
                .mac
                .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
            parts.iter().map(text).collect::<syn::Result<_>>()?
        }
        Expr::Macro(call) if is(call, "stringify") => call.mac.tokens.to_string(),
        Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => format!("-{}", text(&it.expr)?),
        Expr::Lit(it) if let Lit::Str(it) = &it.lit => it.value(),
        Expr::Lit(it) if let Lit::Char(it) = &it.lit => it.value().into(),
        Expr::Lit(it) if let Lit::Int(it) = &it.lit => it.base10_digits().into(),
        Expr::Lit(it) if let Lit::Float(it) = &it.lit => it.base10_digits().into(),
        _ => {
            let message = "a template can have only literals, `concat!` and `stringify!`; pass a number as a `const` operand";
            return Err(Error::new_spanned(part, message));
        }
    })
}

/// Cuts the lines into pieces of text, each with the operand that follows it.
pub fn parse(lines: &[LitStr], operands: &[Operand]) -> syn::Result<Vec<(String, Option<usize>)>> {
    let (mut pieces, mut text, mut next) = (Vec::new(), String::new(), 0..);
    for (number, line) in lines.iter().enumerate() {
        let (value, refuse) = (line.value(), |problem: &str| {
            Error::new(line.span(), problem)
        });
        if let Some(odd) = value.chars().find(|&c| !c.is_ascii() || c == '\0') {
            return Err(refuse(&format!(
                "PTX is ASCII text, and cannot hold {odd:?}"
            )));
        }
        text.extend((number > 0).then_some('\n'));
        let mut rest = value.as_str();
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = rest[at..].split_at(1);
            text += &rest[..at];
            if let Some(after) = after.strip_prefix(brace) {
                text += brace;
                rest = after;
                continue;
            }
            let Some((key, after)) = after.split_once('}').filter(|_| brace == "{") else {
                return Err(refuse(
                    "a brace of PTX's own is written twice, as `{{` or `}}`",
                ));
            };
            let index = match key.trim() {
                "" => next.next(),
                key => key.parse().ok().or_else(|| named(operands, key)),
            };
            let Some(index) = index.filter(|&index| index < operands.len()) else {
                return Err(refuse(&format!(
                    "there is no operand for `{{{key}}}`; a brace of PTX's own is written twice"
                )));
            };
            pieces.push((std::mem::take(&mut text), Some(index)));
            rest = after;
        }
        text += rest;
    }
    pieces.push((text, None));
    for (index, Operand { name, span, .. }) in operands.iter().enumerate() {
        if name
            .as_ref()
            .is_some_and(|name| named(operands, &name.to_string()) != Some(index))
        {
            return Err(Error::new(*span, "an earlier operand has this name"));
        } else if pieces.iter().all(|piece| piece.1 != Some(index)) {
            return Err(Error::new(*span, "the template does not use this operand"));
        }
    }
    Ok(pieces)
}

fn named(operands: &[Operand], key: &str) -> Option<usize> {
    let has_key = |operand: &Operand| operand.name.as_ref().is_some_and(|name| name == key);
    operands.iter().position(has_key)
}
