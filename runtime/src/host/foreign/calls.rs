//! Rust kernels that call foreign device functions.
//!
//! Functions from PTX become part of the kernel's own PTX, so NVRTC must know their instructions.

use super::module::{ForeignBindings, Home, Mirror, is_state, variable_in};
use super::together::{self, Called};
use super::{Foreign, binary, registry, select, source};
use crate::backend::Place;
use crate::compile::nvrtc::{Platform, Request, Target};
use crate::host::kernel::InModule;
use crate::{Device, Error, ErrorKind, Kernel, Result};
use chevrons_codegen::foreign::demangle::demangle;
use chevrons_codegen::foreign::image::{Export, ptx};
use chevrons_codegen::foreign::source::{Glue, Linker, is_declared_constant, ptx_prefix};
use chevrons_codegen::foreign::{Declaration, File, Format, Role};
use std::cell::LazyCell;

/// The functions from one file, each with its number among all that the kernel calls.
type Group<'a> = (&'static File, Vec<(usize, &'a Declaration)>);

fn by_file(declarations: &[Declaration]) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    for (number, declaration) in declarations.iter().enumerate() {
        let file = declaration.item.file;
        match groups
            .iter_mut()
            .find(|group| group.0.identity == file.identity)
        {
            Some(group) => group.1.push((number, declaration)),
            None => groups.push((file, vec![(number, declaration)])),
        }
    }
    groups
}

/// Checks the declarations from each source file.
fn sources<'a>(groups: &[Group<'a>], target: Target) -> Result<Vec<Called<'a>>> {
    let bind = |(file, functions): &Group<'a>| {
        let mut glue = Vec::from_iter(functions.iter().map(|&(number, it)| Glue::new(it, number)));
        let build = source::bind(&mut glue, target)?;
        (functions.iter()).try_for_each(|(_, declaration)| build.bound(declaration).map(drop))?;
        Ok((*file, glue))
    };
    let sources = groups.iter().filter(|it| it.0.format == Format::Source);
    sources.map(bind).collect()
}

/// Checks each declaration, and gathers the code.
fn gather(kernel: &str, declarations: &[Declaration], target: Target) -> Result<Linker> {
    let groups = by_file(declarations);
    let sources = sources(&groups, target)?;
    let mut linker = together::linker(&sources)?;
    together::check(kernel, &sources, target)?;
    for (file, functions) in groups.iter().filter(|it| it.0.format != Format::Source) {
        let image = binary::first_image(file)?;
        let bound = functions.iter().map(|&(number, declaration)| {
            Ok((number, declaration, select(declaration, &image.exports)?))
        });
        let bound = bound.collect::<Result<Vec<_>>>()?;
        linker
            .add_ptx(image.ptx(), &bound)
            .map_err(|why| binary::invalid(file, why))?;
    }
    Ok(linker)
}

pub(super) fn check(declaration: &Declaration, target: Target) -> Result<()> {
    gather(
        declaration.item.name,
        std::slice::from_ref(declaration),
        target,
    )
    .map(drop)
}

/// Adds the foreign functions that a kernel calls to the request that compiles it.
pub(crate) fn link(request: Request, called: &[Declaration], target: Target) -> Result<Request> {
    if called.is_empty() {
        return Ok(request);
    }
    let mut unit = gather(&request.label, called, target)?.finish(&request.source, &request.name);
    unit.nvrtc_options(&Vec::from_iter(request.options.iter().map(String::as_str)));
    Ok(source::request(&request.label, request.name, unit))
}

pub(super) fn load(
    kernel: &'static Kernel,
    variant: Option<&str>,
    device: Device,
    platform: Platform,
) -> Result<Foreign> {
    let (description, program) = (kernel.description()?, kernel.program()?);
    let output = kernel.compile_source(variant, Target::Gpu(platform))?;
    let loaded = InModule::new(device, description, Some(&output))?;
    let outline =
        ptx::parse(&output.compiled.ptx).map_err(|why| Error::new(ErrorKind::Compile, why))?;
    let reached = outline
        .reached(&[program.entry()])
        .into_iter()
        .filter(|statement| statement.defines);

    let (mut bindings, groups) = (ForeignBindings::default(), by_file(&kernel.code()?.foreign));
    let variables = LazyCell::new(|| {
        let target = Target::Gpu(platform);
        together::check(kernel.path(), &sources(&groups, target)?, target)
    });
    let own = program.own_symbols();
    let is_own = |it: &Export| {
        let name = it.demangled.path.to_string();
        own.contains(&name) || name.starts_with("chevrons::")
    };
    for statement in reached.filter(|statement| is_state(&statement.export)) {
        let export = &statement.export;
        if is_own(export) {
            continue;
        }
        let (name, files) = owners(export, &groups, || variables.clone())?;
        let writable = !export.constant && outline.may_write(&export.symbol);
        let [file] = files[..] else {
            for file in files {
                if !is_constant(export, file)
                    && (writable || Home::of(file, device).may_change(&name)?)
                {
                    let why = "another of the files that it calls into has that variable too, and the kernel \
                        would have one for both. Call them from different kernels, or through one file";
                    return Err(unshareable(kernel, file, &name, why));
                }
            }
            continue;
        };
        let home = Home::of(file, device);
        // An address means something only in its own module, so each keeps its own such table.
        if outline.holds_addresses(statement) {
            if writable || home.may_change(&name)? {
                let why = "it holds addresses, which differ in each Rust kernel, and it is declared in Rust or may \
                    be written. Keep an index in the variable that changes, and the addresses in a table that is \
                    only indexed";
                return Err(unshareable(kernel, file, &name, why));
            }
            continue;
        }
        // Only the host changes constants, and only those of a file whose variables it knows.
        if export.constant && !registry::declares(file, Role::Variable) {
            continue;
        }
        let (copy, bytes) = variable_in(loaded.module, &export.symbol)?;
        let (address, at_home) = home.locate(&name, (copy, bytes))?;
        if at_home != bytes {
            let why = format!("it has {bytes} bytes there, but {at_home} elsewhere");
            return Err(unshareable(kernel, file, &name, &why));
        }
        let place = |address| Place {
            address,
            owner: Some(device.backend()),
        };
        let mirror = Mirror {
            home: place(address),
            copy: place(copy),
            bytes,
            writable,
        };
        bindings
            .mirrors
            .extend((mirror.home.address != copy).then_some(mirror));
        match bindings
            .homes
            .iter_mut()
            .find(|known| std::ptr::eq(known.0, home))
        {
            Some(known) => known.1 |= writable,
            None => bindings.homes.push((home, writable)),
        }
    }
    Ok((loaded, (!bindings.homes.is_empty()).then_some(bindings)))
}

/// The name in its own file of a variable of a linked kernel, and the files that it could be from.
/// `variables` gives those of each source file, if there are several.
fn owners(
    export: &Export,
    groups: &[Group<'_>],
    variables: impl FnOnce() -> Result<Vec<Vec<String>>>,
) -> Result<(String, Vec<&'static File>)> {
    for (file, functions) in groups {
        if let Some(symbol) = export.symbol.strip_prefix(&ptx_prefix(functions[0].0)) {
            return Ok((demangle(symbol).path.to_string(), vec![file]));
        }
    }
    let name = export.demangled.path.to_string();
    let sources = groups
        .iter()
        .map(|it| it.0)
        .filter(|it| it.format == Format::Source);
    if sources.clone().count() < 2 {
        return Ok((name, sources.collect()));
    }
    let users = sources.zip(variables()?).filter(|it| it.1.contains(&name));
    let files = Vec::from_iter(users.map(|it| it.0));
    if files.is_empty() {
        let message = format!(
            "cannot tell which source file has `{name}`, as it has another name when that is compiled alone; \
             do not make its name from `__COUNTER__`"
        );
        return Err(Error::new(ErrorKind::Refused, message));
    }
    Ok((name, files))
}

fn is_constant(variable: &Export, file: &File) -> bool {
    // That of a function's static variable stays mangled, and ends in its own.
    let name = variable.demangled.path.name();
    let is_meant = |word: &str| name == word || name.ends_with(&format!("E{}{word}", word.len()));
    let headers = file.headers.iter().map(|it| it.1);
    is_declared_constant(headers.chain([file.source()]), is_meant)
}

fn unshareable(kernel: &Kernel, file: &File, name: &str, why: &str) -> Error {
    let message = format!(
        "kernel `{}` cannot use `{name}`, from {}: {why}",
        kernel.path(),
        file.name
    );
    Error::new(ErrorKind::Refused, message)
}
