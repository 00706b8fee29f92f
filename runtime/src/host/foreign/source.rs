//! Compiles a source file with its declarations, so that a wrong one spoils no other.

use super::toolkit::Lack;
use super::{mismatch, nvcc, registry, toolkit};
use crate::base::sync::lock;
use crate::compile::bundle;
use crate::compile::nvrtc::{self, Architecture, Output, Request, Target};
use crate::{Error, ErrorKind, Result};
use chevrons_codegen::foreign::image::{Export, ptx};
use chevrons_codegen::foreign::select::candidates;
use chevrons_codegen::foreign::source::{Bound, Glue, Unbound, Unit};
use chevrons_codegen::foreign::{Declaration, File};
use std::cell::LazyCell;
use std::sync::{Arc, Mutex};

/// A file, compiled with some declarations.
pub(super) struct Build {
    pub output: Output,
    outcomes: Vec<(Declaration, Result<Bound>)>,
}

impl Build {
    pub fn has(&self, declaration: &Declaration) -> bool {
        self.outcomes.iter().any(|(other, _)| other == declaration)
    }

    /// The declaration is one that the build [has](Self::has).
    pub fn bound(&self, declaration: &Declaration) -> Result<Bound> {
        let found = self.outcomes.iter().find(|(other, _)| other == declaration);
        found
            .expect("it was compiled with the declaration")
            .1
            .clone()
    }
}

/// The builds so far, with the architecture if one was asked for by name.
static BUILDS: Mutex<Vec<(Option<Architecture>, Arc<Build>)>> = Mutex::new(Vec::new());

/// The declaration's file, with all of its kernels and variables that are declared.
pub(super) fn whole_file(declaration: &Declaration, target: Target) -> Result<Arc<Build>> {
    let named = match target {
        Target::Named(architecture) => Some(architecture),
        Target::Gpu(_) => None,
    };
    // A bundle has to see each compilation.
    if named.is_some() && !bundle::is_diverted() {
        let builds = lock(&BUILDS);
        if let Some((_, build)) = builds
            .iter()
            .find(|(made_for, build)| *made_for == named && build.has(declaration))
        {
            return Ok(build.clone());
        }
    }
    let mut declarations = registry::module_members(declaration.item.file);
    if !declarations.contains(declaration) {
        declarations.push(declaration.clone());
    }
    // The order of registration is the linker's, and the text must be the same in every build.
    declarations
        .sort_by_cached_key(|each| (each.item.name, each.to_string(), each.item.location.line));
    let mut glue = Vec::from_iter(
        declarations
            .iter()
            .zip(0..)
            .map(|(each, number)| Glue::new(each, number)),
    );
    let build = Arc::new(bind(&mut glue, target)?);
    if !bundle::is_diverted() {
        lock(&BUILDS).push((named, build.clone()));
    }
    Ok(build)
}

/// The symbol in any build, since it does not depend on the architecture.
pub(super) fn any_symbol(declaration: &Declaration) -> Option<String> {
    let earlier = lock(&BUILDS)
        .iter()
        .find(|(_, build)| build.has(declaration))
        .cloned();
    let mut attempts = ["compute_75", "compute_90"].into_iter();
    let compile = |name: &str| whole_file(declaration, Target::Named(name.parse().ok()?)).ok();
    let build = earlier
        .map(|(_, build)| build)
        .or_else(|| attempts.find_map(compile))?;
    Some(build.bound(declaration).ok()?.symbol)
}

/// Compiles the one file that all of `glue` is for, and leaves each piece in the form that worked.
///
/// When every declaration is right, no compilation fails, so a cache or a bundle has them all.
pub(super) fn bind(glue: &mut [Glue<'_>], target: Target) -> Result<Build> {
    let file = glue[0].declaration.item.file;
    let exports = LazyCell::new(|| exports(file, target).unwrap_or_default());
    let fails_alone =
        LazyCell::new(|| nvrtc::compile_here(&file_request(file, &[]), target).is_err());
    let mut rejected: Vec<Option<Error>> = vec![None; glue.len()];
    loop {
        let active = Vec::from_iter((0..glue.len()).filter(|&index| rejected[index].is_none()));
        let attempt = |indices: &[usize]| {
            compile(
                file,
                &Vec::from_iter(indices.iter().map(|&index| &glue[index])),
                target,
                &|| *fails_alone,
            )
        };
        let output = match attempt(&active) {
            Err(error) if error.kind() == ErrorKind::Compile && !active.is_empty() => {
                attempt(&[])?;
                // The log mostly says whose glue the compiler was in, which saves a search.
                let log = error.to_string();
                let named = active
                    .iter()
                    .filter(|&&index| log.contains(&glue[index].title()));
                let mut found = Vec::from_iter(
                    named.filter_map(|&index| Some((index, attempt(&[index]).err()?))),
                );
                if found.is_empty() {
                    found = culprits(&active, error.clone(), &attempt);
                }
                if found.is_empty() {
                    return Err(error);
                }
                for (index, error) in found {
                    rejected[index] = Some(rejection(&glue[index], &error, &exports));
                }
                continue;
            }
            output => output?,
        };
        let (mut symbols, mut again) = (output.lowered_names.iter().cloned(), false);
        let outcomes = glue.iter_mut().zip(&rejected).map(|(glue, rejected)| {
            let declaration = glue.declaration;
            let outcome = rejected.clone().map_or(Ok(()), Err).and_then(|()| {
                let symbols = Vec::from_iter(symbols.by_ref().take(glue.name_expressions().len()));
                glue.judge(&symbols, &output.compiled.ptx)
                    .map_err(|unbound| match unbound {
                        Unbound::Mismatch(message) => mismatch(declaration, message),
                        Unbound::Unresolved if glue.try_names() => {
                            again = true;
                            mismatch(declaration, String::new())
                        }
                        Unbound::Unresolved => {
                            let problem = format!(
                                "no overload or instantiation of `{}` fits",
                                declaration.item.wanted()
                            );
                            mismatch(
                                declaration,
                                declaration.error(&problem, &candidates(declaration, &exports)),
                            )
                        }
                    })
            });
            (declaration.clone(), outcome)
        });
        let outcomes = outcomes.collect();
        if !again {
            return Ok(Build { output, outcomes });
        }
    }
}

/// Those of `failing` that the compiler rejects on their own, found by halving.
fn culprits(
    failing: &[usize],
    error: Error,
    attempt: &dyn Fn(&[usize]) -> Result<Output>,
) -> Vec<(usize, Error)> {
    if let [index] = *failing {
        return vec![(index, error)];
    }
    let halves = failing.chunks(failing.len().div_ceil(2));
    let failed = halves.filter_map(|half| Some((half, attempt(half).err()?)));
    failed
        .flat_map(|(half, error)| culprits(half, error, attempt))
        .collect()
}

fn rejection(glue: &Glue<'_>, error: &Error, exports: &[Export]) -> Error {
    let (declaration, text) = (glue.declaration, error.to_string());
    let log = text.split_once('\n').map_or(&*text, |(_, log)| log);
    // The first diagnostic has the cause, and the others follow from it.
    let (place, cause) = log
        .lines()
        .next()
        .and_then(|line| line.split_once(": error: "))
        .unwrap_or_default();
    if !place.starts_with(&glue.title()) && !place.starts_with("__nv_name_map") {
        let message = declaration.error("it does not compile as declared", &format!("\n{log}"));
        return Error::new(error.kind(), message).at(declaration.item.location);
    }
    let item = declaration.item;
    let is_elsewhere = |export: &Export| export.symbol == item.wanted() && export.role == item.role;
    let problem = match item.path.is_none() && exports.iter().any(is_elsewhere) {
        true => "if it is in a namespace, give its `path`".into(),
        false => format!("C++ finds no such {}", item.role.noun()),
    };
    let cause = cause
        .split(". Input name expression")
        .next()
        .unwrap_or(cause);
    let details = format!("{}\n  compiler: {cause}", candidates(declaration, exports));
    mismatch(declaration, declaration.error(&problem, &details))
}

pub(super) fn request(label: &str, name: String, unit: Unit) -> Request {
    Request {
        label: label.into(),
        name,
        source: unit.source,
        headers: unit.headers,
        options: unit.options,
        include_folders: if unit.needs_toolkit {
            toolkit::include_folders()
        } else {
            Vec::new()
        },
        ..Request::default()
    }
}

fn file_request(file: &File, glue: &[&Glue<'_>]) -> Request {
    let mut request = request(
        file.name,
        "chevrons_foreign.cu".into(),
        Unit::of_file(file, glue),
    );
    request.name_expressions = glue
        .iter()
        .flat_map(|glue| glue.name_expressions())
        .collect();
    request
}

/// nvcc is tried only if the file `fails_alone` in NVRTC, since it is slow, and no cure for a wrong declaration.
fn compile(
    file: &File,
    glue: &[&Glue<'_>],
    target: Target,
    fails_alone: &dyn Fn() -> bool,
) -> Result<Output> {
    let request = file_request(file, glue);
    let by_nvcc = |error: Error| {
        let Some(nvcc) = nvcc::find()
            .filter(|_| error.kind() == ErrorKind::Compile && (glue.is_empty() || fails_alone()))
        else {
            return Err(error);
        };
        // A log does not always show that nvcc would do better. If it does no better, NVRTC's error stands.
        let output = nvcc::compile(&nvcc, file, glue, target.choose()?.1);
        output.map_err(|own| match Lack::of(&error) {
            Some(Lack::Host | Lack::Option) => own,
            _ if own.kind() != ErrorKind::Compile => error,
            // The fault may be a declaration's, which `bind` then looks for.
            _ if !glue.is_empty() => own,
            Some(Lack::Header(name)) if !own.to_string().contains(&name) => own,
            _ => error,
        })
    };
    let compile = || nvrtc::compile_here(&request, target).or_else(by_nvcc);
    bundle::find_or(&request, target, compile).map_err(toolkit::advise)
}

/// What the file defines, for an error to suggest. Relocatable code keeps its device functions.
fn exports(file: &File, target: Target) -> Option<Vec<Export>> {
    let request = Request {
        relocatable: true,
        ..file_request(file, &[])
    };
    let output = nvrtc::compile(&request, target).ok()?;
    ptx::exports(&output.compiled.ptx).ok()
}
