//! Keeps the functions of [`half`] as calls, in the crate at hand and in its dependencies.

use std::collections::BTreeSet;

use super::error::Result;
use super::store::Slot;
use crate::rustc::half;

/// The note that lists the symbols which the latest text had to keep as calls.
const NOTE: &str = "not-inlined";

/// The text that `run_rustc` gives when it has the options that keep all of those functions.
///
/// LLVM can be told not to inline a function only by its symbol, and symbols are known only from a
/// text. So a crate is compiled once more whenever it starts to use another.
pub fn compile(slot: &Slot, run_rustc: impl Fn(&[String]) -> Result<String>) -> Result<String> {
    let mut kept = BTreeSet::from_iter(slot.recall(NOTE).lines().map(str::to_owned));
    let keep = |symbol: &String| format!("-Cllvm-args=-force-attribute={symbol}:noinline");
    loop {
        let text = run_rustc(&Vec::from_iter(kept.iter().map(keep)))?;
        let found = half::symbols_in(&text);
        if found.is_subset(&kept) {
            let lines = String::from_iter(found.into_iter().map(|symbol| symbol + "\n"));
            return slot.remember(NOTE, &lines).map(|()| text);
        }
        kept.extend(found);
    }
}
