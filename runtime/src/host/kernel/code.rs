//! Finds a kernel's IR among what the macros have embedded, and makes a program of it.

use super::Kernel;
use crate::base::stack::with_deep_stack;
use crate::base::sync::lock;
use crate::host::foreign;
use crate::host::variable::Variable;
use crate::{Error, ErrorKind, Result};
use chevrons_codegen::device_name::{self, Generic};
use chevrons_codegen::foreign::Declaration;
use chevrons_compiler::ir::Module;
use chevrons_compiler::{CONSTANT_BYTES, Options, Program};
use std::sync::Mutex;

/// What the nested build of one crate gave.
pub struct Embedded {
    /// The crate's name.
    pub name: &'static str,
    /// The id and the IR of each kernel, by ascending id.
    pub kernels: &'static [(u128, &'static str)],
    /// Some of its kernels' types, with the type of each constant as a suffix.
    pub spelt: &'static [&'static str],
    /// Why it had no nested build, if it had none.
    pub problem: Option<&'static str>,
}

static CRATES: Mutex<Vec<&'static Embedded>> = Mutex::new(Vec::new());

/// Adds a crate's kernels to those that can be found.
pub fn embed(embedded: &'static Embedded) {
    lock(&CRATES).push(embedded);
}

/// A kernel's mangled name, given all that the nested builds know of constants.
pub fn device_name(path: &str, generics: &[Generic], parameters: &[(&str, &str)]) -> String {
    let spelt = Vec::from_iter(lock(&CRATES).iter().flat_map(|it| it.spelt).copied());
    device_name::device_name(path, generics, parameters, &spelt)
}

/// The IR that has this id.
pub(crate) fn module(id: u128) -> Option<Module> {
    let text = lock(&CRATES).iter().find_map(|it| {
        let at = it
            .kernels
            .binary_search_by_key(&id, |kernel| kernel.0)
            .ok()?;
        Some(it.kernels[at].1)
    })?;
    Some(
        text.parse()
            .expect("the macros and the runtime have one compiler"),
    )
}

pub(crate) struct Code {
    pub program: Program,
    /// The static behind each of its module's variables.
    pub variables: Vec<&'static Variable>,
    /// A foreign kernel's own declaration, or those of the functions that a Rust kernel calls.
    pub foreign: Vec<Declaration>,
}

impl Code {
    pub(super) fn of(kernel: &Kernel) -> Result<Code> {
        let definition = &kernel.definition;
        let refused = |why: String| {
            let (path, at) = (definition.path, definition.location);
            let message = format!("cannot translate kernel `{path}` at {at}: {why}");
            Error::new(ErrorKind::Refused, message).at(at)
        };
        let mut module = module((definition.id)()).ok_or_else(|| refused(no_code(kernel)))?;
        let names = kernel.parameters().into_iter().flat_map(|it| {
            [
                Some(it.name().into()),
                it.kind().has_len().then(|| format!("{}_len", it.name())),
            ]
        });
        for (parameter, name) in module.parameters.values_mut().zip(names.flatten()) {
            parameter.name = name;
        }
        module.functions[Module::KERNEL].name = definition.path.into();
        let mut variables = Vec::new();
        for used in module.variables.values_mut() {
            let variable = Variable::with_symbol(&used.name).ok_or_else(|| {
                let name = used.name.split_once("__").map_or("", |it| it.1);
                refused(format!(
                    "the static `{name}` can change, but is not a `Constant`, `Global`, `Managed`, \
                     `Texture` or `Surface`"
                ))
            })?;
            (used.name, used.constant) = (variable.name.into(), variable.kind.is_constant());
            used.size = variable.layout.size() as u64;
            // That is what LLVM has taken the static's alignment to be.
            used.align = variable.layout.align().max(align_of::<usize>()) as u64;
            variables.push(variable);
        }
        let entry = definition
            .foreign
            .map_or_else(|| kernel.device_name(), |_| "foreign");
        let options = Options {
            max_threads: definition.max_threads,
            min_blocks: definition.min_blocks,
            cluster: definition.cluster.unwrap_or(1),
            fmad: definition.fmad,
            fast_math: definition.fast_math,
            unchecked: definition.unchecked,
            is_over: kernel.is_over(),
            ..Options::new(entry)
        };
        if !(1..=8).contains(&options.cluster) {
            return Err(refused(format!(
                "a cluster has 1 to 8 blocks, and not {}",
                options.cluster
            )));
        }
        let program = with_deep_stack(&|| Program::new(module.clone(), options.clone()));
        if kernel.is_over() {
            check_independent(kernel, &program)?;
        }
        if let Some(at) = program.site_taken_twice() {
            let at = at.map_or_else(|| definition.location.to_string(), ToString::to_string);
            let why = format!(
                "a thread can come to the shared memory at {at} twice, and would then have two owners \
                 of it; take it once, outside any loop, and pass it on"
            );
            return Err(refused(why).at(at));
        }
        if program.needs.cooperative && options.cluster > 1 {
            return Err(refused(
                "a kernel that has clusters cannot call `sync_grid`".into(),
            ));
        }
        if program.needs.constant_bytes > CONSTANT_BYTES {
            let constants = module.variables.values().filter(|it| it.constant);
            let each = Vec::from_iter(constants.map(|it| format!("`{}` has {}", it.name, it.size)));
            return Err(refused(format!(
                "it uses {} bytes of constant memory ({}), but the limit is {CONSTANT_BYTES} \
                 (64 KiB); keep large tables in a `Global` or a `Buffer`",
                program.needs.constant_bytes,
                each.join(", ")
            )));
        }
        let foreign = foreign::declarations(program.module(), definition.foreign.map(|it| it.item));
        Ok(Code {
            program,
            variables,
            foreign,
        })
    }
}

/// Fails unless the kernel means the same whatever its blocks are.
fn check_independent(kernel: &Kernel, program: &Program) -> Result<()> {
    let (what, at) = match program.cooperation() {
        _ if kernel.definition.foreign.is_some() => ("is foreign", None),
        Some(found) => found,
        None if program.needs.in_groups => ("works in groups of threads", None),
        None => return Ok(()),
    };
    let at = at.map_or_else(
        || kernel.definition.location.to_string(),
        ToString::to_string,
    );
    let message = format!(
        "cannot launch `{}` with `over`, which chooses the blocks: at {at} it {what}, so it needs \
         `<<<grid, block>>>`, and slices in the place of any `&T`, `&mut T` or `&mut [T]`",
        kernel.path()
    );
    Err(Error::new(ErrorKind::InvalidLaunch, message).at(at))
}

/// Why some crate had no nested build, if one had none.
pub(crate) fn missing_build() -> Option<String> {
    let (name, problem) = lock(&CRATES)
        .iter()
        .find_map(|it| Some((it.name, it.problem?)))?;
    Some(format!(
        "the crate `{name}` has no code for its kernels: {problem}"
    ))
}

/// Why no crate has a kernel's IR, and what to add.
fn no_code(kernel: &Kernel) -> String {
    if let Some(problem) = missing_build() {
        return problem;
    }
    let crates = lock(&CRATES);
    // A closure or a type among the generic arguments tells which crate has chosen them.
    let arguments =
        (kernel.definition.type_name)().split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let mut names = arguments.filter_map(|path| Some(path.split_once("::")?.0));
    let is_bare = |name: &&str| {
        !["", "core", "std", "half", "chevrons"].contains(name)
            && crates.iter().all(|it| it.name != *name)
    };
    let program = std::env::current_exe().unwrap_or_default();
    let program = program.file_stem().unwrap_or_default().to_string_lossy();
    format!(
        "the crate that instantiates it, probably `{}`, uses no macro of chevrons, so its kernels \
         were not compiled; add `chevrons::embed_kernels!();` to it",
        names.find(is_bare).unwrap_or(&program)
    )
}
