//! What rustc's command line says about the crate being compiled.
//!
//! A procedural macro runs inside rustc, so it sees the same arguments. They are the only stable
//! source for the name under which the crate imports `chevrons`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use std::hash::{DefaultHasher, Hash, Hasher};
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

/// The name under which the crate imports `chevrons`.
pub fn imported_name() -> String {
    // An editor runs one process for many crates, and rustc one for each.
    thread_local!(static NAME: Option<String> = (!values(&["--extern"]).is_empty()).then(find_name));
    NAME.with(Clone::clone).unwrap_or_else(find_name)
}

fn find_name() -> String {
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
    let name = Ident::new(&imported_name(), span);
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

/// The name of the crate being compiled.
pub fn crate_name() -> String {
    values(&["--crate-name"]).pop().unwrap_or_default()
}

/// Whether the crate being compiled is `chevrons` itself, and not its tests.
pub fn is_runtime_library() -> bool {
    crate_name() == "chevrons"
        && values(&["--crate-type"])
            .iter()
            .any(|it| it.ends_with("lib"))
}

/// A number that tells the crate from each other that it may be linked with.
pub fn crate_hash() -> u64 {
    let options = values(&["-C", "--codegen"]);
    let mut hasher = DefaultHasher::new();
    crate_name().hash(&mut hasher);
    let metadata = options.iter().filter(|it| it.starts_with("metadata="));
    metadata.for_each(|it| it.hash(&mut hasher));
    hasher.finish()
}
