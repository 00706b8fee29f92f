//! Rust kernels that call foreign device functions.
//!
//! Functions from PTX become part of the kernel's own PTX, so NVRTC must know their instructions.

use super::module::{ForeignBindings, Home, Mirror, is_state, variable_in};
use super::{Foreign, binary, registry, select, source};
use crate::backend::Place;
use crate::compile::nvrtc::{Platform, Request, Target};
use crate::host::kernel::InModule;
use crate::{Device, Error, ErrorKind, Kernel, Result};
use chevrons_codegen::foreign::demangle::demangle;
use chevrons_codegen::foreign::image::{Export, ptx};
use chevrons_codegen::foreign::source::{Glue, Linker, ptx_prefix};
use chevrons_codegen::foreign::{Declaration, File, Format, Role};
use std::cell::LazyCell;
use std::collections::HashSet;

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

fn glue_of<'a>(functions: &[(usize, &'a Declaration)]) -> Vec<Glue<'a>> {
    Vec::from_iter(
        functions
            .iter()
            .map(|&(number, declaration)| Glue::new(declaration, number)),
    )
}

/// Each source file, with the names of the variables that it has when it is compiled alone. The only one needs none.
fn sources(groups: &[Group<'_>], target: Target) -> Result<Vec<(&'static File, Vec<String>)>> {
    let all = Vec::from_iter(groups.iter().filter(|it| it.0.format == Format::Source));
    let with_names = |(file, functions): &&Group<'_>| {
        if all.len() == 1 {
            return Ok((*file, Vec::new()));
        }
        let build = source::bind(&mut glue_of(functions), target)?;
        let exports =
            ptx::exports(&build.output.compiled.ptx).map_err(|why| binary::invalid(file, why))?;
        let names = exports
            .iter()
            .filter(|it| is_state(it))
            .map(|it| it.demangled.path.to_string());
        Ok((*file, names.collect()))
    };
    all.iter().map(with_names).collect()
}

/// Checks each declaration, and gathers the code.
fn gather(declarations: &[Declaration], target: Target) -> Result<Linker> {
    let mut linker = Linker::default();
    for (file, functions) in by_file(declarations) {
        if file.format == Format::Source {
            let mut glue = glue_of(&functions);
            let build = source::bind(&mut glue, target)?;
            functions
                .iter()
                .try_for_each(|(_, declaration)| build.bound(declaration).map(drop))?;
            linker
                .add_source(file, &Vec::from_iter(&glue))
                .map_err(|why| Error::new(ErrorKind::Refused, why))?;
        } else {
            let image = binary::first_image(file)?;
            let bound = functions.iter().map(|&(number, declaration)| {
                Ok((number, declaration, select(declaration, &image.exports)?))
            });
            let bound = bound.collect::<Result<Vec<_>>>()?;
            linker
                .add_ptx(image.ptx(), &bound)
                .map_err(|why| binary::invalid(file, why))?;
        }
    }
    Ok(linker)
}

pub(super) fn check(declaration: &Declaration, target: Target) -> Result<()> {
    gather(std::slice::from_ref(declaration), target).map(drop)
}

/// Adds the foreign functions that a kernel calls to the request that compiles it.
pub(crate) fn link(request: Request, called: &[Declaration], target: Target) -> Result<Request> {
    if called.is_empty() {
        return Ok(request);
    }
    let mut unit = gather(called, target)?.finish(&request.source, &request.name);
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
    let sources = LazyCell::new(|| sources(&groups, Target::Gpu(platform)));
    for statement in reached.filter(|statement| is_state(&statement.export)) {
        let export = &statement.export;
        let Some((file, name)) = origin(export, &groups, sources.as_ref().map_err(Error::clone)?)
        else {
            continue;
        };
        let home = Home::of(file, device);
        let writable = !export.constant && outline.may_write(&export.symbol);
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
            let why = format!(
                "it has {bytes} bytes there and {at_home} elsewhere. The files that one kernel calls into are \
                 compiled together, so see that none has a macro that changes another"
            );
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

fn unshareable(kernel: &Kernel, file: &File, name: &str, why: &str) -> Error {
    let message = format!(
        "kernel `{}` cannot use `{name}`, from {}: {why}",
        kernel.path(),
        file.name
    );
    Error::new(ErrorKind::Refused, message)
}

/// The file that a variable of a linked kernel comes from, and its name there.
fn origin(
    export: &Export,
    groups: &[Group<'_>],
    sources: &[(&'static File, Vec<String>)],
) -> Option<(&'static File, String)> {
    let from_ptx = groups.iter().find_map(|(file, functions)| {
        let symbol = export.symbol.strip_prefix(&ptx_prefix(functions[0].0))?;
        Some((*file, demangle(symbol).path.to_string()))
    });
    let name = export.demangled.path.to_string();
    if from_ptx.is_some() || name.starts_with("chevrons") {
        return from_ptx;
    }
    if let [(file, _)] = sources {
        return Some((file, name));
    }
    // Source files share a translation unit, in which a name has only one definition.
    let word = export.demangled.path.name();
    // That of a function's static variable stays mangled, with the function's name and its own inside.
    let is_part = |part: &str| match word.starts_with("_ZZ") {
        true => !part.is_empty() && word.contains(&format!("{}{part}", part.len())),
        false => part == word,
    };
    let mentions = |file: &File| {
        let texts = [file.source()]
            .into_iter()
            .chain(file.headers.iter().map(|header| header.1));
        let words =
            texts.flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        HashSet::<_>::from_iter(words.filter(|it| is_part(it))).len()
    };
    // A file alone lacks the variables of templates that only the call instantiates.
    let best = sources
        .iter()
        .rev()
        .max_by_key(|(file, names)| (names.contains(&name), mentions(file)))?;
    Some((best.0, name))
}
