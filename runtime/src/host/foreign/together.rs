//! Sees that the source files which one Rust kernel calls into do not change one another.
//!
//! They share a translation unit, so that their functions can be inlined. There a header is read only once, and
//! one file's macros and overloads reach the next. So each file's functions are compiled both alone and with the
//! other files, and must come to the same code.

use super::module::is_state;
use super::{binary, source};
use crate::compile::nvrtc::{self, Request, Target};
use crate::{Error, ErrorKind, Result};
use chevrons_codegen::foreign::File;
use chevrons_codegen::foreign::image::ptx;
use chevrons_codegen::foreign::source::{Glue, Linker, PROBE};

/// A source file, and the glue for the functions that are called in it.
pub(super) type Called<'a> = (&'static File, Vec<Glue<'a>>);

pub(super) fn linker(files: &[Called<'_>]) -> Result<Linker> {
    let mut linker = Linker::default();
    for (file, glue) in files {
        let added = linker.add_source(file, glue);
        added.map_err(|why| Error::new(ErrorKind::Refused, why))?;
    }
    Ok(linker)
}

/// Gives the names of the variables that each file's functions use, unless there is only one file.
pub(super) fn check(
    kernel: &str,
    files: &[Called<'_>],
    target: Target,
) -> Result<Vec<Vec<String>>> {
    let several = files.iter().filter(|_| files.len() > 1);
    let variables = |called @ (file, glue): &Called<'_>| {
        let compile = |files: &[Called<'_>]| {
            let request = Request {
                name_expressions: vec![PROBE.into()],
                ..source::request(kernel, format!("{PROBE}.cu"), linker(files)?.probe(glue))
            };
            nvrtc::compile(&request, target)
        };
        let (alone, joined) = (compile(std::slice::from_ref(called))?, compile(files)?);
        let parse = |text| ptx::parse(text).map_err(|why| binary::invalid(file, why));
        let (alone, joined) = (parse(&alone.compiled.ptx)?, parse(&joined.compiled.ptx)?);
        if alone.canonical(PROBE) != joined.canonical(PROBE) {
            let names = Vec::from_iter(files.iter().map(|it| it.0.name)).join(" and ");
            let message = format!(
                "kernel `{kernel}` cannot call into {names}: they are compiled together, and that changes the code \
                 from {}. A header that they share is read only once, and the macros and overloads of each reach \
                 the others. Make what differs a template's parameter, or call them from different kernels",
                file.name
            );
            return Err(Error::new(ErrorKind::Refused, message));
        }
        let reached = alone.reached(&[PROBE]).into_iter().map(|it| &it.export);
        let state = reached.filter(|it| is_state(it));
        Ok(state.map(|it| it.demangled.path.to_string()).collect())
    };
    several.map(variables).collect()
}
