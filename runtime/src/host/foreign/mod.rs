//! Kernels, device functions and variables that are defined in CUDA files.
//!
//! `chevrons_codegen::foreign` reads the files and judges declarations. This compiles and loads.

mod address;
mod binary;
mod calls;
mod module;
mod nvcc;
mod registry;
mod source;
mod together;
mod toolkit;
mod variable;

pub use address::DeviceAddress;
pub use registry::check_kernels;
pub use variable::ForeignVariable;

pub(crate) use calls::link;
pub(crate) use module::ForeignBindings;
pub(crate) use registry::declarations;

use crate::compile::nvrtc::Target;
use crate::host::kernel::InModule;
use crate::host::launch::cannot_launch;
use crate::{Compiled, Device, Error, ErrorKind, Kernel, Result};
use chevrons_codegen::foreign::image::Export;
use chevrons_codegen::foreign::{Declaration, Format, Item, select};

/// What generated code needs.
#[allow(missing_docs, reason = "only generated code sees these items")]
pub mod private {
    pub use super::registry::{Member, register};
    pub use super::variable::{declare_variable, variable};
    pub use super::{Binding, compile, symbol};
    pub use crate::device::foreign::{call, declare};
    pub use chevrons_codegen::foreign::{File, Format, Item, Role};

    /// The declaration in the entry that has this id, as that of `item`.
    pub fn declared(id: u128, item: &'static Item) -> Option<super::Declaration> {
        super::declarations(&crate::host::kernel::code::module(id)?, Some(item)).pop()
    }
}

/// What a foreign kernel, or one instantiation of it, stands for.
#[derive(Clone, Copy)]
pub struct Binding {
    /// What the attribute says.
    pub item: &'static Item,
    /// Whether all blocks must run at once.
    pub cooperative: bool,
}

impl Binding {
    /// The symbol, or the C++ name if the declaration cannot be bound.
    pub(crate) fn device_name(&self, kernel: &Kernel) -> String {
        let found = || symbol(declaration(kernel).ok()?);
        let known = self.item.symbol.map(String::from).or_else(found);
        known.unwrap_or_else(|| self.item.wanted().into())
    }

    pub(crate) fn cuda_source(&self) -> Result<String> {
        let file = self.item.file;
        if file.format != Format::Source {
            let message = format!(
                "`{}` comes from {}, which is compiled already",
                self.item.name, file.name
            );
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(file.source().into())
    }
}

/// That of a foreign kernel.
pub(crate) fn declaration(kernel: &Kernel) -> Result<&Declaration> {
    Ok(&kernel.code()?.foreign[0])
}

/// The symbol that a kernel or a variable is bound to, if it can be.
pub fn symbol(declaration: &Declaration) -> Option<String> {
    match declaration.item.file.format {
        Format::Source => source::any_symbol(declaration),
        _ => binary::any_symbol(declaration),
    }
}

/// Checks a kernel or a variable, and gives its file's code.
pub fn compile(declaration: &Declaration, architecture: &str) -> Result<Compiled> {
    let architecture = architecture.parse()?;
    if declaration.item.file.format != Format::Source {
        return binary::compile(declaration, architecture);
    }
    let build = source::whole_file(declaration, Target::Named(architecture))?;
    build
        .bound(declaration)
        .map(|_| build.output.compiled.clone())
}

/// A kernel's function, and the variables of CUDA files that it may touch.
type Foreign = (InModule, Option<ForeignBindings>);

/// Loads a kernel that is foreign or calls a foreign function, and no other. It has been translated.
pub(crate) fn load(
    kernel: &'static Kernel,
    source: Option<&str>,
    device: Device,
) -> Option<Result<Foreign>> {
    let (binding, code) = (kernel.definition.foreign, kernel.code().ok()?);
    let item = code.foreign.first()?.item;
    let loaded = module::platform(device, item).and_then(|platform| match binding {
        Some(binding) => module::load_kernel(kernel, binding, device),
        None => calls::load(kernel, source, device, platform),
    });
    Some(loaded.map_err(|error| cannot_launch(kernel, error)))
}

/// The export of a binary that the declaration names.
fn select<'a>(declaration: &Declaration, exports: &'a [Export]) -> Result<&'a Export> {
    select::select(declaration, exports).map_err(|message| mismatch(declaration, message))
}

fn mismatch(declaration: &Declaration, message: String) -> Error {
    Error::new(ErrorKind::Mismatch, message).at(declaration.item.location)
}
