//! `launch!` and `kernel_of!`.

use crate::desugar::bare;
use crate::fragments::Parenthesize;
use crate::generics::hidden;
use crate::invocation::{private, private_at};
use crate::known;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, Expr, ExprPath, PathArguments, Token};

const FORM: &str = "write `launch!(kernel<<<grid, block>>>(arguments))`";

fn is(token: Option<&TokenTree>, punctuation: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == punctuation)
}

fn expressions(tokens: TokenStream) -> syn::Result<Vec<Expr>> {
    let mut list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens)?;
    list.iter_mut()
        .for_each(|expr| Parenthesize.visit_expr_mut(expr));
    Ok(list.into_iter().collect())
}

/// Splits the input into the kernel, the configuration and the arguments. It works from both ends,
/// so that `<` and `>` between the chevrons are ordinary operators.
fn parse(input: TokenStream) -> syn::Result<(ExprPath, Vec<Expr>, proc_macro2::Group)> {
    let mut tokens: Vec<_> = input.into_iter().collect();
    let arguments = match tokens.pop() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis => group,
        last => {
            let span = last.map_or(Span::call_site(), |token| token.span());
            return Err(Error::new(
                span,
                format!("expected the arguments in parentheses; {FORM}"),
            ));
        }
    };
    let opening = tokens
        .windows(3)
        .position(|three| three.iter().all(|t| is(Some(t), '<')));
    let Some(opening) = opening else {
        let first = tokens.iter().find(|token| is(Some(token), '<'));
        let span = first.map_or(arguments.span_open(), TokenTree::span);
        return Err(Error::new(
            span,
            format!("expected `<<<` after the kernel; {FORM}"),
        ));
    };
    for _ in 0..3 {
        if !is(tokens.last(), '>') {
            let span = tokens.last().map_or(arguments.span_open(), TokenTree::span);
            return Err(Error::new(
                span,
                format!("expected `>>>` before the arguments; {FORM}"),
            ));
        }
        tokens.pop();
    }
    let (chevrons, between) = (tokens[opening].span(), tokens.split_off(opening + 3));
    tokens.truncate(opening);
    let kernel = kernel_path(tokens.into_iter().collect())?;
    let configuration = expressions(between.into_iter().collect())?;
    if !(1..=4).contains(&configuration.len()) {
        let span = configuration.get(4).map_or(chevrons, Spanned::span);
        let message = "write `<<<over(n), &stream>>>` or `<<<grid, block, shared_bytes, &stream>>>`, \
             where the stream and the bytes are optional";
        return Err(Error::new(span, message));
    }
    Ok((kernel, configuration, arguments))
}

fn kernel_path(tokens: TokenStream) -> syn::Result<ExprPath> {
    let parser = |input: ParseStream<'_>| {
        let expected =
            |error: Error| Error::new(error.span(), "expected the path of a `#[kernel]` function");
        let mut path: ExprPath = input.parse().map_err(expected)?;
        Parenthesize.visit_expr_path_mut(&mut path);
        if input.peek(Token![<]) {
            let name = &path.path.segments[path.path.segments.len() - 1].ident;
            return Err(input.error(format!(
                "generic arguments need a turbofish; write `{name}::<..>`"
            )));
        }
        match input.is_empty() && path.qself.is_none() {
            true => Ok(path),
            false => Err(expected(input.error(""))),
        }
    };
    parser.parse2(tokens)
}

/// `function` of the struct beside the kernel.
fn on_kernel(mut kernel: ExprPath, function: &str) -> TokenStream {
    let last = kernel.path.segments.len() - 1;
    let generics = std::mem::replace(
        &mut kernel.path.segments[last].arguments,
        PathArguments::None,
    );
    let span = kernel.path.segments[last].ident.span();
    let (private, function) = (private_at(span), syn::Ident::new(function, span));
    let function =
        crate::declared::beside(&kernel.path, &quote_spanned!(span=> #generics::#function));
    quote!(({
        #[allow(unused_imports)]
        use #private::NotAKernel as _;
        #function
    }))
}

/// Whether an argument has no type until it is told what the kernel expects.
fn needs_telling(argument: &Expr) -> bool {
    match bare(argument) {
        Expr::Path(path) => path.path.is_ident("None"),
        other => matches!(other, Expr::Closure(_)),
    }
}

fn config(values: &[Expr]) -> TokenStream {
    let private = private();
    match values {
        [only] => quote!(#private::Alone::alone(#only)),
        [first, second] => {
            let and = syn::Ident::new("and", first.span());
            quote!(#private::First(#first).#and(#second))
        }
        _ => {
            let ((grid, block), shared, stream) =
                ((&values[0], &values[1]), &values[2], &values[3..]);
            quote!(#private::Config::new(#grid, #block).shared(#shared) #(.stream(#stream))*)
        }
    }
}

pub fn launch(input: TokenStream) -> syn::Result<TokenStream> {
    let (kernel, configuration, group) = parse(input)?;
    let (private, span) = (private(), kernel.span());
    let (arguments, expected) = (expressions(group.stream())?, hidden("__expected"));
    let is_told = arguments.iter().any(needs_telling);
    let arguments = arguments.into_iter().enumerate().map(|(index, argument)| {
        let variable = match bare(&argument) {
            _ if needs_telling(&argument) => {
                let index = syn::Index::from(index);
                return quote_spanned!(argument.span()=> #expected.#index.of(#argument));
            }
            Expr::Path(path) => path
                .path
                .get_ident()
                .is_some_and(|name| !known::is_capitalized(name)),
            other => matches!(other, Expr::Field(_)),
        };
        match variable {
            true => quote_spanned!(argument.span()=> #argument.__argument()),
            false => quote!(#argument),
        }
    });
    let mut arguments = proc_macro2::Group::new(Delimiter::Parenthesis, quote!(#(#arguments),*));
    arguments.set_span(group.span());
    let launcher = on_kernel(kernel, "__launcher");
    let config = config(&configuration);
    let made = hidden("__launcher");
    let call = match is_told {
        true => quote_spanned! {span=>
            match #launcher(#config) {
                #made => { let #expected = #made.__expected(); #made.launch #arguments }
            }
        },
        false => quote_spanned!(span=> #launcher(#config).launch #arguments),
    };
    Ok(quote!({
        #[allow(unused_imports)]
        use #private::{Argument as _, FirstIsGrid as _};
        #call
    }))
}

pub fn kernel_of(input: TokenStream) -> syn::Result<TokenStream> {
    let handle = on_kernel(kernel_path(input)?, "__handle");
    Ok(quote!(#handle()))
}
