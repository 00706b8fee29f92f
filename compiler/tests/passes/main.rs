//! Runs each file of `cases/` through the pass that its folder is named for.
//!
//! A file is a module, a line of `---`, and what the pass prints. With `CHEVRONS_TEST_BLESS` set, the
//! second part is rewritten.

mod cascade;
mod levels;
mod proofs;

use chevrons_compiler::ir::{Module, verify};
use chevrons_compiler::passes::*;
use std::path::Path;
use std::{env, fs};

/// `pass` also gets the file's first part, for the settings in its comments.
fn check(folder: &str, pass: impl Fn(&mut Module, &str) -> String) {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes/cases");
    let files = Vec::from_iter(fs::read_dir(cases.join(folder)).unwrap());
    assert!(!files.is_empty());
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let (text, name) = (fs::read_to_string(&path).unwrap(), path.display());
        let text = text.replace('\r', "");
        let (before, expected) = text.split_once("---\n").unwrap_or((&text, ""));
        let mut module: Module = before.parse().unwrap_or_else(|e| panic!("{name}: {e}"));
        verify(&module).unwrap_or_else(|problem| panic!("{name}: {problem}"));
        let notes = checked(folder, &mut module, |module| pass(module, before));
        let printed = module.to_string();
        assert_eq!(printed.parse::<Module>().unwrap().to_string(), printed);
        let found = notes + &printed;
        match env::var_os("CHEVRONS_TEST_BLESS") {
            Some(_) => fs::write(&path, format!("{before}---\n{found}")).unwrap(),
            None => assert!(found == expected, "{name} became:\n{found}"),
        }
    }
}

macro_rules! plain_passes {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), |module, _| {
                $name::run(module);
                String::new()
            });
        }
    )*};
}

plain_passes!(simplify inline null_edges dispatch prune spins unchecked merge batch);

#[test]
fn recursion() {
    check("recursion", |module, _| {
        format!("; {}\n", recursion::run(module, 4096))
    });
}
plain_passes!(outcomes sink forward same_base rejoin widen zeroing whole_warps aligned_barriers pin);

#[test]
fn tensor() {
    type Pass = fn(&mut Module);
    let passes: [(&str, Pass); 7] = [
        ("flatten", flatten::run),
        ("guard_exits", tensor::in_flight::guard_exits),
        ("guard_sums", tensor::in_flight::guard_sums),
        ("lane_addresses", tensor::lane_addresses::run),
        ("proxy_fences", tensor::proxy_fences::run),
        ("retest", tensor::retest::run),
        ("whole_groups", tensor::whole_groups::run),
    ];
    for (folder, pass) in passes {
        check(folder, |module, _| {
            pass(module);
            String::new()
        });
    }
}
