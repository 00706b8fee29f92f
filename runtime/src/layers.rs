//! Checks that each layer imports only those before it.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// The modules of each layer.
const LAYERS: [&[&str]; 6] = [
    &["base"],
    &["compile"],
    &["backend"],
    &["device"],
    &["host"],
    &["algorithms", "macros", "layers"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn is_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(a), TokenTree::Punct(b), ..] if a.as_char() == ':' && b.as_char() == ':')
}

/// The first name in each of the paths that these tokens begin.
fn first_names(tokens: &[TokenTree]) -> Vec<String> {
    match tokens.first() {
        Some(TokenTree::Group(list)) => {
            let items = Vec::from_iter(list.stream());
            (items.split(|token| token.to_string() == ","))
                .flat_map(first_names)
                .collect()
        }
        first => first.map(ToString::to_string).into_iter().collect(),
    }
}

/// What the code names at the crate's root, from a module that is `depth` below it.
fn names_at_root(code: TokenStream, depth: usize, found: &mut Vec<String>) {
    let (tokens, mut climbed) = (Vec::from_iter(code), 0);
    for (at, token) in tokens.iter().enumerate() {
        let is = |back: usize, word: &str| at >= back && tokens[at - back].to_string() == word;
        match token {
            TokenTree::Group(group) => {
                names_at_root(group.stream(), depth + usize::from(is(2, "mod")), found)
            }
            TokenTree::Ident(word) if is_separator(&tokens[at + 1..]) => {
                climbed = if word == "super" {
                    1 + climbed * usize::from(is(3, "super"))
                } else {
                    0
                };
                // `$crate` is for the code that a macro puts in a user's crate.
                if (word == "crate" || word == "chevrons") && !is(1, "$") || climbed == depth {
                    found.extend(first_names(&tokens[at + 3..]));
                }
            }
            _ => {}
        }
    }
}

/// The layer of each module, and of each name that `lib.rs` exports from one.
fn layers_by_name(root: &str) -> HashMap<String, usize> {
    let mut layers = HashMap::new();
    for line in root.split("\npub use ").skip(1) {
        let path = line.split(';').next().unwrap();
        let mut words = path.split(|c: char| !c.is_alphanumeric() && c != '_');
        if let Some(layer) = words.next().and_then(layer_of) {
            let names = path.rsplit("::").next().unwrap().split([',', '{', '}']);
            layers.extend(names.map(|name| (name.trim().to_owned(), layer)));
        }
    }
    layers.insert("Feature".into(), 0);
    // A macro is at the root, wherever it is defined.
    let device = layer_of("device").unwrap();
    let macros = ["mbarriers", "pipeline", "ring", "staging", "tile"];
    layers.extend(macros.map(|name| (name.into(), device)));
    layers.insert("prelude".into(), LAYERS.len() - 1);
    for (layer, modules) in LAYERS.iter().enumerate() {
        layers.extend(modules.iter().map(|&module| (module.to_owned(), layer)));
    }
    layers
}

/// What a file, at this path within `src`, takes from later layers. A name of no layer counts as one.
fn upward_imports(path: &Path, code: &str, layers: &HashMap<String, usize>) -> Vec<String> {
    let module = path.with_extension("");
    let module = Vec::from_iter(module.iter().filter(|part| *part != "mod"));
    let own = layer_of(module[0].to_str().unwrap());
    let own = own.unwrap_or_else(|| panic!("{} is in no layer", path.display()));
    let mut names = Vec::new();
    names_at_root(code.parse().unwrap(), module.len(), &mut names);
    names.retain(|name| layers.get(name).is_none_or(|&layer| layer > own));
    names
}

#[test]
fn no_layer_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let layers = layers_by_name(include_str!("lib.rs"));
    let (mut left, mut faults, mut files) = (vec![source.clone()], Vec::new(), 0);
    while let Some(path) = left.pop() {
        let within = path.strip_prefix(&source).unwrap();
        if path.is_dir() {
            left.extend(
                fs::read_dir(&path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if path.extension().is_some_and(|it| it == "rs") && within != Path::new("lib.rs") {
            let names = upward_imports(within, &fs::read_to_string(&path).unwrap(), &layers);
            faults.extend(
                names
                    .iter()
                    .map(|name| format!("{} uses `{name}`", within.display())),
            );
            files += 1;
        }
    }
    assert!(files > 100 && faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_way_to_spell_an_upward_import_is_found() {
    let layers = layers_by_name(include_str!("lib.rs"));
    for (code, expected) in [
        ("use crate::host::order::Queue;", &["host"][..]),
        (
            "use crate::{Error, Kernel, device::{a, b}, base::c};",
            &["Kernel", "device"],
        ),
        ("fn f() { g(|| crate::Device::cpu()) }", &["Device"]),
        ("use super::super::host; use super::host;", &["host"]),
        (
            "mod tests { use super::super::a; use super::super::super::Buffer; }",
            &["Buffer"],
        ),
        ("use chevrons::prelude::*; use crate::*;", &["prelude", "*"]),
        (
            "/// [`crate::Device`]\nuse crate::{Result, compile::nvrtc};",
            &[],
        ),
    ] {
        assert_eq!(
            upward_imports(Path::new("backend/cpu/mod.rs"), code, &layers),
            expected
        );
    }
}
