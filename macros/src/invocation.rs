//! What rustc's command line says about the crate being compiled.
//!
//! A procedural macro runs inside rustc, so it sees the same arguments. They are the only stable
//! source for two facts: the name under which the crate imports `chevrons`, and whether it checks
//! for overflow.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::path::Path;
use std::{env, fs};

/// The arguments, with each `@file` replaced by its lines.
fn arguments() -> Vec<String> {
    let given = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(file)) => file.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    };
    given.flat_map(expand).collect()
}

/// The values of an option, whether or not they are joined to it.
fn values(spellings: &[&str]) -> Vec<String> {
    thread_local!(static ARGUMENTS: Vec<String> = arguments());
    ARGUMENTS.with(|arguments| {
        let value = |(index, argument): (usize, &String)| match spellings
            .iter()
            .find_map(|option| argument.strip_prefix(option))?
        {
            "" => arguments.get(index + 1).cloned(),
            joined => Some(joined.trim_start_matches('=').to_owned()),
        };
        arguments.iter().enumerate().filter_map(value).collect()
    })
}

fn crate_name() -> String {
    let imports = values(&["--extern"]);
    let ours = imports.iter().filter_map(|import| {
        let (name, file) = import.split_once('=')?;
        let library = Path::new(file).file_stem()?.to_str()?.split('-').next()?;
        (library == "libchevrons")
            .then(|| name.rsplit(':').next())
            .flatten()
    });
    let name = ours
        .min_by_key(|name| *name != "chevrons")
        .map(str::to_owned);
    let in_editor = || imports.is_empty().then(name_in_manifest).flatten();
    name.or_else(in_editor).unwrap_or_else(|| "chevrons".into())
}

/// Whether the crate may depend on one of `libraries`. An editor does not say.
pub fn may_import(libraries: &[&str]) -> bool {
    let imports = values(&["--extern"]);
    let is_one = |import: &String| {
        let file = Path::new(import).file_stem().and_then(|stem| stem.to_str());
        let name = file.and_then(|file| file.split('-').next()?.strip_prefix("lib"));
        name.is_some_and(|name| libraries.contains(&name))
    };
    imports.is_empty() || imports.iter().any(is_one)
}

/// For an editor, which runs macros without rustc: finds `name = { package = "chevrons" }`.
fn name_in_manifest() -> Option<String> {
    let folder = env::var_os("CARGO_MANIFEST_DIR")?;
    let manifest = fs::read_to_string(Path::new(&folder).join("Cargo.toml")).ok()?;
    let mut lines = manifest.lines().map(|line| line.replace(' ', ""));
    let line = lines.find(|line| line.contains("={") && line.contains("package=\"chevrons\""))?;
    let name = line.split_once('=')?.0.replace('-', "_");
    syn::parse_str::<Ident>(&name).is_ok().then_some(name)
}

/// The path of `chevrons`, placed at `span`.
pub fn root_at(span: Span) -> TokenStream {
    // An editor runs one process for many crates, and rustc one for each.
    thread_local!(static NAME: Option<String> = (!values(&["--extern"]).is_empty()).then(crate_name));
    let name = Ident::new(&NAME.with(Clone::clone).unwrap_or_else(crate_name), span);
    quote_spanned!(span=> ::#name)
}

/// The path of the module that generated code uses.
pub fn private() -> TokenStream {
    private_at(Span::call_site())
}

pub fn private_at(span: Span) -> TokenStream {
    let root = root_at(span);
    quote_spanned!(span=> #root::__private)
}

/// Whether the crate checks for overflow. Unless told, rustc follows `debug_assertions`.
pub fn overflow_checks() -> TokenStream {
    let options = values(&["-C", "--codegen"]);
    let setting = options.iter().rev().find_map(|option| {
        let (name, value) = option.split_once('=').unwrap_or((option, "on"));
        (name.replace('_', "-") == "overflow-checks").then_some(value)
    });
    match setting {
        Some("n" | "no" | "off" | "false") => quote!(false),
        Some(_) => quote!(true),
        None => quote!(::core::cfg!(debug_assertions)),
    }
}
