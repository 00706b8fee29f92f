//! The declarations in the program, by file.

use super::calls;
use crate::base::sync::lock;
use crate::compile::nvrtc::{Architecture, Target};
use crate::host::kernel::code;
use crate::{Error, ErrorKind, Result};
use chevrons_codegen::foreign::{Declaration, File, Item, Role};
use chevrons_compiler::ir::{Foreign, Module};
use std::sync::{Mutex, OnceLock};

/// A foreign function or variable.
pub struct Member {
    pub(super) item: &'static Item,
    /// That of the entry that declares it. Kernels that call it know it by this too.
    id: fn() -> u128,
    declarations: OnceLock<Option<Vec<Declaration>>>,
}

impl Member {
    /// What the macro declares beside the item.
    pub const fn new(item: &'static Item, id: fn() -> u128) -> Member {
        Member {
            item,
            id,
            declarations: OnceLock::new(),
        }
    }

    /// A generic function has none until a kernel calls it.
    pub(super) fn declaration(&self) -> Result<Option<&Declaration>> {
        let read = || Some(declarations(&code::module((self.id)())?, Some(self.item)));
        let found = self
            .declarations
            .get_or_init(read)
            .as_ref()
            .ok_or_else(|| {
                let (name, at) = (self.item.name, self.item.location);
                let why =
                    code::missing_build().unwrap_or_else(|| "its crate has no code for it".into());
                Error::new(
                    ErrorKind::Refused,
                    format!("cannot bind `{name}` at {at}: {why}"),
                )
                .at(at)
            })?;
        Ok(found.first())
    }
}

static MEMBERS: Mutex<Vec<&'static Member>> = Mutex::new(Vec::new());

/// Adds a function or a variable. Kernels are in their own list.
pub fn register(member: &'static Member) {
    lock(&MEMBERS).push(member);
}

/// The declaration in the entry of the item `own`, or else those that a Rust kernel calls.
///
/// They keep a copy of the module's types for ever, so this is called once for each entry.
pub(crate) fn declarations(module: &Module, own: Option<&'static Item>) -> Vec<Declaration> {
    if module.foreign.is_empty() {
        return Vec::new();
    }
    let types = &*Box::leak(Box::new(module.types.clone()));
    let declaration = |foreign: &Foreign| {
        let called = || {
            Some(
                lock(&MEMBERS)
                    .iter()
                    .find(|it| (it.id)() == foreign.item)?
                    .item,
            )
        };
        let item = own
            .or_else(called)
            .expect("each function is registered before `main`");
        Declaration::new(item, foreign, types)
    };
    module.foreign.values().map(declaration).collect()
}

fn members(file: &File) -> Vec<&'static Member> {
    let mut all = lock(&MEMBERS).clone();
    all.retain(|it| it.item.file.identity == file.identity);
    all
}

/// Whether the program declares a function, or a variable, from a file.
pub(super) fn declares(file: &File, role: Role) -> bool {
    members(file).iter().any(|it| it.item.role == role)
}

/// The kernels and variables of a file, which make up its module.
pub(super) fn module_members(file: &File) -> Vec<Declaration> {
    let is_own = |binding: super::Binding| binding.item.file.identity == file.identity;
    let kernels = crate::kernels().filter(|it| it.definition.foreign.is_some_and(is_own));
    let variables = members(file)
        .into_iter()
        .filter(|it| it.item.role == Role::Variable);
    (kernels.filter_map(|it| super::declaration(it).ok()))
        .chain(variables.filter_map(|it| it.declaration().ok()?))
        .cloned()
        .collect()
}

/// Compiles every kernel in [`kernels`](crate::kernels) for an architecture such as `"sm_90"`, and
/// checks every declaration of a foreign kernel, device function and variable against its file.
///
/// It needs no GPU and no driver, so it suits a test. It needs NVRTC unless every kernel comes
/// from PTX or a binary.
///
/// [`Kernel::compile`](crate::Kernel::compile) checks one kernel. A wrong declaration spoils no other.
/// `volatile` and `__restrict__` are ignored. A binary's structs are matched by name, ignoring case, `_` and
/// namespaces, and its `long` is taken to have 64 bits unless some parameter shows that it was built on
/// Windows. Where a symbol's types nest more than 64 deep, only their sizes are checked.
///
/// ```
/// // In a `#[test]`:
/// chevrons::check_kernels("sm_90")?;
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Errors
///
/// The text has every different failure, and the kind is that of the first.
pub fn check_kernels(architecture: &str) -> Result<()> {
    let parsed: Architecture = architecture.parse()?;
    let kernels = crate::kernels().map(|kernel| kernel.compile(architecture).map(drop));
    let mut others = lock(&MEMBERS).clone();
    others.sort_by_key(|it| (it.item.location.file, it.item.location.line));
    let others = others
        .into_iter()
        .map(|member| match member.declaration()? {
            None => Ok(()),
            Some(it) if it.item.role == Role::Function => calls::check(it, Target::Named(parsed)),
            Some(it) => super::compile(it, architecture).map(drop),
        });
    let (mut kind, mut texts) = (None, Vec::new());
    for error in kernels.chain(others).filter_map(Result::err) {
        kind = kind.or(Some(error.kind()));
        if !texts.contains(&error.to_string()) {
            texts.push(error.to_string());
        }
    }
    kind.map_or(Ok(()), |kind| Err(Error::new(kind, texts.join("\n\n"))))
}
