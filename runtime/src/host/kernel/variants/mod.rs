//! The versions of a kernel that are specialised on launches, and the choice among them.
//!
//! A launch takes the first of these that it can have: a loaded variant that suits it, a bundled
//! one that does, a new one if the [`Budget`] allows, any variant whose guard it passes, and the
//! general version.

mod ahead;
mod budget;
mod bundled;

pub(crate) use ahead::prepare;

use super::guard_cache::GuardCache;
use super::{Kernel, LoadedKernel, Numbers, Tuned};
use crate::backend::limits::THREADS;
use crate::base::environment;
use crate::base::sync::{GrowingList, lock};
use crate::compile::nvrtc::Target;
use crate::compile::storage::Digest;
use crate::host::launch::{FastPathLimits, limits};
use crate::host::profile;
use crate::{Device, ErrorKind, Result};
use budget::Budget;
use chevrons_compiler::guard::Fit;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, OnceLock};

pub(crate) struct Variant {
    device: Device,
    pub loaded: &'static LoadedKernel,
    pub fast_path: FastPathLimits,
    /// With a digest of its source. The general version has neither.
    guard: Option<(GuardCache, Digest)>,
}

impl Variant {
    /// Whether it suited the last launch that it was judged on, and this one is the same.
    #[inline(always)]
    fn suited(&self, numbers: Numbers<'_>) -> bool {
        match &self.guard {
            Some((guard, _)) => guard.was(Fit::Tight, numbers),
            None => true,
        }
    }
}

/// What one kernel has on one device. Nothing is ever removed, as launches read it without a lock.
pub(super) struct Versions {
    kernel: &'static Kernel,
    device: Device,
    variants: GrowingList<Variant>,
    /// The general version, once there are to be no more variants.
    closed: OnceLock<Variant>,
    /// Unset until the kernel is known to have variants here.
    offers: OnceLock<Vec<bundled::Offer>>,
    budget: Budget,
    changing: Mutex<()>,
}

impl Kernel {
    fn versions(&'static self, device: Device) -> &'static Versions {
        let new = || Versions {
            kernel: self,
            device,
            variants: GrowingList::new(),
            closed: OnceLock::new(),
            offers: OnceLock::new(),
            budget: Budget::default(),
            changing: Mutex::new(()),
        };
        (self.versions).find_or_push(|it| it.device == device, || Box::new(new()))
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
    ) -> Result<Vec<&'static LoadedKernel>> {
        let versions = self.versions(device);
        versions.begin().map_err(|error| error.in_kernel(self))?;
        let _alone = lock(&versions.changing);
        versions.close()?;
        let all = versions.variants.iter().chain(versions.closed.get());
        Ok(all.map(|it| it.loaded).collect())
    }

    /// The version to run for a launch.
    pub(crate) fn variant(
        &'static self,
        device: Device,
        numbers: Numbers<'_>,
    ) -> Result<&'static LoadedKernel> {
        if let Some(variant) = self.settled_variant(device, numbers) {
            return Ok(variant.loaded);
        }
        let versions = self.versions(device);
        if limits::is_ordinary(numbers.shape) {
            (versions.provide_for(numbers)).map_err(|error| error.in_kernel(self))?;
        }
        let best = (versions.settled(numbers)).or_else(|| versions.with(Fit::Loose, numbers));
        best.map_or_else(|| self.general(device), |variant| Ok(variant.loaded))
    }

    /// The loaded version for a launch, unless the launch could yet get a better one.
    #[inline(always)]
    pub(crate) fn settled_variant(
        &'static self,
        device: Device,
        numbers: Numbers<'_>,
    ) -> Option<&'static Variant> {
        // SAFETY: it is null, or points to a variant, which is never dropped.
        let latest = unsafe { self.latest.load(Acquire).as_ref() }?;
        // The usual case is straight code: the variant that ran last, on the same numbers.
        match latest.device == device && latest.suited(numbers) {
            true => Some(latest),
            false => self.other_variant(latest, device, numbers),
        }
    }

    #[cold]
    #[inline(never)]
    fn other_variant(
        &'static self,
        latest: &Variant,
        device: Device,
        numbers: Numbers<'_>,
    ) -> Option<&'static Variant> {
        let versions = self.versions.find(|it| it.device == device)?;
        let found = versions.settled(numbers)?;
        // Threads that each have a device would otherwise keep taking the place from each other.
        if latest.device == device && found.guard.is_some() && !ptr::eq(found, latest) {
            self.try_first(found);
        }
        Some(found)
    }

    fn try_first(&self, variant: &'static Variant) {
        self.latest
            .store(ptr::from_ref(variant).cast_mut(), Release);
    }
}

impl Versions {
    fn with(&self, fit: Fit, numbers: Numbers<'_>) -> Option<&Variant> {
        let has_fit = |(guard, _): &(GuardCache, _)| guard.fit(numbers) == fit;
        (self.variants).find(|variant| variant.guard.as_ref().is_some_and(has_fit))
    }

    fn settled(&self, numbers: Numbers<'_>) -> Option<&Variant> {
        // Judging a launch makes a guard forget the last, so launches that take turns are first
        // looked for among those remembered.
        let remembered = self.variants.find(|variant| variant.suited(numbers));
        (remembered.or_else(|| self.with(Fit::Tight, numbers))).or_else(|| {
            let general = self.closed.get()?;
            self.with(Fit::Loose, numbers).or(Some(general))
        })
    }

    /// Finds out, once, whether the kernel can have variants here, and which ones are bundled.
    fn begin(&'static self) -> Result<()> {
        if self.offers.get().is_some() || self.closed.get().is_some() {
            return Ok(());
        }
        let _alone = lock(&self.changing);
        self.kernel.translate(self.device)?;
        match self.device.capabilities().platform {
            Some(platform) if environment::specialises()? && self.kernel.has_variants()? => {
                let offers = bundled::offers(self.kernel, platform)?;
                self.offers.get_or_init(|| offers);
                Ok(())
            }
            _ => self.close(),
        }
    }

    /// Loads what it can for a launch that no loaded variant suits.
    fn provide_for(&'static self, numbers: Numbers<'_>) -> Result<()> {
        self.begin()?;
        if self.closed.get().is_some() || self.take_offer(Fit::Tight, numbers)? {
            return Ok(());
        }
        self.budget.miss(numbers.shape);
        if self.budget.allows(numbers.shape) {
            let _alone = lock(&self.changing);
            if self.settled(numbers).is_some() {
                return Ok(());
            }
            if self.budget.allows(numbers.shape) {
                return self.specialise(numbers);
            }
        }
        if self.with(Fit::Loose, numbers).is_none() {
            self.take_offer(Fit::Loose, numbers)?;
        }
        Ok(())
    }

    /// The caller holds the lock.
    fn specialise(&'static self, numbers: Numbers<'_>) -> Result<()> {
        if !self.has_compiler() {
            return self.close();
        }
        let tuned = self.tune(numbers);
        let is_new_source = self.twin(&tuned.code).is_none();
        let Some(loaded) = self.load(&tuned.code)? else {
            return self.close();
        };
        (self.budget).spend(numbers.shape, &tuned.guard, is_new_source);
        self.add(&tuned, loaded);
        Ok(())
    }

    fn has_compiler(&self) -> bool {
        let platform = self.device.capabilities().platform;
        platform.is_some_and(|platform| Target::Gpu(platform).choose().is_ok())
    }

    fn tune(&self, numbers: Numbers<'_>) -> Tuned {
        let program = self.kernel.program().expect("`begin` has translated it");
        let tune = || Tuned::new(program, numbers);
        profile::compiling(self.kernel, self.device, "specialise", tune)
    }

    /// What has been loaded from this source, for another guard.
    fn twin(&self, source: &str) -> Option<&'static LoadedKernel> {
        let digest = Digest::of(source.as_bytes());
        let is_twin = |it: &Variant| it.guard.as_ref().is_some_and(|it| it.1 == digest);
        Some(self.variants.find(is_twin)?.loaded)
    }

    /// `None` if no bundle has its code, and there is no compiler.
    fn load(&self, source: &str) -> Result<Option<&'static LoadedKernel>> {
        if let Some(twin) = self.twin(source) {
            return Ok(Some(twin));
        }
        let Versions { kernel, device, .. } = *self;
        let loaded = match kernel.load(device, Some(source)) {
            Err(error) if matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::Bundle) => {
                return Ok(None);
            }
            loaded => loaded?,
        };
        if self.offers.get().is_some_and(Vec::is_empty) && self.variants.iter().next().is_none() {
            kernel.warn_if_stale(device);
        }
        // Its registers must not rule out a block that the general version can run.
        if loaded.function.max_threads < kernel.definition.max_threads.unwrap_or(THREADS) {
            let general = kernel.general(device)?;
            if general.function.max_threads > loaded.function.max_threads {
                return Ok(Some(general));
            }
        }
        Ok(Some(loaded))
    }

    fn entry(&self, loaded: &'static LoadedKernel, guard: Option<(GuardCache, Digest)>) -> Variant {
        Variant {
            device: self.device,
            loaded,
            fast_path: FastPathLimits::of(self.kernel, loaded, self.device),
            guard,
        }
    }

    /// The caller holds the lock.
    fn add(&'static self, tuned: &Tuned, loaded: &'static LoadedKernel) {
        let (guard, source) = (GuardCache::new(tuned.guard.clone()), tuned.code.as_bytes());
        let variant = self.entry(loaded, Some((guard, Digest::of(source))));
        self.kernel.try_first(self.variants.push(variant));
    }

    /// Loads the general version and every bundled variant, and after them nothing. The caller holds
    /// the lock.
    fn close(&'static self) -> Result<()> {
        let loaded = self.kernel.general(self.device)?;
        self.accept_offers()?;
        let general = self.closed.get_or_init(|| self.entry(loaded, None));
        // It takes any launch, so it would hide the variants.
        if self.variants.iter().next().is_none() {
            self.kernel.try_first(general);
        }
        Ok(())
    }
}
