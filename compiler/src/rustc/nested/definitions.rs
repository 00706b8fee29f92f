//! Finds the libraries that define some symbols, and gathers their code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use rustc_demangle::{demangle, try_demangle};

use super::cargo::Commands;
use super::dep_info::DepInfo;
use super::error::{At, Error, Result};
use super::library::Library;
use super::recompile::Level;
use super::store::{digest, stamp};
use super::{RealBuild, archive, link, opt, reach, recompile, this_crate};
use crate::rustc::half;

pub fn find(build: &RealBuild, symbols: &BTreeSet<String>) -> Result<String> {
    // Whenever cargo rebuilds an indirect dependency, it rebuilds a direct one too.
    let externs = build.arguments.externs();
    let externs = externs.map(|file| [stamp(&file), stamp(&DepInfo::path(&file))]);
    let inputs = (
        externs.collect::<Vec<_>>(),
        stamp(&build.rustc),
        opt::program(),
        build.arguments.only(&["--target", "--sysroot"]),
    );
    let slot = this_crate::slot(build)?;
    let file = slot.cached(inputs, &format!("{}.ll", digest(symbols)), |scratch| {
        let file = scratch.join("definitions.ll");
        fs::write(&file, gather(build, symbols, scratch)?).at(&file)?;
        Ok(file)
    })?;
    fs::read_to_string(&file).at(&file)
}

/// Links more libraries until what `symbols` reach is defined.
fn gather(build: &RealBuild, symbols: &BTreeSet<String>, scratch: &Path) -> Result<String> {
    let standard = Library::standard(build)?;
    let mut needs_std = false;
    for symbol in symbols {
        needs_std |= owner(&standard, symbol)?.is_some_and(|library| library.name() != "core");
    }
    let mut code = Code {
        build,
        standard: &standard,
        dependencies: &Library::dependencies(&build.arguments)?,
        commands: Commands::new(build),
        taken: BTreeMap::new(),
        not_recompiled: None,
    };
    code.add_owners(symbols.iter())?;
    let link = |modules: &[&[u8]], with_std| {
        let linked = link::link(build, modules, symbols, with_std, scratch)?;
        Ok(reach::from(&linked, symbols))
    };
    loop {
        // `std` is slow to link and calls no dependency, so it waits for the last round.
        let reached = link(&code.modules(), false)?;
        let undefined = reached.undefined.iter();
        if !code.add_owners(undefined.filter(|symbol| is_followed(symbol)))? {
            code.check_rounding(&reached.text)?;
            return Ok(match needs_std {
                true => link(&code.modules(), true)?.text,
                false => reached.text,
            });
        }
    }
}

/// Whether a symbol that is merely reached is worth compiling a crate for. An unmangled one is
/// usually C's, and the importer knows the panic functions by name.
fn is_followed(symbol: &str) -> bool {
    try_demangle(symbol).is_ok_and(|path| !format!("{path:#}").starts_with("core::panicking::"))
}

fn owner<'a>(libraries: &'a [Library], symbol: &str) -> Result<Option<&'a Library>> {
    // A symbol nearly always names its crate, so the others need not be read or waited for.
    let (named, others): (Vec<_>, Vec<_>) =
        (libraries.iter()).partition(|library| symbol.contains(library.name()));
    for library in named.into_iter().chain(others) {
        if library.defines(symbol)? {
            return Ok(Some(library));
        }
    }
    Ok(None)
}

/// The bitcode gathered so far.
struct Code<'a> {
    build: &'a RealBuild,
    standard: &'a [Library],
    dependencies: &'a [Library],
    commands: Commands<'a>,
    taken: BTreeMap<&'a Path, (Level, Vec<Vec<u8>>)>,
    /// A library whose own bitcode is among the modules.
    not_recompiled: Option<String>,
}

impl Code<'_> {
    fn modules(&self) -> Vec<&[u8]> {
        Vec::from_iter(
            self.taken
                .values()
                .flat_map(|it| it.1.iter().map(Vec::as_slice)),
        )
    }

    /// Adds the dependencies that define `symbols`, which the modules so far lack, and says whether any changed.
    fn add_owners<'s>(&mut self, symbols: impl Iterator<Item = &'s String>) -> Result<bool> {
        let mut added = BTreeSet::new();
        for symbol in symbols {
            if owner(self.standard, symbol)?.is_none()
                && let Some(library) = owner(self.dependencies, symbol)?
                && !added.contains(&library.rlib)
            {
                let level = match self.taken.get(&*library.rlib) {
                    None => Level::Usual,
                    Some((Level::Usual, _)) => Level::Original,
                    Some((Level::Original, _)) => continue,
                };
                let modules = self.compile(library, level, symbol)?;
                self.taken.insert(&library.rlib, (level, modules));
                added.insert(&library.rlib);
            }
        }
        Ok(!added.is_empty())
    }

    /// An rlib's own bitcode was optimised for the host, so it is the last resort.
    fn compile(&mut self, library: &Library, level: Level, symbol: &str) -> Result<Vec<Vec<u8>>> {
        let unknown = |reason| Error::UnknownCommand {
            library: library.name().to_owned(),
            item: format!("{:#}", demangle(symbol)),
            reason,
        };
        let command = |scratch: &Path| self.commands.of(library, scratch)?.map_err(unknown);
        match recompile::bitcode(self.build, library, level, command) {
            Ok(module) => Ok(vec![module]),
            Err(error @ Error::UnknownCommand { .. }) => {
                let objects = archive::rust_objects(&library.rlib).at(&library.rlib)?;
                if !objects.iter().all(|object| has_bitcode(object)) {
                    return Err(error);
                }
                self.not_recompiled = Some(library.name().to_owned());
                Ok(objects)
            }
            Err(error) => Err(error),
        }
    }

    /// In an rlib's own bitcode LLVM has left no call that could be made to round as the host does.
    fn check_rounding(&self, reached: &str) -> Result<()> {
        match &self.not_recompiled {
            Some(library) if half::inlines_from_f64(reached) => Err(Error::Failed(format!(
                "a kernel may reach `f16::from_f64` in the crate `{library}`, which cannot be built \
                 again, so it would not round as the host does; mark the function that calls it \
                 `#[inline]`, or use `f16::from_f64_const`"
            ))),
            _ => Ok(()),
        }
    }
}

/// Whether `object` is bitcode, bare or in Apple's wrapper, or has a section of it.
fn has_bitcode(object: &[u8]) -> bool {
    let has_section = |name: &[u8]| object.windows(name.len()).any(|bytes| bytes == name);
    object.starts_with(b"BC\xc0\xde")
        || object.starts_with(b"\xde\xc0\x17\x0b")
        || has_section(b".llvmbc")
        || has_section(b"__bitcode")
}
