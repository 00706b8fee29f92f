//! The types of kernels with each constant's own type, as in `app::Tile<4u32>`.
//!
//! `type_name` leaves that out, and only a symbol in the mangling `v0` has it. So each kernel has a root
//! whose generic arguments are the kernel and its parameters' types.

use std::collections::BTreeSet;

const ROOT: &str = "5entry4root";

/// Those of each root in an LLVM text, as a tuple, if one of its constants is not a `usize`.
pub fn spelt_types(ir: &str) -> BTreeSet<String> {
    let is_in_symbol = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let symbols = BTreeSet::from_iter(ir.match_indices(ROOT).filter_map(|(at, _)| {
        let start = ir[..at].trim_end_matches(is_in_symbol).len();
        ir[start..].split(|c| !is_in_symbol(c)).next()
    }));
    let arguments = |symbol| {
        // The short form has no hashes of crates, but no suffixes either.
        let path = without_hashes(&rustc_demangle::demangle(symbol).to_string());
        let list = path.split_once("::root::<")?.1.strip_suffix('>')?;
        let has_suffix = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_digit())
                && word.contains(['i', 'u'])
                && !word.ends_with("usize")
        };
        (list.split(|c| !is_in_symbol(c)).any(has_suffix)).then(|| format!("({list})"))
    };
    symbols.into_iter().filter_map(arguments).collect()
}

/// A hash is in brackets straight after a name, where no array can be.
fn without_hashes(path: &str) -> String {
    let (mut plain, mut rest) = (String::new(), path);
    while let Some((before, after)) = rest.split_once('[') {
        plain += before;
        rest = match after.split_once(']') {
            Some((_, rest)) if before.ends_with(|c: char| c.is_alphanumeric() || c == '_') => rest,
            _ => {
                plain.push('[');
                after
            }
        };
    }
    plain + rest
}
