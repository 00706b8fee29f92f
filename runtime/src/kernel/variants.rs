//! The versions of a kernel that are specialised on launches, and the choice among them.

use super::verdict::Verdict;
use super::{Kernel, Numbers};
use crate::backend::Function;
use crate::launch::{Room, limits};
use crate::nvrtc::Target;
use crate::storage::Digest;
use crate::sync::lock;
use crate::{Compiled, Device, ErrorKind, Result, bundle, environment};
use chevrons_codegen::guard::{Fit, Input};

/// The most that a kernel has on one device. Launches that suit none get the general version.
const VARIANTS: usize = 6;
/// The most guards, of which several can lead to one variant's code.
const GUARDS: usize = 12;

pub(crate) struct Variant {
    device: Device,
    pub function: &'static Function,
    pub room: Room,
    /// A digest of the source, unless an earlier guard has the same.
    source: Option<Digest>,
    /// With none, it suits every launch, and is the last that the device will have.
    guard: Option<Box<Verdict>>,
}

impl Variant {
    fn unguarded(kernel: &Kernel, function: &'static Function, device: Device) -> Variant {
        Variant {
            device,
            function,
            room: Room::of(kernel, function, device),
            source: None,
            guard: None,
        }
    }

    fn fit(&self, numbers: Numbers<'_>) -> Fit {
        (self.guard.as_ref()).map_or(Fit::Tight, |guard| guard.fit(numbers))
    }
}

impl Kernel {
    /// For benchmarks: the source and code of the variant for a launch whose numbers `read` gives.
    #[doc(hidden)]
    pub fn __compile_variant(
        &self,
        architecture: &str,
        read: &(dyn Fn(Input) -> u64 + Sync),
    ) -> Result<(String, Compiled)> {
        let (source, _) = self.program()?.specialise(read);
        let output = self.compile_source(&source, Target::Named(architecture.parse()?))?;
        Ok((source, output.compiled))
    }

    /// For benchmarks: gives the kernel no variants on `device`, if called before its first launch.
    #[doc(hidden)]
    pub fn __keep_general(&'static self, device: Device) -> Result<()> {
        self.stop_specialising(device).map(drop)
    }

    /// Gives the kernel no more variants on `device`, and lists every version that it can then run.
    pub(crate) fn stop_specialising(
        &'static self,
        device: Device,
    ) -> Result<Vec<&'static Function>> {
        let function = self.function(device)?;
        let _alone = lock(&self.specialising);
        if self.variants_on(device).all(|it| it.guard.is_some()) {
            (self.variants).push(Variant::unguarded(self, function, device));
        }
        Ok(self.variants_on(device).map(|it| it.function).collect())
    }

    /// The version to run for a launch.
    pub(crate) fn variant(
        &'static self,
        device: Device,
        numbers: Numbers<'_>,
    ) -> Result<&'static Function> {
        let with = |fit| Some(self.variant_with(fit, device, numbers)?.function);
        if let Some(function) = with(Fit::Tight) {
            return Ok(function);
        }
        let has_room = || {
            let sources = self.variants_on(device).filter(|it| it.source.is_some());
            self.variants_on(device).count() < GUARDS && sources.count() < VARIANTS
        };
        if has_room() && limits::is_ordinary(numbers.shape) {
            let _alone = lock(&self.specialising);
            if let Some(function) = with(Fit::Tight) {
                return Ok(function);
            }
            if has_room() {
                let variant = self.specialise(device, numbers);
                let variant = variant.map_err(|error| error.in_kernel(self))?;
                let function = variant.function;
                self.variants.push(variant);
                return Ok(function);
            }
        }
        with(Fit::Loose).map_or_else(|| self.function(device), Ok)
    }

    /// The version that has been loaded for just such a launch, if one has.
    #[inline(always)]
    pub(crate) fn tight_variant(&self, device: Device, numbers: Numbers<'_>) -> Option<&Variant> {
        // The usual case is straight code: the first variant, on the numbers that it last had.
        let first = self.variants.find(|_| true)?;
        match &first.guard {
            None if first.device == device => Some(first),
            Some(guard) if first.device == device && guard.was(Fit::Tight, numbers) => Some(first),
            _ => self.variant_with(Fit::Tight, device, numbers),
        }
    }

    fn variants_on(&self, device: Device) -> impl Iterator<Item = &Variant> {
        (self.variants.iter()).filter(move |variant| variant.device == device)
    }

    #[cold]
    #[inline(never)]
    fn variant_with(&self, fit: Fit, device: Device, numbers: Numbers<'_>) -> Option<&Variant> {
        (self.variants).find(|variant| variant.device == device && variant.fit(numbers) == fit)
    }

    fn specialise(&'static self, device: Device, numbers: Numbers<'_>) -> Result<Variant> {
        let variant = |function, source, guard| Variant {
            source,
            guard: Some(Box::new(Verdict::new(guard))),
            ..Variant::unguarded(self, function, device)
        };
        let general = || Ok(Variant::unguarded(self, self.function(device)?, device));
        let can_compile = self.definition.foreign.is_none() && bundle::installed().is_empty();
        if !(device.is_cuda() && environment::specialises()? && can_compile) {
            return general();
        }
        let program = self.program()?;
        // A grid barrier's limit on the grid is asked for ahead of a launch, and has to hold for it.
        if program.cooperative {
            return general();
        }
        let (source, guard) = program.specialise(&|input| numbers.read(input));
        let digest = Some(Digest::of(source.as_bytes()));
        if let Some(twin) = self.variants_on(device).find(|it| it.source == digest) {
            return Ok(variant(twin.function, None, guard));
        }
        match self.load(device, Some(&source)) {
            Ok(mut function) => {
                // Its registers must not rule out a block that the general version can run.
                if function.max_threads < self.definition.max_threads.unwrap_or(limits::THREADS) {
                    let general = self.function(device)?;
                    if general.max_threads > function.max_threads {
                        function = general;
                    }
                }
                Ok(variant(function, digest, guard))
            }
            // With no compiler, the disk cache may still have the general version.
            Err(error) if error.kind() == ErrorKind::Unavailable => general(),
            Err(error) => Err(error),
        }
    }
}
