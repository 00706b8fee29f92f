//! Making a bundle of kernels, and checking one against them.

use super::{Sample, Tuned};
use crate::base::parallel;
use crate::compile::bundle::{self, BundledLaunch};
use crate::compile::nvrtc::Target;
use crate::compile::storage::Digest;
use crate::{Bundle, Device, Error, ErrorKind, Kernel, Plan, Result};
use chevrons_compiler::Program;
use std::collections::HashSet;

impl Bundle {
    /// Compiles the general versions of `kernels`, usually all of [`kernels()`](crate::kernels), for
    /// each architecture that [`Kernel::compile`] accepts. This needs NVRTC, but no GPU and no
    /// driver. It uses every core.
    ///
    /// # Errors
    ///
    /// If no architecture is given, a kernel does not compile, or the result is over 1 GiB.
    pub fn compile<'a>(
        kernels: impl IntoIterator<Item = &'a Kernel>,
        architectures: &[impl AsRef<str>],
    ) -> Result<Bundle> {
        Bundle::compile_with(kernels, &Plan::default(), architectures)
    }

    /// Like [`compile`](Self::compile), and also compiles the variants for a plan's launches. Each
    /// has the machine code that its launch would get from NVRTC, and serves every launch that passes
    /// its guard. The plan's kernels get their general versions too, even if `kernels` lacks them.
    ///
    /// ```
    /// use chevrons::Bundle;
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn double(x: &[f32], y: SliceMut<f32>) {
    ///     y[global_idx().x] = 2.0 * x[global_idx().x];
    /// }
    ///
    /// let plan = Plan::of(|| {
    ///     let (x, y) = (Buffer::placeholder(1 << 28)?, Buffer::placeholder(1 << 28)?);
    ///     launch!(double<<<1 << 20, 256>>>(x, y))
    /// })?;
    /// let bundle = Bundle::compile_with([kernel_of!(double)], &plan, &["sm_90"])?;
    /// bundle.check([kernel_of!(double)])?;
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `compile`.
    pub fn compile_with<'a>(
        kernels: impl IntoIterator<Item = &'a Kernel>,
        plan: &Plan,
        architectures: &[impl AsRef<str>],
    ) -> Result<Bundle> {
        let architectures = Vec::from_iter(architectures.iter().map(AsRef::as_ref));
        let (mut kernels, mut seen) = (
            Vec::from_iter(kernels.into_iter().flat_map(Kernel::forms)),
            HashSet::new(),
        );
        plan.kernels().for_each(|kernel| kernels.push(kernel));
        kernels.retain(|&kernel| seen.insert(std::ptr::from_ref(kernel)));
        let variants = parallel::try_map(&kernels, |kernel| {
            kernel.variants_for(plan.launches_of(kernel), Program::source)
        })?;

        let (mut jobs, mut launches) = (Vec::new(), Vec::new());
        for (&kernel, variants) in kernels.iter().zip(&variants) {
            jobs.push((kernel, None));
            for Tuned { code, launch, .. } in variants {
                let job = (kernel, Some(code.as_str()));
                if !jobs.contains(&job) {
                    jobs.push(job);
                }
                launches.push(BundledLaunch {
                    kernel: kernel.bundle_key()?,
                    numbers: launch.clone(),
                });
            }
        }
        launches.sort_by_key(|launch| launch.kernel);
        let compile = |&(kernel, variant): &(&Kernel, _), architecture: &str| {
            kernel.compile_version(variant, architecture)
        };
        bundle::record(&architectures, &jobs, compile, &launches)
    }

    /// Checks that the bundle has each of `kernels` as this program defines it, and that its variants
    /// of them are this program's too. This translates them all, and needs neither NVRTC nor a driver.
    ///
    /// # Errors
    ///
    /// If a kernel is missing or stale. The text has a line for each.
    pub fn check<'a>(&self, kernels: impl IntoIterator<Item = &'a Kernel>) -> Result<()> {
        let mut problems = Vec::new();
        for kernel in kernels.into_iter().flat_map(Kernel::forms) {
            match self.replay(|| self.check_kernel(kernel)) {
                Err(error) if error.kind() != ErrorKind::Bundle => return Err(error),
                Err(error) if !problems.contains(&error.to_string()) => {
                    problems.push(error.to_string());
                }
                _ => {}
            }
        }
        match problems.is_empty() {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Bundle, problems.join("\n"))),
        }
    }

    fn check_kernel(&self, kernel: &Kernel) -> Result<()> {
        let architectures = self.architectures();
        let find = |variant: Option<&str>| {
            (architectures.iter()).try_for_each(|name| kernel.compile_version(variant, name))
        };
        find(None)?;
        if !kernel.has_variants()? {
            return Ok(());
        }
        let program = kernel.program()?;
        let is_there =
            |launch: Sample| find(Some(&Tuned::new(program, launch.numbers()).code)).is_ok();
        let mut launches = self.launches_of(kernel.bundle_key()?);
        match launches.find(|text| !Sample::parse(kernel, text).is_some_and(is_there)) {
            None => Ok(()),
            Some(launch) => {
                let message = format!(
                    "{} is stale, and must be made again: this program has another variant of `{}` \
                     for `{launch}`",
                    self.name(),
                    kernel.path()
                );
                Err(Error::new(ErrorKind::Bundle, message))
            }
        }
    }
}

impl Kernel {
    fn compile_version(&self, variant: Option<&str>, architecture: &str) -> Result<()> {
        match variant {
            _ if !self.suits(architecture.parse()?)? => Ok(()),
            None => self.compile(architecture).map(drop),
            Some(_) => {
                (self.compile_source(variant, Target::Named(architecture.parse()?))).map(drop)
            }
        }
    }

    /// What a bundle lists the kernel's variants under.
    pub(super) fn bundle_key(&self) -> Result<Digest> {
        Ok(bundle::key(&self.request(self.general_source()?)?))
    }

    /// Says so if NVRTC has had to stand in for an installed bundle that has this kernel, but stale.
    pub(super) fn warn_if_stale(&self, device: Device) {
        if let Some(target) = device.capabilities().platform.map(Target::Gpu)
            && !bundle::installed().is_empty()
            && let Ok(general) = self.general_source()
            && let Ok(request) = self.linked_request(general, target)
        {
            bundle::warn_if_stale(&request, target);
        }
    }
}
