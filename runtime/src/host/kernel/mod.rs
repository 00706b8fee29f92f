//! Kernel handles.

mod bundle;
mod checks;
pub(crate) mod code;
mod dump;
mod features;
mod guard_cache;
mod inline_ptx;
mod instances;
mod loaded;
mod numbers;
mod over;
mod parameter;
mod registry;
mod sample;
mod tune;
mod variants;

pub use checks::Check;
pub use instances::{Generic, Instances, instance};
pub(crate) use loaded::{InModule, LoadedKernel, Submitted};
pub(crate) use numbers::Numbers;
pub use over::{Handled, note_over};
pub use parameter::{Declared, Parameter, ParameterKind};
pub use registry::{kernels, register};
pub(crate) use sample::Sample;
pub(crate) use tune::Tuned;
pub(crate) use variants::prepare;

use crate::backend::Description;
use crate::base::stack::with_deep_stack;
use crate::base::sync::{GrowingList, lock};
use crate::compile::nvrtc::{Output, Request, Source, Target};
use crate::device::cursor::Cursor;
use crate::host::{foreign, profile};
use crate::{Compiled, Device, Error, Result};
use chevrons_codegen::Location;
use chevrons_compiler::Program;
use code::Code;
use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicPtr;
use std::sync::{Mutex, OnceLock};
use std::{fmt, ptr};

/// What `#[kernel]` knows about one kernel or instantiation.
#[derive(Clone, Copy)]
pub struct Definition {
    /// The module path and the name.
    pub path: &'static str,
    /// Where the kernel is declared.
    pub location: Location,
    /// The launch bound.
    pub max_threads: Option<u32>,
    /// The blocks that should fit on a multiprocessor.
    pub min_blocks: Option<u32>,
    /// The blocks in a cluster.
    pub cluster: Option<u32>,
    /// Whether `a * b + c` may be fused.
    pub fmad: bool,
    /// Whether floats may be approximate.
    pub fast_math: bool,
    /// Whether a GPU checks no index.
    pub unchecked: bool,
    /// The Rust parameters.
    pub parameters: &'static [Declared],
    /// Runs one thread on the CPU, for a launch by handle.
    pub run_packed: unsafe fn(Cursor),
    /// What it stands for, if it is defined in a CUDA file. Its translation is then empty.
    pub foreign: Option<foreign::Binding>,
    /// Makes the symbol.
    pub device_name: fn() -> String,
    /// Gives the id under which its IR is embedded.
    pub id: fn() -> u128,
    /// Gives its name with its generic arguments.
    pub type_name: fn() -> &'static str,
}

/// One kernel, or one instantiation of a generic kernel, from `kernel_of!` or [`kernels`].
///
/// A kernel's identity is the address of this handle. Neither of its names need be unique.
///
/// ```
/// for kernel in chevrons::kernels() {
///     println!("{} is `{}` on the GPU", kernel.path(), kernel.device_name());
/// }
/// ```
pub struct Kernel {
    // The atomics in these fields also stop compilers and linkers from folding two handles.
    /// The version that a launch tries first, or null.
    latest: AtomicPtr<variants::Variant>,
    versions: GrowingList<Box<variants::Versions>>,
    /// The general version, on each device that has needed it.
    loaded: GrowingList<(Device, &'static LoadedKernel)>,
    loading: Mutex<()>,
    device_name: OnceLock<String>,
    code: OnceLock<Result<Box<Code>>>,
    description: OnceLock<Box<Description>>,
    parameters: OnceLock<Vec<Parameter>>,
    role: over::Role,
    pub(crate) definition: Definition,
}

impl Kernel {
    #[doc(hidden)]
    pub const fn __new(definition: Definition) -> Kernel {
        let role = match Declared::need_over(definition.parameters) {
            true => over::Role::Over(None),
            false => over::Role::Grid(OnceLock::new()),
        };
        Kernel::with_role(definition, role)
    }

    const fn with_role(mut definition: Definition, role: over::Role) -> Kernel {
        if let over::Role::Over(_) = role {
            definition.max_threads = Some(chevrons_compiler::over::THREADS);
        }
        Kernel {
            latest: AtomicPtr::new(ptr::null_mut()),
            versions: GrowingList::new(),
            loaded: GrowingList::new(),
            loading: Mutex::new(()),
            device_name: OnceLock::new(),
            code: OnceLock::new(),
            description: OnceLock::new(),
            parameters: OnceLock::new(),
            role,
            definition,
        }
    }

    /// The Rust path, as in `my_crate::filters::blur`.
    pub fn path(&self) -> &str {
        self.definition.path
    }

    /// The path with the generic arguments, and the functions that the kernel is declared in.
    pub(crate) fn full_name(&self) -> String {
        // This is the name of the struct beside the kernel, which has a lifetime of its own.
        let name = (self.definition.type_name)();
        let name = match name.strip_suffix("<'_>") {
            Some(name) => name.into(),
            None => name.replacen("<'_, ", "<", 1),
        };
        match self.role {
            over::Role::Over(Some(_)) => name + " over",
            _ => name,
        }
    }

    /// The symbol that profilers show: the Itanium mangling of the path and signature, unless
    /// `#[kernel(name = "..")]` gave another. A foreign kernel has the symbol that it is bound to,
    /// which for source takes a compilation, or its C++ name if it cannot be bound.
    pub fn device_name(&self) -> &str {
        self.device_name
            .get_or_init(|| match self.definition.foreign {
                Some(foreign) => foreign.device_name(self),
                None => (self.definition.device_name)(),
            })
    }

    /// The CUDA C++ that the kernel translates to. This is the general version, which suits any
    /// launch; `CHEVRONS_DUMP` shows the ones that are specialised on launches.
    ///
    /// # Errors
    ///
    /// If the kernel was not compiled with the crate that instantiates it.
    pub fn cuda_source(&self) -> Result<String> {
        if let Some(binding) = self.definition.foreign {
            return binding.cuda_source();
        }
        Ok(self.general_source()?.into())
    }

    /// Compiles the kernel for an architecture such as `"sm_90"`, or to PTX alone for one such
    /// as `"compute_90"`. This needs NVRTC, but no GPU and no driver.
    ///
    /// For a foreign kernel it checks the declaration, and gives the code of the file's declared kernels.
    /// From PTX or a binary, that is what the file has for the architecture, and NVRTC is not needed.
    ///
    /// # Errors
    ///
    /// If the kernel is refused, or no NVRTC that knows the architecture is found.
    pub fn compile(&self, architecture: &str) -> Result<Compiled> {
        if self.definition.foreign.is_some() {
            let compiled = foreign::compile(foreign::declaration(self)?, architecture)?;
            return self
                .dump_foreign(&architecture.parse()?, &compiled)
                .map(|()| compiled);
        }
        let architecture = architecture.parse()?;
        Ok(self
            .compile_source(None, Target::Named(architecture))?
            .compiled)
    }

    /// Compiles a variant's source, or else the general version's.
    pub(crate) fn compile_source(&self, variant: Option<&str>, target: Target) -> Result<Output> {
        let source = variant.map_or_else(|| self.general_source(), Ok)?;
        let target = self.target_within(target)?;
        dump::source(self, source)?;
        let request = Request {
            is_variant: variant.is_some(),
            ..self.linked_request(source, target)?
        };
        let output = inline_ptx::compile(self.program()?, &request, target)?;
        dump::compiled(self, source, &output.architecture, &output.compiled)?;
        Ok(output)
    }

    fn request(&self, source: &str) -> Result<Request> {
        let options = self.program()?.nvrtc_options();
        Ok(Request {
            label: self.path().into(),
            name: format!("{}.cu", dump::stem(self, source)),
            source: source.into(),
            options: options.into_iter().map(String::from).collect(),
            ..Request::default()
        })
    }

    /// With the foreign functions that the kernel calls.
    fn linked_request(&self, source: &str, target: Target) -> Result<Request> {
        Ok(Request {
            kind: Source::Rust,
            ..foreign::link(self.request(source)?, &self.code()?.foreign, target)?
        })
    }

    /// [`Self::program`], for the device that the profile then counts the work against.
    fn translate(&self, device: Device) -> Result<&Program> {
        match self.code.get() {
            Some(_) => self.program(),
            None => profile::compiling(self, device, "translate", || self.program()),
        }
    }

    /// The translation. Every device asks for it before a first launch, so all refuse alike.
    pub(crate) fn program(&self) -> Result<&Program> {
        Ok(&self.code()?.program)
    }

    pub(crate) fn code(&self) -> Result<&Code> {
        let code = self.code.get_or_init(|| Code::of(self).map(Box::new));
        code.as_deref().map_err(Error::clone)
    }

    pub(crate) fn general_source(&self) -> Result<&str> {
        let program = self.program()?;
        Ok(&with_deep_stack(&|| program.general()).source)
    }

    /// The general version of the kernel, as loaded on `device`.
    pub(crate) fn general(&'static self, device: Device) -> Result<&'static LoadedKernel> {
        let find = || {
            self.loaded
                .find(|entry| entry.0 == device)
                .map(|entry| entry.1)
        };
        if let Some(loaded) = find() {
            return Ok(loaded);
        }
        let _alone = lock(&self.loading);
        if let Some(loaded) = find() {
            return Ok(loaded);
        }
        let loaded = self
            .load(device, None)
            .map_err(|error| error.in_kernel(self))?;
        self.loaded.push((device, loaded));
        Ok(loaded)
    }
}

impl Error {
    /// The kernel that failed while running, or that a launch could not translate, compile or load.
    pub fn kernel(&self) -> Option<&'static Kernel> {
        self.kernel_handle()?.downcast_ref().map(Kernel::public)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Kernel) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self, state);
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("path", &self.path())
            .field("device_name", &self.device_name())
            .finish()
    }
}
