//! The options that name a file, and something in it.

use super::file::{Format, Settings};
use super::has_include::QUESTION;
use super::signature::Described;
use crate::errors::Errors;
use crate::generics::text;
use crate::invocation::private;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, LitStr, Meta, Token};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Kernel,
    Function,
    Variable,
}

pub struct Options {
    pub role: Role,
    file: Settings,
    /// The file's path as it is written, so that rustc tracks any `env!` in it.
    written: Expr,
    pub path: Option<LitStr>,
    pub symbol: Option<LitStr>,
    pub cooperative: bool,
    /// Those that Rust kernels have too.
    pub others: TokenStream,
}

pub fn is_foreign(options: &TokenStream) -> bool {
    let names_file = |token| matches!(token, TokenTree::Ident(word) if Format::named(&word.to_string()).is_some());
    options.clone().into_iter().any(names_file)
}

impl Options {
    pub fn parse(tokens: TokenStream, role: Role) -> syn::Result<Options> {
        let (mut file, mut path, mut symbol) = (None, None, None);
        let (mut defines, mut folders, mut flags) = (Vec::new(), Vec::new(), Vec::new());
        let (mut others, mut seen, mut for_source) = (TokenStream::new(), Vec::new(), None);
        for meta in Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens)? {
            let name = meta
                .path()
                .get_ident()
                .map_or(String::new(), Ident::to_string);
            let refuse = |message: &str| Err(syn::Error::new_spanned(meta.path(), message));
            let value = || meta.require_name_value().map(|pair| &pair.value);
            match &*name {
                _ if seen.contains(&name) => {
                    return refuse(&format!("`{name}` is given twice; remove one"));
                }
                _ if let Some(format) = Format::named(&name) => {
                    if role == Role::Function && matches!(format, Format::Cubin | Format::Fatbin) {
                        return refuse(
                            "a device function comes from `source` or from relocatable `ptx`",
                        );
                    }
                    if file.replace((format, value()?.clone())).is_some() {
                        return refuse("a declaration names one file; remove one");
                    }
                }
                "path" => {
                    path = Some(checked(
                        value()?,
                        is_path,
                        "`path` is a C++ name, such as \"ns::k\" or \"k<char, 4>\"",
                    )?)
                }
                "name" => {
                    symbol = Some(checked(
                        value()?,
                        is_symbol,
                        "`name` is an exact symbol; for a name in a namespace, use `path`",
                    )?)
                }
                "defines" => {
                    defines = list(
                        value()?,
                        is_define,
                        "a define is one line, such as \"FAST\" or \"TILE=16\"",
                    )?
                }
                "include" => folders = list(value()?, |_| true, "")?,
                "options" => flags = compiler_options(value()?, role)?,
                "max_threads" if role == Role::Kernel => others.extend(quote!(#meta,)),
                "cooperative" if role == Role::Kernel => drop(meta.require_path_only()?),
                _ => {
                    let more = if role == Role::Kernel {
                        ", `max_threads`, `cooperative`"
                    } else {
                        ""
                    };
                    return refuse(&format!(
                        "unknown option; beside its file, a foreign declaration takes `path`, `name`{more}, \
                         and for source `defines`, `include` and `options`"
                    ));
                }
            }
            if matches!(&*name, "defines" | "include" | "options") {
                for_source = Some(meta.path().span());
            }
            seen.push(name);
        }
        let (format, written) = file.ok_or_else(|| {
            syn::Error::new(Span::call_site(), "name a file, as in `source = \"k.cu\"`")
        })?;
        if let Some(span) = for_source.filter(|_| format != Format::Source) {
            return Err(syn::Error::new(
                span,
                "only `source` is compiled; give this to the compiler that makes the file",
            ));
        }
        let file = Settings {
            format,
            path: string(&written)?,
            folders,
            defines: defines
                .iter()
                .map(|define| after_define(&define.value()))
                .collect(),
            options: flags.iter().map(LitStr::value).collect(),
        };
        if let Some(define) =
            (defines.iter().chain(&flags)).find(|it| it.value().contains(QUESTION))
        {
            let problem =
                "`__has_include` would find no local header from here; ask in the file itself";
            return Err(syn::Error::new(define.span(), problem));
        }
        let cooperative = seen.iter().any(|name| name == "cooperative");
        Ok(Options {
            role,
            file,
            written,
            path,
            symbol,
            cooperative,
            others,
        })
    }

    /// Declares the static `__ITEM`, and embeds the file.
    pub fn item(&self, name: &Ident, described: &Described) -> syn::Result<TokenStream> {
        let (private, at, name) = (private(), name.span().unwrap(), text(name));
        let (source, line, column) = (at.file(), at.line() as u32, at.column() as u32);
        let (file, written, role) = (
            self.file.embed()?,
            &self.written,
            format_ident!("{}", format!("{:?}", self.role)),
        );
        let fields = described.fields();
        let [path, symbol] = [&self.path, &self.symbol].map(|text| match text {
            Some(text) => quote!(::core::option::Option::Some(#text)),
            None => quote!(::core::option::Option::None),
        });
        Ok(quote! {
            const _: &str = #written;
            static __ITEM: #private::foreign::Item = #private::foreign::Item {
                file: &#file,
                role: #private::foreign::Role::#role,
                name: #name,
                path: #path,
                symbol: #symbol,
                location: #private::Location { file: #source, line: #line, column: #column },
                #fields
            };
        })
    }
}

/// A literal, or `concat!` and `env!` of those, with which a build script's output is named.
fn string(expr: &Expr) -> syn::Result<LitStr> {
    let text = match crate::desugar::bare(expr) {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => return Ok(text.clone()),
        Expr::Macro(call)
            if let name @ ("concat" | "env") = &*crate::desugar::macro_name(&call.mac) =>
        {
            let parts = call
                .mac
                .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
            let parts = parts
                .iter()
                .map(|part| Ok(string(part)?.value()))
                .collect::<syn::Result<Vec<_>>>()?;
            match (name, parts.first()) {
                ("env", Some(variable)) => std::env::var(variable).map_err(|_| {
                    syn::Error::new_spanned(
                        call,
                        format!("`{variable}` is not set while this crate is compiled"),
                    )
                })?,
                _ => parts.concat(),
            }
        }
        _ => {
            return Err(syn::Error::new_spanned(
                expr,
                "expected a string: a literal, `concat!` or `env!`",
            ));
        }
    };
    Ok(LitStr::new(&text, expr.span()))
}

fn checked(expr: &Expr, is_valid: fn(&str) -> bool, rule: &str) -> syn::Result<LitStr> {
    let text = string(expr)?;
    match is_valid(&text.value()) {
        true => Ok(text),
        false => Err(syn::Error::new(text.span(), rule)),
    }
}

fn list(expr: &Expr, is_valid: fn(&str) -> bool, rule: &str) -> syn::Result<Vec<LitStr>> {
    let Expr::Array(array) = crate::desugar::bare(expr) else {
        return Err(syn::Error::new_spanned(
            expr,
            "expected a list of strings, such as `[\"a\", \"b\"]`",
        ));
    };
    array
        .elems
        .iter()
        .map(|each| checked(each, is_valid, rule))
        .collect()
}

fn compiler_options(expr: &Expr, role: Role) -> syn::Result<Vec<LitStr>> {
    let is_option = |text: &str| text.starts_with('-') && !text.contains(char::is_control);
    let options = list(
        expr,
        is_option,
        "each option starts with `-` and has its value joined to it, as in \"--std=c++20\"",
    )?;
    let mut errors = Errors::default();
    for option in &options {
        let text = option.value();
        let problem = match text
            .trim_start_matches('-')
            .split('=')
            .next()
            .unwrap_or_default()
        {
            "arch" | "gpu-architecture" => "the device decides the architecture; remove this",
            "rdc" | "dc" | "device-c" | "relocatable-device-code" | "dlto" | "dlink-time-opt" => {
                "a file is compiled as a whole program; remove this"
            }
            "std" if text.ends_with("++03") || text.ends_with("++11") => {
                "a declaration is checked in C++14 or later; choose one of those"
            }
            "std" | "default-device" | "device-as-default-execution-space" => continue,
            _ if role == Role::Function && !text.starts_with("-I") => {
                "a device function is compiled with the Rust kernel that calls it, whose meaning this could change"
            }
            _ => continue,
        };
        errors.on(option, problem);
    }
    errors.finish().map(|()| options)
}

fn is_symbol(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_$".contains(c))
}

/// Brackets balance and nothing ends a statement, so the text stays one name in generated C++.
fn is_path(text: &str) -> bool {
    let mut open = Vec::new();
    let fits = text.chars().all(|c| match c {
        '<' | '(' | '[' => {
            open.push(c);
            open[0] == '<'
        }
        '>' => open.pop() == Some('<'),
        ')' => open.pop() == Some('('),
        ']' => open.pop() == Some('['),
        ' ' | ',' | '*' | '-' | '\'' => !open.is_empty(),
        _ => c.is_alphanumeric() || "_:".contains(c),
    });
    fits && open.is_empty()
        && text.ends_with(|c| c != ':')
        && text.matches('\'').count().is_multiple_of(2)
}

fn is_define(text: &str) -> bool {
    let name = text.split(['=', '(']).next().unwrap_or_default();
    is_symbol(name)
        && !text.contains(char::is_control)
        && !text.contains("/*")
        && !text.trim_end().ends_with('\\')
}

/// As for a compiler's `-D`, a name alone is defined as 1.
fn after_define(define: &str) -> String {
    let (name, value) = define.split_once('=').unwrap_or((define, "1"));
    format!("{name} {value}")
}
