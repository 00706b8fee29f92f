//! Sees that the source files which one Rust kernel calls into do not change one another.
//!
//! They share a translation unit, so that their functions can be inlined. There a header is read only once, and
//! one file's macros and overloads reach the next. So each file's functions are compiled both alone and with the
//! other files, and must come to the same code. Another file's kernels can change how that is optimised, so where
//! it differs, the code without optimisation decides.

use super::module::is_state;
use super::{binary, source};
use crate::compile::nvrtc::{self, Target};
use crate::{Error, ErrorKind, Result};
use chevrons_codegen::foreign::File;
use chevrons_codegen::foreign::image::ptx;
use chevrons_codegen::foreign::source::{Glue, Linker, PROBE};
use std::collections::HashSet;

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
    let refusal = |why: String| {
        let names = Vec::from_iter(files.iter().map(|it| it.0.name)).join(" and ");
        let message = format!(
            "kernel `{kernel}` cannot call into {names}: they are compiled together, {why}"
        );
        Error::new(ErrorKind::Refused, message)
    };
    let (mut variables, mut in_shared_memory) = (Vec::new(), HashSet::new());
    for called @ (file, glue) in files.iter().filter(|_| files.len() > 1) {
        let probe = |files: &[Called<'_>], is_optimised: bool| {
            let mut request =
                source::request(kernel, format!("{PROBE}.cu"), linker(files)?.probe(glue));
            request.name_expressions.push(PROBE.into());
            request
                .options
                .extend((!is_optimised).then(|| "--device-debug".into()));
            let output = nvrtc::compile(&request, target)?;
            let module =
                ptx::parse(&output.compiled.ptx).map_err(|why| binary::invalid(file, why))?;
            let state = module
                .reached(&[PROBE])
                .into_iter()
                .filter(|it| is_state(&it.export));
            let names = Vec::from_iter(state.map(|it| it.export.demangled.path.to_string()));
            Ok::<_, Error>((module.canonical(PROBE), names))
        };
        let alone = std::slice::from_ref(called);
        let (code, names) = probe(alone, true)?;
        if code != probe(files, true)?.0 && probe(alone, false)?.0 != probe(files, false)?.0 {
            return Err(refusal(format!(
                "and that changes the code from {}. A header that they share is read only once, and the macros and \
                 overloads of each reach the others. Make what differs a template's parameter, or call them from \
                 different kernels",
                file.name
            )));
        }
        if let Some(name) = code
            .private_shared
            .into_iter()
            .find(|it| !in_shared_memory.insert(it.clone()))
        {
            return Err(refusal(format!(
                "and would have one `__shared__` variable `{name}`, where each has its own. If one will do, declare it \
                 in a function that is `inline` and not `static`"
            )));
        }
        variables.push(names);
    }
    Ok(variables)
}
