//! A file on one device: its module, and the order in which its variables are used.

use super::source::{self, Build};
use super::{Binding, Foreign, binary, registry, select};
use crate::backend::{Function, Place, RawModule};
use crate::base::sync::lock;
use crate::compile::nvrtc::{Platform, Target};
use crate::host::kernel::InModule;
use crate::host::memory::{Allocation, Named, Shared, Use};
use crate::host::variable::with_slice;
use crate::{Device, Error, ErrorKind, Kernel, Result};
use chevrons_codegen::foreign::image::{Export, ptx};
use chevrons_codegen::foreign::source::Bound;
use chevrons_codegen::foreign::{Declaration, File, Format, Item, Role};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub(super) struct Home {
    file: &'static File,
    device: Device,
    /// One history for all of the file's variables.
    pub order: Shared,
    /// There is a second only for an instantiation that was unknown when the first was compiled.
    modules: Mutex<Vec<Arc<FileModule>>>,
    /// The variables that only Rust kernels have: the address and size of the first one's copy.
    strays: Mutex<HashMap<String, (u64, usize)>>,
}

pub(super) struct FileModule {
    pub module: &'static dyn RawModule,
    /// Those of the image that is loaded, then those of any other that says more.
    exports: Vec<Vec<Export>>,
    build: Option<Arc<Build>>,
}

/// The variables that a loaded kernel may touch.
#[derive(Default)]
pub(crate) struct ForeignBindings {
    /// Each file, and whether the kernel may write to its variables.
    pub(super) homes: Vec<(&'static Home, bool)>,
    pub mirrors: Vec<Mirror>,
}

/// A Rust kernel is a module of its own, so it has copies of the variables that its foreign
/// functions use. They are brought up to date before each launch, and copied back after it.
pub(crate) struct Mirror {
    pub home: Place,
    pub copy: Place,
    pub bytes: usize,
    pub writable: bool,
}

impl ForeignBindings {
    /// Calls `submit` with the variables' uses after those of the `arguments`.
    #[inline(never)]
    pub fn with_uses(
        &self,
        arguments: &[Named<'_>],
        submit: &mut dyn FnMut(&[Named<'_>]) -> Result<()>,
    ) -> Result<()> {
        let own = self
            .homes
            .iter()
            .map(|(home, writes)| (home.file.name, Use::new(&home.order, *writes)));
        with_slice(arguments.iter().copied().chain(own), submit)
    }
}

/// The address and size of a variable that the module's code is known to define.
pub(super) fn variable_in(module: &dyn RawModule, symbol: &str) -> Result<(u64, usize)> {
    let missing = || {
        Error::new(
            ErrorKind::Driver,
            format!("the driver cannot find `{symbol}`"),
        )
    };
    module.variable(symbol)?.ok_or_else(missing)
}

pub(super) fn platform(device: Device, item: &Item) -> Result<Platform> {
    device.capabilities().platform.ok_or_else(|| {
        let (name, noun, file) = (item.name, item.role.noun(), item.file.name);
        let message = format!(
            "`{name}` is a foreign {noun}, from {file}, and needs a GPU, but the device is {device}"
        );
        Error::new(ErrorKind::Unavailable, message)
    })
}

/// Whether it is a variable that the user wrote, rather than one of the compiler's or ours.
pub(super) fn is_state(export: &Export) -> bool {
    let symbol = &export.symbol;
    let is_internal = symbol.contains('$')
        || symbol.starts_with("__cudart")
        || symbol.starts_with("__unnamed")
        // Virtual tables, with or without the prefix that linking gives to names from PTX.
        || ["_ZTV", "_ZTT", "_ZTC"].iter().any(|table| symbol.contains(table))
        || symbol.contains("chevrons_foreign") && !is_users(export);
    export.role == Role::Variable && export.result.is_some() && !is_internal
}

/// A symbol with internal linkage has the name of our unit in it, whoever wrote it. NVIDIA's headers have many such
/// constants.
fn is_users(export: &Export) -> bool {
    let path = Vec::from_iter(export.demangled.path.written().map(|it| &*it.name));
    match path[..] {
        ["nv", "target", ..] | ["cuda", "std", ..] | ["cub" | "thrust", _, ..] => false,
        // Those that are left of libcu++'s are empty tags.
        ["cuda", _, ..] => export.result.is_some_and(|it| it.size > 1),
        _ => path
            .first()
            .is_some_and(|it| !it.contains("chevrons_foreign")),
    }
}

impl FileModule {
    pub fn bind(&self, declaration: &Declaration) -> Result<Bound> {
        if let Some(build) = &self.build {
            return build.bound(declaration);
        }
        let found = self
            .exports
            .iter()
            .map(|exports| select(declaration, exports));
        let symbol = found.collect::<Result<Vec<_>>>()?[0].symbol.clone();
        Ok(Bound {
            symbol,
            read_only: false,
        })
    }

    fn variable(&self, name: &str) -> Option<&Export> {
        self.state()
            .find(|export| export.demangled.path.to_string() == name)
    }

    fn state(&self) -> impl Iterator<Item = &Export> {
        self.exports[0].iter().filter(|export| is_state(export))
    }
}

impl Home {
    pub fn of(file: &'static File, device: Device) -> &'static Home {
        static HOMES: Mutex<Vec<&'static Home>> = Mutex::new(Vec::new());
        let mut homes = lock(&HOMES);
        let found = homes
            .iter()
            .find(|home| (home.file.identity, home.device) == (file.identity, device));
        found.copied().unwrap_or_else(|| {
            let (order, modules, strays) = (
                Allocation::adopt(device, 1).share(),
                Mutex::default(),
                Mutex::default(),
            );
            homes.push(Box::leak(Box::new(Home {
                file,
                device,
                order,
                modules,
                strays,
            })));
            homes[homes.len() - 1]
        })
    }

    /// The module that has the declaration, loaded now if need be.
    pub fn module(&self, declaration: &Declaration) -> Result<Arc<FileModule>> {
        let (platform, mut modules) = (
            platform(self.device, declaration.item)?,
            lock(&self.modules),
        );
        let has = |loaded: &&Arc<FileModule>| {
            loaded
                .build
                .as_ref()
                .is_none_or(|build| build.has(declaration))
        };
        if let Some(loaded) = modules.iter().find(has) {
            return Ok(loaded.clone());
        }
        if modules.iter().any(|loaded| loaded.state().next().is_some()) {
            let problem = "the file was loaded before this instantiation was known, so they cannot share its variables; \
                           mention it in a `kernel_of!` before the file's first launch";
            return Err(Error::new(
                ErrorKind::Refused,
                declaration.error(problem, ""),
            ));
        }
        let loaded = if self.file.format == Format::Source {
            let build = source::whole_file(declaration, Target::Gpu(platform))?;
            let exports = ptx::exports(&build.output.compiled.ptx)
                .map_err(|why| binary::invalid(self.file, why))?;
            let module = Box::leak(self.device.backend().load(Some(&build.output))?);
            FileModule {
                module,
                exports: vec![exports],
                build: Some(build),
            }
        } else {
            let (module, exports) = binary::load(self.file, self.device, platform)?;
            FileModule {
                module: Box::leak(module),
                exports,
                build: None,
            }
        };
        modules.push(Arc::new(loaded));
        Ok(modules[modules.len() - 1].clone())
    }

    /// Whether the host or the file's own kernels may write the variable that is called `name`.
    pub fn may_change(&self, name: &str) -> Result<bool> {
        let members = registry::module_members(self.file);
        let Some(first) = members.first() else {
            return Ok(false);
        };
        let loaded = self.module(first)?;
        let Some(export) = loaded.variable(name) else {
            return Ok(false);
        };
        let declares = |member: &Declaration| {
            member.item.role == Role::Variable
                && (loaded.bind(member)).is_ok_and(|bound| bound.symbol == export.symbol)
        };
        let text = match &loaded.build {
            Some(build) => Ok(&*build.output.compiled.ptx),
            None => ptx::text(self.file.bytes),
        };
        let is_written =
            || (text.and_then(ptx::parse)).map_or(true, |it| it.may_write(&export.symbol));
        Ok(members.iter().any(declares) || (!export.constant && is_written()))
    }

    /// Where the variable that is called `name` lives, and its size, given those of a Rust kernel's copy of it.
    pub fn locate(&self, name: &str, copy: (u64, usize)) -> Result<(u64, usize)> {
        if let Some(member) = registry::module_members(self.file).first() {
            let loaded = self.module(member)?;
            if let Some(export) = loaded.variable(name) {
                return variable_in(loaded.module, &export.symbol);
            }
        }
        Ok(*lock(&self.strays).entry(name.into()).or_insert(copy))
    }
}

pub(super) fn load_kernel(
    kernel: &'static Kernel,
    binding: Binding,
    device: Device,
) -> Result<Foreign> {
    let (file, declaration) = (binding.item.file, super::declaration(kernel)?);
    let home = Home::of(file, device);
    let loaded = home.module(declaration)?;
    let module = loaded.module;
    let symbol = loaded.bind(declaration)?.symbol;
    let export = loaded.exports[0].iter().find(|it| it.symbol == symbol);
    let function = Function {
        required_block: export.and_then(|export| export.required_block),
        ..module.function(kernel.description()?, &symbol)?
    };
    if let Some(build) = &loaded.build {
        kernel.dump_foreign(&build.output.architecture, &build.output.compiled)?;
    }
    // Where only the file's own kernels can reach its variables, streams order them as in C++.
    let is_reached =
        registry::declares(file, Role::Variable) || registry::declares(file, Role::Function);
    let bindings = (is_reached && loaded.state().next().is_some()).then(|| ForeignBindings {
        homes: vec![(home, loaded.state().any(|export| !export.constant))],
        mirrors: Vec::new(),
    });
    Ok((
        InModule {
            module,
            function,
            has_system_atomics: false,
        },
        bindings,
    ))
}
