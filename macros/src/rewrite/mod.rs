//! The syntax of device code. Indexing is rewritten so that it touches only the part named where it
//! reaches a `SliceMut`. The runtime's `device::access` has the other half.
//!
//! Generated tokens take the span of the place that they stand for, so that panics and errors
//! point where they would have.
//!
//! A macro cannot tell a view from an array, so each index goes through a mode that rustc picks by type, from a
//! second copy of what is indexed that never runs. A method's receiver may have to stay a place, so there the
//! mode copies the element at the view's own index. If a later index has a call in it, which could write to the
//! element, the copy is made at that index instead.

mod forms;
mod known;
mod lasting;
mod mode;
mod places;

use crate::desugar;
use known::Known;
use mode::Usage;
use places::has_index;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, ExprClosure, Item, Macro, Signature, parse_quote};

/// Rewrites a function's body.
pub fn function(attributes: &mut Vec<Attribute>, signature: &Signature, body: &mut Block) {
    // A `const fn` cannot call the traits that the rewritten form uses, nor index a view.
    if signature.constness.is_some() {
        return forms::InConstant.visit_block_mut(body);
    }
    let mut known = Known::default();
    known.visit_signature_mut(&mut signature.clone());
    known.visit_block_mut(body);
    let mut rewriter = Rewriter::new(&known);
    rewriter.visit_block_mut(body);
    if rewriter.changed {
        attributes.extend(allowances());
    }
}

/// Rewrites a closure's body.
pub fn closure(closure: &mut ExprClosure) {
    let mut known = Known::default();
    known.visit_expr_closure_mut(closure);
    let (mut rewriter, body) = (Rewriter::new(&known), &closure.body);
    let mut block: Block = parse_quote!({ #body });
    let written = block.to_token_stream().to_string();
    rewriter.visit_block_mut(&mut block);
    if block.to_token_stream().to_string() != written {
        // A match can have attributes where an expression cannot, and keeps temporaries alive.
        let allowances = allowances();
        *closure.body = parse_quote!({ match () { #(#allowances)* () => #block } });
    }
}

/// The lints that the rewritten code can set off.
fn allowances() -> Vec<Attribute> {
    parse_quote! {
        #[allow(unreachable_code, unused_parens, unused_braces, unused_imports)]
        #[allow(clippy::borrow_deref_ref, clippy::deref_addrof, clippy::double_parens)]
        #[allow(clippy::match_single_binding, clippy::default_trait_access)]
        #[allow(clippy::diverging_sub_expression, clippy::used_underscore_binding, clippy::semicolon_if_nothing_returned)]
        #[allow(clippy::unnecessary_operation, clippy::needless_late_init, clippy::let_unit_value)]
        #[allow(clippy::blocks_in_conditions, clippy::needless_borrow, clippy::explicit_auto_deref)]
    }
}

struct Rewriter<'a> {
    known: &'a Known,
    /// Whether anything was rewritten.
    changed: bool,
    /// The macros in the present statement that were taken for those of their names.
    assumed: Vec<syn::Ident>,
    /// Whether an index was seen that is certainly into a view.
    saw_view: bool,
    /// Errors that are to be put before the present statement.
    errors: TokenStream,
}

impl<'a> Rewriter<'a> {
    fn new(known: &'a Known) -> Self {
        Self {
            known,
            changed: false,
            assumed: Vec::new(),
            saw_view: false,
            errors: TokenStream::new(),
        }
    }

    fn assume(&mut self, call: &Macro) {
        self.assumed.extend(call.path.get_ident().cloned());
    }
}

fn is_compound(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Expr::Macro(call) = expr
            && let Some(plain) = forms::plain(&call.mac)
        {
            self.assume(&call.mac);
            (*expr, self.changed) = (plain, true);
        }
        forms::unroll(expr);
        // An item of a list can have a `#[cfg]`, which has to stay outermost.
        if let Expr::Index(syn::ExprIndex { attrs, .. }) | Expr::Field(syn::ExprField { attrs, .. }) =
            expr
            && !attrs.is_empty()
        {
            let attributes = std::mem::take(attrs);
            self.visit_expr_mut(expr);
            return *expr = Expr::Verbatim(quote!(#(#attributes)* (#expr)));
        }
        let mut replacement = None;
        match expr {
            Expr::Assign(assign) => match desugar::destructuring(assign) {
                Some(mut plain) => {
                    let earlier = std::mem::take(&mut self.changed);
                    self.visit_expr_mut(&mut plain);
                    replacement = self.changed.then_some(plain);
                    self.changed |= earlier;
                }
                None => {
                    replacement = self.write(&mut assign.left, &assign.eq_token, &mut assign.right)
                }
            },
            Expr::Binary(binary) if is_compound(&binary.op) => {
                replacement = self.write(&mut binary.left, &binary.op, &mut binary.right);
            }
            // An item that is itself a `&mut` may be reborrowed from here.
            Expr::Index(index) if !has_index(&index.expr) => {
                self.receiver(expr, "");
            }
            Expr::Index(_) | Expr::Field(_) => _ = self.read(expr, ""),
            Expr::Reference(borrow) if borrow.mutability.is_none() => {
                _ = self.read(&mut borrow.expr, "")
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => _ = self.place(expr, Usage::Locate),
            Expr::MethodCall(call) => {
                let measures = call.method == "len" || call.method == "is_empty";
                self.receiver(&mut call.receiver, if measures { "#" } else { "" });
                call.args.iter_mut().for_each(|e| self.visit_expr_mut(e));
            }
            Expr::Call(call) => {
                self.receiver(&mut call.func, "");
                call.args.iter_mut().for_each(|e| self.visit_expr_mut(e));
            }
            Expr::Let(binding) => self.scrutinee(&mut binding.expr, [&*binding.pat].into_iter()),
            Expr::Match(choice) => {
                self.scrutinee(&mut choice.expr, choice.arms.iter().map(|arm| &arm.pat));
                choice
                    .arms
                    .iter_mut()
                    .for_each(|arm| self.visit_arm_mut(arm));
            }
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            Expr::Macro(call)
                if forms::standard_name(&call.mac).is_some_and(|it| it == "atomic") =>
            {
                self.assume(&call.mac);
                replacement = self.atomic(&call.mac);
            }
            Expr::Const(_) => forms::InConstant.visit_expr_mut(expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        if let Some(replacement) = replacement {
            *expr = replacement;
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = std::mem::take(&mut self.assumed);
        for mut statement in std::mem::take(&mut block.stmts) {
            let attributes = forms::take_attributes(&mut statement);
            forms::expose(&mut statement);
            let kept = match &mut statement {
                syn::Stmt::Local(local) => lasting::name_temporaries(local),
                _ => TokenStream::new(),
            };
            self.visit_stmt_mut(&mut statement);
            forms::put_attributes(&mut statement, attributes);
            let assumed = std::mem::take(&mut self.assumed);
            block
                .stmts
                .extend((!assumed.is_empty()).then(|| forms::check_names(&assumed)));
            let before = [std::mem::take(&mut self.errors), kept].into_iter();
            let before = before.filter(|it| !it.is_empty()).map(Item::Verbatim);
            block.stmts.extend(before.map(syn::Stmt::Item));
            block.stmts.push(statement);
        }
        self.assumed = outer;
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local
            .attrs
            .iter_mut()
            .for_each(|it| self.visit_attribute_mut(it));
        if let Some(init) = &mut local.init {
            self.scrutinee(&mut init.expr, [&local.pat].into_iter());
            init.diverge
                .iter_mut()
                .for_each(|e| self.visit_expr_mut(&mut e.1));
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if desugar::macro_name(call) == "stringify" {
            return;
        }
        let earlier = std::mem::take(&mut self.changed);
        let saw_view = std::mem::take(&mut self.saw_view);
        let name = forms::standard_name(call).unwrap_or_default();
        let tokens = if name == "matches" {
            desugar::matches_arguments(call)
                .ok()
                .and_then(|(scrutinee, arm)| {
                    let mut choice = syn::parse2(quote!(match (#scrutinee) { #arm => () })).ok()?;
                    self.visit_expr_mut(&mut choice);
                    let Expr::Match(choice) = choice else {
                        return None;
                    };
                    let (scrutinee, arm) = (&choice.expr, choice.arms.first()?);
                    let (pattern, guard) = (&arm.pat, arm.guard.iter().map(|guard| &guard.1));
                    Some(quote!(#scrutinee, #pattern #(if #guard)*))
                })
        } else if name.starts_with("addr_of") {
            call.parse_body().ok().map(|mut place| {
                self.place(&mut place, Usage::Locate);
                place.into_token_stream()
            })
        } else {
            desugar::arguments(call).ok().map(|mut arguments| {
                let text = match (name.ends_with("assert"), &arguments[..]) {
                    (true, [condition]) => vec![crate::assertion::text(condition)],
                    _ => vec![],
                };
                arguments.iter_mut().for_each(|e| self.visit_expr_mut(e));
                quote!(#(#arguments),* #(, "{}", #text)*)
            })
        };
        // Any other macro may look at how its arguments are written, so they change only if they must.
        self.changed &= !name.is_empty() || self.saw_view;
        if let Some(tokens) = tokens.filter(|_| self.changed) {
            call.tokens = tokens;
            if !name.is_empty() {
                self.assume(call);
            }
        }
        self.changed |= earlier;
        self.saw_view |= saw_view;
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        crate::device::mark_inner(item);
    }

    /// A loop has lost its own by now.
    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        if attribute.path().is_ident("unroll") {
            let error = syn::Error::new_spanned(
                &attribute,
                "`#[unroll]` goes on a `for`, `while` or `loop`",
            );
            self.errors.extend(error.into_compile_error());
            *attribute = parse_quote!(#[allow(unused)]);
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}
