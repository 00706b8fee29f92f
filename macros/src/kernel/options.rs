//! The options in `#[kernel(..)]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Expr, LitStr};

#[derive(Default)]
pub struct Options {
    max_threads: Option<Expr>,
    min_blocks: Option<Expr>,
    cluster: Option<Expr>,
    fmad: bool,
    fast_math: bool,
    pub unchecked: Option<Span>,
    pub name: Option<LitStr>,
    pub foreign: Option<crate::foreign::Foreign>,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        let (mut options, mut seen) = (Self::default(), Vec::new());
        let parser = syn::meta::parser(|meta| {
            let name = meta
                .path
                .get_ident()
                .map_or(String::new(), ToString::to_string);
            if seen.contains(&name) {
                return Err(meta.error(format!("`{name}` is given twice; remove one")));
            }
            options.set(&name, &meta)?;
            seen.push(name);
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(options)
    }

    fn set(&mut self, name: &str, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let value = |example| {
            meta.value()
                .map_err(|_| meta.error(format!("write `{name} = {example}`")))
        };
        match name {
            "max_threads" => self.max_threads = Some(count(value("256")?.parse()?, name, 1024)?),
            "min_blocks" => self.min_blocks = Some(count(value("2")?.parse()?, name, 32)?),
            "cluster" => self.cluster = Some(count(value("2")?.parse()?, name, 8)?),
            "fmad" => self.fmad = true,
            "fast_math" => self.fast_math = true,
            "unchecked" => self.unchecked = Some(syn::spanned::Spanned::span(&meta.path)),
            "name" => self.name = Some(super::symbol::check(value("\"my_kernel\"")?.parse()?)?),
            _ => {
                return Err(meta.error(
                    "unknown option; a kernel takes `max_threads = N`, `min_blocks = N`, `cluster = N`, \
                     `fmad`, `fast_math`, `unchecked` and `name = \"..\"`",
                ));
            }
        }
        Ok(())
    }

    /// Their fields of a `Definition`.
    pub fn fields(&self) -> TokenStream {
        let (fmad, fast_math, unchecked) = (self.fmad, self.fast_math, self.unchecked.is_some());
        let [max_threads, min_blocks, cluster] =
            [&self.max_threads, &self.min_blocks, &self.cluster].map(|it| optional(it.as_ref()));
        quote! {
            max_threads: #max_threads,
            min_blocks: #min_blocks,
            cluster: #cluster,
            fmad: #fmad,
            fast_math: #fast_math,
            unchecked: #unchecked,
        }
    }
}

fn optional(count: Option<&Expr>) -> TokenStream {
    count.map_or(
        quote!(::core::option::Option::None),
        |count| quote!(::core::option::Option::Some((#count) as u32)),
    )
}

/// A count can be any constant expression, but only a literal can be checked here.
fn count(mut value: Expr, name: &str, most: u32) -> syn::Result<Expr> {
    syn::visit_mut::VisitMut::visit_expr_mut(&mut crate::fragments::Parenthesize, &mut value);
    match crate::desugar::bare(&value) {
        Expr::Lit(lit) => match &lit.lit {
            syn::Lit::Int(int)
                if int
                    .base10_parse()
                    .is_ok_and(|n: u32| (1..=most).contains(&n)) =>
            {
                Ok(value)
            }
            _ => Err(syn::Error::new_spanned(
                lit,
                format!("`{name}` must be a number from 1 to {most}"),
            )),
        },
        _ => Ok(value),
    }
}
