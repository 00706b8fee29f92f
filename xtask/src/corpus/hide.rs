//! Makes an example's literals into values that are known only when it runs.
//!
//! Otherwise the optimisers would work out most examples, and leave an empty kernel. `black_box`
//! would stop only rustc's, so each literal goes through a function of `programs/hidden.rs`.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lit, Token, parse_quote};

/// `None` if there are none. The result may not compile, as when a constant is borrowed for long.
pub fn literals(code: &str) -> Option<String> {
    let mut file = syn::parse_file(code).ok()?;
    let before = file.to_token_stream().to_string();
    Hider.visit_file_mut(&mut file);
    Some(file.to_token_stream().to_string()).filter(|after| *after != before)
}

struct Hider;

impl VisitMut for Hider {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        // `-128i8` is a value, and `128i8` is not.
        let unsigned = match &*expression {
            Expr::Unary(it) if matches!(it.op, syn::UnOp::Neg(_)) => &it.expr,
            other => other,
        };
        if let Expr::Lit(literal) = unsigned {
            *expression = match literal.lit {
                Lit::Str(_) => parse_quote!(crate::hidden::text(#expression)),
                Lit::ByteStr(_) | Lit::CStr(_) => parse_quote!(crate::hidden::place(#expression)),
                _ => parse_quote!(crate::hidden::scalar(#expression)),
            };
            return;
        }
        match expression {
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let operands = match call.path.get_ident().map(ToString::to_string).as_deref() {
            Some("assert") => 1,
            Some("assert_eq" | "assert_ne") => 2,
            _ => return,
        };
        if let Ok(mut all) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            (all.iter_mut().take(operands)).for_each(|it| self.visit_expr_mut(it));
            call.tokens = all.to_token_stream();
        }
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        match item {
            syn::Item::Fn(function) if function.sig.constness.is_some() => {}
            syn::Item::Const(_) | syn::Item::Static(_) | syn::Item::Enum(_) => {}
            _ => visit_mut::visit_item_mut(self, item),
        }
    }

    // Literals in these have to stay constants.
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_impl_item_const_mut(&mut self, _: &mut syn::ImplItemConst) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_literals_that_need_not_be_constants_are_hidden() {
        let code = r#"fn f() { let a: [i8; 2] = [-1; 2]; assert!(g::<3>("b"), "c"); }"#;
        let hidden = super::literals(code)
            .unwrap()
            .replace("crate :: hidden ::", "");
        let expected = r#"fnf(){leta:[i8;2]=[scalar(-1);2];assert!(g::<3>(text("b")),"c");}"#;
        assert_eq!(hidden.replace(' ', ""), expected);
        assert_eq!(super::literals("const A: u8 = 1;"), None);
    }
}
