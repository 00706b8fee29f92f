//! `ptx!`: its syntax, and the Rust that stands around and in place of the instructions.

use crate::generics::hidden;
use crate::invocation::private_at;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, LitStr, Token, parenthesized};

mod template;

pub struct Ptx {
    /// Text, and the operand that follows it.
    template: Vec<(String, Option<usize>)>,
    operands: Vec<Operand>,
    pure: bool,
    nomem: bool,
    cpu: Option<Expr>,
}

struct Operand {
    name: Option<Ident>,
    span: Span,
    constant: Option<Expr>,
    input: Option<Expr>,
    output: Option<Expr>,
}

impl Parse for Ptx {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (mut lines, mut operands) = (Vec::<LitStr>::new(), Vec::<Operand>::new());
        let (mut options, mut cpu) = (Vec::new(), None);
        while !input.is_empty() || lines.is_empty() {
            let word = input.fork().call(Ident::parse_any).ok();
            match word.map(|word| word.to_string()).as_deref() {
                _ if lines.is_empty() || template::is_next(input) && operands.is_empty() => {
                    lines.push(template::line(input)?);
                }
                Some("options") if input.peek2(syn::token::Paren) => {
                    let list;
                    input.parse::<Ident>()?;
                    parenthesized!(list in input);
                    options.extend(list.parse_terminated(Ident::parse, Token![,])?);
                }
                Some("cpu") => {
                    let (name, _): (Ident, Token![=]) = (input.parse()?, input.parse()?);
                    if cpu.replace(input.parse()?).is_some() {
                        return Err(Error::new(name.span(), "`cpu` is given twice"));
                    }
                }
                _ => operands.push(input.parse()?),
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        check_options(&options, &operands)?;
        Ok(Self {
            template: template::parse(&lines, &operands)?,
            operands,
            pure: options.iter().any(|option| option == "pure"),
            nomem: options.iter().any(|option| option == "nomem"),
            cpu,
        })
    }
}

fn check_options(options: &[Ident], operands: &[Operand]) -> syn::Result<()> {
    let has = |name| options.iter().any(|option| option == name);
    for option in options {
        let problem = match option.to_string().as_str() {
            "pure" if operands.iter().all(|operand| operand.output.is_none()) => {
                "`pure` instructions without an output would be deleted; remove `pure`"
            }
            "pure" if !has("nomem") && !has("readonly") => "`pure` needs `nomem` or `readonly`",
            "readonly" if has("nomem") => "`nomem` and `readonly` exclude each other",
            "pure" | "nomem" | "readonly" => continue,
            _ => "the options of `ptx!` are `pure`, `nomem` and `readonly`",
        };
        return Err(Error::new(option.span(), problem));
    }
    Ok(())
}

impl Parse for Operand {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        const FORMS: &str = "an operand is `in(reg) value`, `out(reg) place`, `inout(reg) place`, \
                             `inout(reg) value => place` or `const value`";
        let named = input.peek(syn::Ident) && input.peek2(Token![=]);
        let name = named.then(|| input.parse()).transpose()?;
        input.parse::<Option<Token![=]>>()?;
        let form = Ident::parse_any(input).map_err(|error| Error::new(error.span(), FORMS))?;
        let mut operand = Self {
            name,
            span: form.span(),
            constant: None,
            input: None,
            output: None,
        };
        let (reads, writes) = match form.to_string().as_str() {
            "const" => {
                operand.constant = Some(input.parse()?);
                return Ok(operand);
            }
            "in" if input.peek(syn::token::Paren) => (true, false),
            "out" | "lateout" if input.peek(syn::token::Paren) => (false, true),
            "inout" | "inlateout" if input.peek(syn::token::Paren) => (true, true),
            _ => return Err(Error::new(form.span(), FORMS)),
        };
        let class: proc_macro2::Group = input.parse()?;
        if class.stream().to_string() != "reg" {
            let message = "write `(reg)`: the operand's type decides the kind of register";
            return Err(Error::new(class.span(), message));
        }
        let mut expr: Expr = input.parse()?;
        operand.input = reads.then(|| expr.clone());
        if reads && writes && input.parse::<Option<Token![=>]>>()?.is_some() {
            expr = input.parse()?;
        }
        if !reads && matches!(expr, Expr::Infer(_)) {
            let message = "this output has no type; name a variable, or declare a `.reg` \
                           between `{{` and `}}` in the template";
            return Err(Error::new_spanned(expr, message));
        }
        operand.output = writes.then_some(expr);
        Ok(operand)
    }
}

/// The variable that stands for an operand's register.
fn register(index: usize) -> Ident {
    hidden(format!("__register{index}"))
}

impl Ptx {
    fn registers(&self, chosen: fn(&Operand) -> bool) -> Vec<Ident> {
        let operands = self.operands.iter().enumerate();
        operands
            .filter(|o| chosen(o.1))
            .map(|o| register(o.0))
            .collect()
    }

    /// The whole macro as plain Rust: it evaluates the inputs, runs the instructions or the CPU's
    /// version, and assigns the outputs.
    pub fn native(&self, span: Span) -> syn::Result<Expr> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (index, Operand { input, output, .. }) in self.operands.iter().enumerate() {
            let name = register(index);
            before.push(match (input, output) {
                (Some(value), Some(_)) => quote!(let mut #name = #value;),
                (Some(value), None) => quote!(let #name = #value;),
                (None, Some(_)) => quote!(let #name;),
                (None, None) => quote!(),
            });
            after.extend(output.iter().map(|place| quote!(#place = #name;)));
        }
        let (private, on_gpu, on_cpu) = (private_at(span), self.on_gpu(span), self.on_cpu(span));
        let needs_unsafe = quote_spanned!(span=> #private::ptx_instructions(););
        syn::parse2(quote!({
            #(#before)*
            #needs_unsafe
            if #private::on_device() { #on_gpu } else { #on_cpu }
            #(#after)*
        }))
    }

    /// The chain of markers. Each has its operand's span, where a wrong type is reported once.
    fn on_gpu(&self, span: Span) -> TokenStream {
        let link = hidden("__link");
        let (mut operands, mut results) = (Vec::new(), Vec::new());
        for (index, operand) in self.operands.iter().enumerate() {
            let (private, name) = (private_at(operand.span), register(index));
            let output = hidden(format!("__output{index}"));
            operands.push(match (&operand.constant, &operand.input, &operand.output) {
                (Some(value), ..) => {
                    let value = quote_spanned!(operand.span=> const { #value });
                    quote_spanned!(operand.span=> let #link = #private::ptx::constant(#link, #value);)
                }
                (_, None, _) => quote_spanned! {operand.span=>
                    let (#link, #output) = #private::ptx::output(#link);
                },
                (_, _, None) => quote_spanned! {operand.span=>
                    let #link = { let __operand = #name; #private::ptx::input(#link, __operand) };
                },
                _ => quote_spanned! {operand.span=>
                    let (#link, #output) = { let __operand = #name; #private::ptx::both(#link, __operand) };
                },
            });
            results.extend(operand.output.iter().map(|_| {
                quote_spanned! {operand.span=>
                    #name = { let __operand = #output; #private::ptx::result::<_, #index>(#link, __operand) };
                }
            }));
        }
        let template = String::from_iter(self.template.iter().map(|(text, operand)| {
            operand.map_or(text.clone(), |index| format!("{text}\0{index}\0"))
        }));
        let (private, pure, memory) = (private_at(span), self.pure, !self.nomem);
        let on_cpu = self.cpu.is_some();
        let at = quote_spanned!(span=> (::core::file!(), ::core::line!(), ::core::column!()));
        quote! {
            let #link = #private::ptx::START;
            #(#operands)*
            let #link = #private::ptx::run::<#pure, #memory, #on_cpu>(#link, #template, #at);
            #(#results)*
        }
    }

    /// What the CPU runs for the instructions, which also gives the outputs their types.
    fn on_cpu(&self, span: Span) -> TokenStream {
        let private = private_at(span);
        let inputs = self.registers(|operand| operand.input.is_some());
        let outputs = self.registers(|operand| operand.output.is_some());
        let results = match &self.cpu {
            Some(version) => {
                let types: Vec<_> = (0..inputs.len()).map(|i| format_ident!("In{i}")).collect();
                quote!({
                    #[allow(clippy::too_many_arguments)]
                    #[inline(always)]
                    fn __run<#(#types,)* Out>(
                        #(#inputs: #types,)* version: impl Fn(#(#types),*) -> Out
                    ) -> Out {
                        version(#(#inputs),*)
                    }
                    __run(#(#inputs,)* #version)
                })
            }
            None => quote_spanned!(span=> #private::no_cpu_version()),
        };
        let names: Vec<_> = (0..outputs.len())
            .map(|i| hidden(format!("__result{i}")))
            .collect();
        let pattern = match &names[..] {
            [only] => quote!(#only),
            _ => quote!((#(#names),*)),
        };
        quote!(let #pattern = #results; #(#outputs = #names;)*)
    }
}
