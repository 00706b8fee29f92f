//! Compiles the benchmarks and reads their machine code, which needs no GPU.
//!
//! The command builds in debug. Without debug assertions, no regular kernel's length changes by more than one.

mod cubin;
mod figures;
mod flow;
mod in_flight;
mod main_loop;
mod sass;

pub use figures::Figures;
pub use main_loop::MainLoop;

use crate::ports::{self, Benchmark, Column, Form, Version};
use crate::{Result, parallel};
use cubin::Cubin;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

pub const ARCHITECTURE: &str = "sm_90";

/// NVRTC's version, which it writes at the top of its PTX.
pub fn release() -> Result<String> {
    let compiled = ports::ALL[0]
        .launched(Version::Reference)
        .compile(ARCHITECTURE)?;
    let rest = compiled.ptx().split_once("release ");
    let release = rest.and_then(|(_, rest)| rest.split_once(','));
    Ok(release.ok_or("NVRTC's PTX names no release")?.0.to_owned())
}

/// The figures of every column, by label. The code is left in the folder `keep`.
pub fn measure(
    benchmarks: &[&Benchmark],
    keep: Option<&Path>,
) -> Result<BTreeMap<String, Figures>> {
    if let Some(folder) = keep {
        fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    }
    let compiled = parallel::map(benchmarks, |benchmark| {
        let columns = benchmark.group.columns();
        columns
            .map(|column| compile(benchmark, column, keep))
            .collect::<Result<Vec<_>>>()
    })?;
    let (names, cubins): (Vec<_>, Vec<_>) = compiled.into_iter().flatten().unzip();
    let mut all = BTreeMap::new();
    for ((cubin, code), name) in cubins
        .iter()
        .zip(sass::disassemble(&cubins, ARCHITECTURE)?)
        .zip(names)
    {
        let figures = Figures::new(cubin, &code).map_err(|error| format!("{name}: {error}"))?;
        save(keep, &name, "sass", figures.listing.as_bytes())?;
        all.insert(name, figures);
    }
    Ok(all)
}

fn compile(benchmark: &Benchmark, column: Column, keep: Option<&Path>) -> Result<(String, Cubin)> {
    let (kernel, name) = (benchmark.launched(column.version), benchmark.label(column));
    let (source, compiled) = match column.form {
        Form::Variant => {
            kernel.__compile_variant(ARCHITECTURE, &|input| benchmark.full.read(input))?
        }
        Form::General => (kernel.cuda_source()?, kernel.compile(ARCHITECTURE)?),
        Form::Quick => {
            let read = |input| benchmark.full.read(input);
            (
                kernel.cuda_source()?,
                kernel.__compile_quick(ARCHITECTURE, Some(&read))?,
            )
        }
    };
    save(keep, &name, "cu", source.as_bytes())?;
    save(keep, &name, "ptx", compiled.ptx().as_bytes())?;
    save(keep, &name, "cubin", compiled.cubin())?;
    Ok((name, Cubin::read(compiled.cubin())?))
}

fn save(folder: Option<&Path>, name: &str, extension: &str, contents: &[u8]) -> Result {
    let Some(path) = folder.map(|folder| folder.join(format!("{name}.{extension}"))) else {
        return Ok(());
    };
    fs::write(&path, contents).map_err(|error| format!("{}: {error}", path.display()).into())
}
