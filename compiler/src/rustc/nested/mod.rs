//! Gets the LLVM IR of the crate being compiled, by running rustc again from a procedural macro.
//!
//! A macro runs inside rustc, so it can see rustc's path and arguments. [`RealBuild::crate_ir`]
//! repeats them with `--emit=llvm-ir`. That text only declares the functions of other crates that
//! are neither generic nor inline, and [`RealBuild::definitions`] supplies those.
//! [`RealBuild::kernels`] does both, and imports the result.
//! `docs/nested-build.md` has the whole method, and its limits.

mod archive;
mod arguments;
mod cargo;
mod definitions;
mod dep_info;
mod error;
mod kept_calls;
mod library;
mod link;
mod mirror;
mod opt;
mod probe;
mod process;
mod reach;
mod recompile;
mod store;
mod this_crate;

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::import::{Kernel, import, import_again};
use arguments::Arguments;
pub use error::{Error, Result};
pub use probe::{PROBE, probe_definition};
use process::Role;
use store::Store;

/// The kind of run that is expanding a macro.
///
/// A macro must give the same items in each, since an item's `TypeId` depends on its neighbours.
/// The exceptions are the values of constants, and [`probe_definition`].
#[derive(Debug)]
pub enum Build {
    /// The rustc that [`RealBuild::crate_ir`] started. The crate must hold [`probe_definition`] once.
    Nested,
    /// A run whose kernels are never launched: `cargo check`, clippy, rustdoc, an editor, or the
    /// second compilation of a dependency.
    NoCode,
    /// A rustc that makes machine code.
    Real(RealBuild),
}

impl Build {
    /// Looks at the process that has loaded the calling macro.
    pub fn detect() -> Self {
        match Role::of_this_process() {
            Some(Role::ThisCrate) => Self::Nested,
            Some(Role::Support) => Self::NoCode,
            None => RealBuild::detect().map_or(Self::NoCode, Self::Real),
        }
    }
}

/// A rustc that makes machine code, and so needs the IR of its kernels.
#[derive(Debug)]
pub struct RealBuild {
    rustc: PathBuf,
    arguments: Arguments,
    store: Store,
}

impl RealBuild {
    fn detect() -> Option<Self> {
        let rustc = env::current_exe().ok()?;
        let given = env::args_os().skip(1);
        let arguments = Arguments::parse(given.map(|word| word.to_string_lossy().into_owned()));
        let links_by_default = rustc.file_stem().is_some_and(|name| name == "rustc");
        arguments.makes_code(links_by_default).then(|| Self {
            rustc,
            store: Store::locate(&arguments),
            arguments,
        })
    }

    /// Each kernel of this crate, translated or refused, with what it needs from other crates.
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        let own = self.crate_ir()?;
        let (mut kernels, mut wanted) = (import(&[&own]), BTreeSet::new());
        loop {
            let known = wanted.len();
            wanted.extend(kernels.iter().flat_map(Kernel::missing).cloned());
            // What is still missing has no definition, and its kernels stay refused.
            if wanted.len() == known {
                return Ok(kernels);
            }
            kernels = import_again(&[&own, &definitions::find(self, &wanted)?], kernels);
        }
    }

    /// The LLVM text of all that this crate's `#[used]` items and naked functions reach.
    ///
    /// Only the first call in a crate runs rustc.
    pub fn crate_ir(&self) -> Result<String> {
        static TEXT: OnceLock<Result<String>> = OnceLock::new();
        TEXT.get_or_init(|| this_crate::compile(self)).clone()
    }

    /// LLVM text that defines `symbols` and what they reach, from this crate's dependencies and the
    /// standard library. A symbol is a linker's name, without LLVM's `@` and quotes.
    ///
    /// Definitions keep their names, but have internal linkage. What no Rust library defines, such
    /// as a C function, is only declared. So are the panic handler and the unwinder, and so are three kinds of symbol
    /// that are reached without being in `symbols`: those of `std` and `alloc`, those with an
    /// unmangled name, and a dependency's instances of `core`'s generic panic functions.
    pub fn definitions(&self, symbols: &[impl AsRef<str>]) -> Result<String> {
        let symbols = symbols.iter().map(|symbol| symbol.as_ref().to_owned());
        definitions::find(self, &symbols.collect())
    }
}
