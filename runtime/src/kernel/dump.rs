//! Writes each kernel's source and compiled forms to the folder in `CHEVRONS_DUMP`.

use crate::nvrtc::Architecture;
use crate::{Compiled, Error, ErrorKind, Kernel, Result, environment};
use chevrons_codegen::Program;
use std::fs;
use std::hash::{DefaultHasher, Hasher};

/// A portable file name. The hash tells apart instantiations, and kernels that share a path.
pub(super) fn stem(kernel: &Kernel, program: &Program) -> String {
    const MAX_NAME: usize = 120;
    let portable = |c: char| {
        if c.is_ascii_alphanumeric() || c == '.' {
            c
        } else {
            '_'
        }
    };
    let name: String = kernel
        .path()
        .replace("::", ".")
        .chars()
        .map(portable)
        .collect();
    let mut hasher = DefaultHasher::new();
    hasher.write(program.source.as_bytes());
    let name = &name[name.len().saturating_sub(MAX_NAME)..];
    format!("{name}-{:08x}", hasher.finish() as u32)
}

pub(super) fn source(kernel: &Kernel, program: &Program) -> Result<()> {
    write(kernel, program, "cu", program.source.as_bytes())
}

pub(super) fn compiled(
    kernel: &Kernel,
    program: &Program,
    architecture: &Architecture,
    compiled: &Compiled,
) -> Result<()> {
    write(
        kernel,
        program,
        &format!("{architecture}.ptx"),
        compiled.ptx.as_bytes(),
    )?;
    if compiled.cubin.is_empty() {
        return Ok(());
    }
    write(
        kernel,
        program,
        &format!("{architecture}.cubin"),
        &compiled.cubin,
    )
}

fn write(kernel: &Kernel, program: &Program, extension: &str, bytes: &[u8]) -> Result<()> {
    let Some(folder) = environment::dump_folder() else {
        return Ok(());
    };
    let path = folder.join(format!("{}.{extension}", stem(kernel, program)));
    let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, bytes));
    written.map_err(|error| {
        let folder = folder.display();
        let message =
            format!("CHEVRONS_DUMP must be a writable folder, but `{folder}` is not: {error}");
        Error::new(ErrorKind::Environment, message)
    })
}
