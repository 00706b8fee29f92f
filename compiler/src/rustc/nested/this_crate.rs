//! Compiles the crate at hand a second time.

use std::{env, fs};

use super::error::{At, Error, Result};
use super::process::{self, Role};
use super::store::Slot;
use super::{RealBuild, kept_calls, opt};
use crate::rustc::flags;

/// The slot of the crate at hand.
pub fn slot(build: &RealBuild) -> Result<Slot> {
    // The doctests of all packages have the same crate name, and no hash.
    let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
    let unit = build.arguments.unit();
    build.store.slot(&format!("crates/{package}.{unit}"))
}

/// The text is not cached: cargo runs the real rustc only when something has changed.
pub fn compile(build: &RealBuild) -> Result<String> {
    build.arguments.input().ok_or(Error::NoSource)?;
    let slot = slot(build)?;
    kept_calls::compile(&slot, |kept| run_rustc(build, &slot, kept))
}

fn run_rustc(build: &RealBuild, slot: &Slot, kept: &[String]) -> Result<String> {
    let file = slot.make("crate.ll", |scratch| {
        let mut words = [build.arguments.repeated(), flags::optimisation()].concat();
        // Device names need it. A dependency keeps its own, by which this crate names its items.
        words.push("-Csymbol-mangling-version=v0".into());
        words.extend_from_slice(kept);
        // This halves the time after an edit. It also turns off rustc's own inlining, so every
        // profile has it, and gets the same IR.
        words.extend(slot.incremental(build.arguments.has("-Cincremental")));
        let for_opt = opt::take_passes(&mut words);
        let mut rustc = process::rustc(&build.rustc, &words, scratch)?;
        let output = process::output(rustc.arg("--emit=llvm-ir"), Role::ThisCrate)?;
        if !output.status.success() {
            return Err(Error::Rejected(process::complaint(&output)));
        }
        let file = scratch.join(build.arguments.unit() + ".ll");
        opt::rewrite(&file, &for_opt).map(|()| file)
    })?;
    fs::read_to_string(&file).at(&file)
}
