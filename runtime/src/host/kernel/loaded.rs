//! A kernel on one device: the backend's function, and the variables that the host joins to it.

use super::guard_cache::GuardCache;
use super::{Kernel, Numbers};
use crate::backend::Shape;
use crate::backend::limits::ATOMIC_WORD_BYTES;
use crate::backend::{Description, Failure, Function, Launch, RawModule, RawStream};
use crate::base::environment;
use crate::compile::nvrtc::{Output, Target};
use crate::host::foreign::{self, ForeignBindings};
use crate::host::launch::limits;
use crate::host::memory::Named;
use crate::host::order::Needs;
use crate::host::profile::{self, Profiled, Span};
use crate::host::variable::Bindings;
use crate::{Device, Error, ErrorKind, Result};
use chevrons_compiler::guard::Fit;

pub(crate) struct LoadedKernel {
    pub function: Function,
    pub needs: Needs,
    /// The guard of its quick copy, if it is a general version that has one.
    quick: Option<Box<GuardCache>>,
    /// Its `#[device]` statics, if it has any.
    pub variables: Option<Bindings>,
    /// The variables of CUDA files that it may touch, likewise.
    pub foreign: Option<ForeignBindings>,
    /// Its place in the profile, if that is on.
    pub profiled: Option<Profiled>,
    /// Whether it has atomics of system scope, which its device cannot do on the host's memory.
    lacks_host_atomics: bool,
    /// Whether it updates 8-bit or 16-bit integers, through the words around them.
    small_atomics: bool,
}

/// The failure of a launch that ran at once, and its span in the profile.
pub(crate) type Submitted = (Option<Box<Failure>>, Option<Span>);

/// A function with its module, which stays loaded for the rest of the process.
pub(crate) struct InModule {
    pub module: &'static dyn RawModule,
    pub function: Function,
    /// Whether it is a Rust kernel with a read-modify-write of system scope.
    pub has_system_atomics: bool,
}

impl InModule {
    /// If the function cannot be had, the module is unloaded again.
    pub fn new(
        device: Device,
        kernel: &'static Description,
        code: Option<&Output>,
    ) -> Result<InModule> {
        let module = device.backend().load(code)?;
        Ok(InModule {
            function: module.function(kernel, kernel.program.entry())?,
            module: Box::leak(module),
            has_system_atomics: code.is_some_and(|code| has_system_atomics(&code.compiled.ptx)),
        })
    }
}

/// A scope is a value, so only the compiler knows which ones a kernel uses.
fn has_system_atomics(ptx: &str) -> bool {
    ptx.split_whitespace().any(|word| {
        let mut parts = word.split('.');
        matches!(parts.next(), Some("atom" | "red")) && parts.any(|part| part == "sys")
    })
}

impl Kernel {
    pub(crate) fn description(&'static self) -> Result<&'static Description> {
        let (program, definition) = (self.program()?, &self.definition);
        Ok(self.description.get_or_init(|| {
            Box::new(Description {
                path: definition.path,
                location: definition.location,
                program,
                cooperative: (definition.foreign)
                    .map_or(program.needs.cooperative, |it| it.cooperative),
                handle: self,
            })
        }))
    }

    /// Loads a specialised source, or else the general one. A failure is not remembered, so that a
    /// passing shortage does not end the kernel's use.
    pub(super) fn load(
        &'static self,
        device: Device,
        source: Option<&str>,
    ) -> Result<&'static LoadedKernel> {
        let (program, capabilities) = (self.translate(device)?, device.capabilities());
        if capabilities.platform.is_none()
            && self.definition.foreign.is_none()
            && environment::dump_folder().is_some()
        {
            super::dump::source(self, self.general_source()?)?;
        }
        limits::check_program(self, program, capabilities.parameter_bytes)?;
        let load = || match foreign::load(self, source, device) {
            Some(loaded) => loaded,
            None => Ok((self.load_own(device, source)?, None)),
        };
        let (
            InModule {
                module,
                function,
                has_system_atomics,
            },
            foreign,
        ) = profile::compiling(self, device, "compile", load)?;
        let is_general =
            source.is_none() && !device.is_native() && self.definition.foreign.is_none();
        let guard = is_general
            .then(|| program.general().guard.clone())
            .flatten();
        Ok(Box::leak(Box::new(LoadedKernel {
            quick: guard.map(|it| Box::new(GuardCache::new(it))),
            needs: Needs {
                failure_words: function.failure_words,
                prints: program.needs.prints && !device.is_native(),
            },
            variables: Bindings::new(self, module, device)?,
            profiled: Profiled::new(self, device, source.is_some(), function.registers)?,
            function,
            foreign,
            lacks_host_atomics: has_system_atomics && !capabilities.has_host_atomics,
            small_atomics: program.needs.small_atomics,
        })))
    }

    fn load_own(&'static self, device: Device, source: Option<&str>) -> Result<InModule> {
        let kernel = self.description()?;
        let Some(platform) = device.capabilities().platform else {
            return InModule::new(device, kernel, None);
        };
        let code = self.compile_source(source, Target::Gpu(platform))?;
        InModule::new(device, kernel, Some(&code)).map_err(|error| {
            error.context(format_args!(
                "cannot load `{}` on {}",
                self.path(),
                device.name()
            ))
        })
    }
}

impl LoadedKernel {
    /// Whether a launch may run its quick copy.
    #[inline(always)]
    pub fn is_quick(&self, numbers: Numbers<'_>) -> bool {
        (self.quick.as_ref()).is_some_and(|guard| guard.fit(numbers) != Fit::Wrong)
    }

    /// Fails if it waits for its whole grid, and the device cannot hold that at once.
    pub fn check_resident(&self, device: Device, shape: Shape) -> Result<()> {
        if !self.function.kernel.cooperative {
            return Ok(());
        }
        let most = device.backend().resident_blocks(&self.function, shape)?;
        crate::backend::limits::check_resident(shape, most)
    }

    /// Whether a launch needs nothing but its size checked and its buffers ordered.
    pub fn is_plain(&self) -> bool {
        self.variables.is_none()
            && self.foreign.is_none()
            && self.profiled.is_none()
            && !self.needs.prints
            && !self.lacks_host_atomics
            && !self.small_atomics
            && self.function.required_block.is_none()
    }

    /// Fails if the word around a small atomic could reach past the end of its memory. Buffers,
    /// variables and static shared arrays are padded, so only other memory is in question.
    pub fn check_whole_words(&self, uses: &[Named<'_>], shared_bytes: u32) -> Result<()> {
        if !self.small_atomics {
            return Ok(());
        }
        let cause = "it has atomics on 8-bit or 16-bit integers, which a GPU does on whole words";
        if !(shared_bytes as usize).is_multiple_of(ATOMIC_WORD_BYTES) {
            let message = format!(
                "{cause}, but {shared_bytes} bytes of dynamic shared memory: round that up to a \
                 multiple of {ATOMIC_WORD_BYTES}"
            );
            return Err(Error::new(ErrorKind::InvalidLaunch, message));
        }
        let is_at_risk = |(_, used): &&Named<'_>| {
            used.writes
                && (used.lent).map_or(used.allocation.ends_within_word(), |it| it.ends_within_word)
        };
        uses.iter().find(is_at_risk).map_or(Ok(()), |(name, _)| {
            let message = format!(
                "{cause}, but `{name}` is another library's memory and does not end at a multiple of \
                 {ATOMIC_WORD_BYTES} bytes: make it longer, or use a `Buffer`"
            );
            Err(Error::new(ErrorKind::InvalidArgument, message))
        })
    }

    /// Fails if the kernel could make an update to the host's memory that is not as atomic as it asks.
    pub fn check_atomics(&self, uses: &[Named<'_>]) -> Result<()> {
        let is_at_risk = |(_, used): &&Named<'_>| used.writes && used.allocation.is_pinned();
        let Some((name, used)) = uses
            .iter()
            .find(is_at_risk)
            .filter(|_| self.lacks_host_atomics)
        else {
            return Ok(());
        };
        let message = format!(
            "it has atomics of `Scope::System` and can write the pinned buffer `{name}`, but {} \
             cannot update the host's memory atomically with the host: use `Scope::Device`, or a \
             `Buffer`",
            used.allocation.device
        );
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }

    /// [`RawStream::launch`], between the copies that keep its foreign variables in step. It also gives
    /// what the profile has to be told, if that is on.
    ///
    /// # Safety
    ///
    /// That of `RawStream::launch`, and the stream follows every other use of the variables.
    pub unsafe fn launch(
        &self,
        stream: &dyn RawStream,
        launch: &mut Launch<'_>,
    ) -> Result<Submitted> {
        let mirrors = self.foreign.as_ref().map_or(&[][..], |it| &it.mirrors);
        // SAFETY: each address is that of a variable of this size, in a module that stays loaded.
        unsafe {
            for mirror in mirrors {
                stream.copy(mirror.home, mirror.copy, mirror.bytes)?;
            }
            let launched = profile::time(self.profiled, *launch.shape, stream, || {
                stream.launch(launch)
            })?;
            for mirror in mirrors.iter().filter(|mirror| mirror.writable) {
                stream.copy(mirror.copy, mirror.home, mirror.bytes)?;
            }
            Ok(launched)
        }
    }
}
