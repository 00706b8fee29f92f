//! Compiles a dependency a second time, to bitcode for a device.

use std::fs;
use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::cargo::Invocation;
use super::dep_info::DepInfo;
use super::error::{At, Result};
use super::library::Library;
use super::store::{Slot, stamp};
use super::{RealBuild, kept_calls, mirror, probe, process};
use crate::rustc::{flags, half};

/// How much rustc may optimise a dependency before LLVM has it.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    /// As much as it does the crate at hand.
    Usual,
    /// As much as in the real build. A crate shares each instance of an `#[inline(never)]` generic function that it
    /// has, even in a branch that optimising would remove.
    Original,
}

/// The whole of `library`, so that it serves every crate and every later edit of one.
/// `command` is asked how cargo compiled it, and is given a folder to work in.
pub fn bitcode(
    build: &RealBuild,
    library: &Library,
    level: Level,
    command: impl FnOnce(&Path) -> Result<Invocation>,
) -> Result<Vec<u8>> {
    let inputs = (
        [stamp(&library.rlib), stamp(&DepInfo::path(&library.rlib))],
        flags::optimisation(),
        probe::probe_definition(),
    );
    let slot = build.store.slot(&format!("libraries/{}", library.unit()))?;
    let name = match level {
        Level::Usual => "crate.bc",
        Level::Original => "original.bc",
    };
    let file = slot.cached(inputs, name, |scratch| {
        compile(build, library, level, command(scratch)?, &slot, scratch)
    })?;
    fs::read(&file).at(&file)
}

fn compile(
    build: &RealBuild,
    library: &Library,
    level: Level,
    original: Invocation,
    slot: &Slot,
    scratch: &Path,
) -> Result<PathBuf> {
    let read = DepInfo::read(&library.rlib)?;
    let words = [
        (original.arguments.clone().without(&["", "--crate-type"])).repeated(),
        mirror::with_probe(&original, &read.files, &scratch.join("src"))?,
        flags::optimisation(),
        same_exports(&original.arguments, level, slot),
        vec![
            format!(
                "-Cllvm-args=-internalize-public-api-list={}",
                all_but(probe::SYMBOL)
            ),
            "-Cpasses=name-anon-globals".into(),
            "--crate-type=rlib".into(),
        ],
    ]
    .concat();
    let task = format!(
        "compile `{}` again for the kernels that call it",
        library.name()
    );
    let run_rustc = |more: &[String], emit: &str| {
        let mut rustc = process::rustc(&build.rustc, &[&words, more].concat(), scratch)?;
        rustc.arg(emit).current_dir(&original.folder);
        rustc.envs(original.variables.clone());
        // The recorded variables are mixed with those of the crate at hand.
        for (name, value) in &read.variables {
            match value {
                Some(value) => rustc.env(name, value),
                None => rustc.env_remove(name),
            };
        }
        process::succeed(&mut rustc, &task)
    };
    let output = |extension| scratch.join(format!("{}.{extension}", library.unit()));
    let below = Library::dependencies(&original.arguments)?;
    if (below.iter().chain([library])).any(|it| it.name() == half::CRATE) {
        kept_calls::compile(slot, |kept| {
            run_rustc(kept, "--emit=llvm-bc,llvm-ir")?;
            fs::read_to_string(output("ll")).at(scratch)
        })?;
    } else {
        run_rustc(&[], "--emit=llvm-bc")?;
    }
    Ok(output("bc"))
}

/// The options under which rustc exports the functions that the real rlib does.
///
/// It leaves small functions to be inlined by their callers, unless it is incremental or does not
/// optimise. Level 0 itself is a last resort: it borrows generic instances from other crates, each of
/// which would have to be compiled again too.
fn same_exports(original: &Arguments, level: Level, slot: &Slot) -> Vec<String> {
    let was_incremental = original.has("-Cincremental");
    let exports_all = was_incremental || original.opt_level() == "0";
    let is_kept = was_incremental && level == Level::Usual;
    let incremental = slot.incremental(is_kept).filter(|_| exports_all);
    let as_it_was = (incremental.is_none() || level == Level::Original)
        .then(|| format!("-Copt-level={}", original.opt_level()));
    incremental.into_iter().chain(as_it_was).collect()
}

/// LLVM's glob patterns for every name except `name`.
fn all_but(name: &str) -> String {
    let differing = name.char_indices().flat_map(|(index, letter)| {
        let prefix = &name[..index];
        [prefix.to_owned(), format!("{prefix}[!{letter}]*")]
    });
    let patterns = differing.skip(1).chain([format!("{name}?*")]);
    patterns.collect::<Vec<_>>().join(",")
}
