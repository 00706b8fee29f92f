//! The table of NVRTC's names that `CHEVRONS_MANGLING_VECTORS` points at.
//!
//! Its columns are C++ declarations, a name expression and the lowered name. Each row must be
//! the symbol of a line of `signatures.txt`, or use something that Rust cannot write.

use std::collections::BTreeSet;

use crate::notation::Signature;

/// A piece of C++, and why no Rust kernel has it in its signature.
const INEXPRESSIBLE: &[(&str, &str)] = &[
    ("extern \"C\"", "`#[kernel(name = ..)]` is not mangled"),
    ("volatile", "Rust has volatile accesses, not volatile types"),
    ("__restrict__*", "Rust has no qualifier for a pointee"),
    ("(*f)(", "a function pointer is not a kernel parameter"),
    ("<Op O>", "an enum is not a const parameter on stable Rust"),
    ("typename Acc", "rustc resolves an associated type first"),
    ("class... ", "Rust has no variadic generics"),
    ("int... ", "Rust has no variadic generics"),
    ("template <class> class", "Rust has no higher-kinded types"),
];

#[test]
#[ignore = "needs CHEVRONS_MANGLING_VECTORS"]
fn every_row_is_matched_or_explained_needs_vectors() {
    let path = std::env::var_os("CHEVRONS_MANGLING_VECTORS").expect("the table's path");
    let table = std::fs::read_to_string(path).unwrap();
    let ours: BTreeSet<_> = include_str!("signatures.txt")
        .lines()
        .map(|line| Signature::parse(line).mangle())
        .collect();

    let mut theirs = BTreeSet::new();
    for row in table.lines().skip(1) {
        let columns: Vec<_> = row.split('\t').collect();
        match INEXPRESSIBLE
            .iter()
            .find(|each| columns[0].contains(each.0))
        {
            Some((_, reason)) => println!("{}: {reason}", columns[2]),
            None => drop(theirs.insert(columns[2].to_owned())),
        }
    }
    let unmatched: Vec<_> = ours.symmetric_difference(&theirs).collect();
    assert!(unmatched.is_empty(), "{unmatched:#?}");
}
