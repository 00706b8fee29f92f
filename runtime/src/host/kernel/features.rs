//! Kernels that only some GPUs can run.

use crate::compile::nvrtc::{Architecture, Target, Version};
use crate::{Device, Error, ErrorKind, Feature, Kernel, Result};

impl Device {
    /// Whether kernels can use a feature here. A CPU device has every one, but no faster for it.
    ///
    /// ```
    /// use chevrons::{Device, Feature};
    ///
    /// let device = Device::current()?;
    /// assert!(device.supports(Feature::Tma) || !device.supports(Feature::Wgmma));
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn supports(self, feature: Feature) -> bool {
        let platform = self.capabilities().platform;
        platform.is_none_or(|it| feature.is_in((it.capability.0, it.capability.1)))
    }
}

impl Kernel {
    /// What it needs that only some GPUs have. A foreign kernel's needs are not known.
    ///
    /// # Errors
    ///
    /// If it is refused.
    pub fn features(&self) -> Result<Vec<Feature>> {
        Ok(self.program()?.features().iter().map(|it| it.0).collect())
    }

    /// Whether an architecture has all of those.
    pub(crate) fn suits(&self, architecture: Architecture) -> Result<bool> {
        let Version(major, minor) = architecture.capability;
        Ok(self
            .features()?
            .into_iter()
            .all(|it| it.is_in((major, minor))))
    }

    /// The target that has the features: `sm_90a`, where `wgmma` is wanted of `sm_90`.
    pub(super) fn target_within(&self, target: Target) -> Result<Target> {
        let (Version(major, minor), subject) = match target {
            Target::Named(named) => (named.capability, named.to_string()),
            Target::Gpu(gpu) => (
                gpu.capability,
                format!("a GPU of compute capability {}", gpu.capability),
            ),
        };
        let features = self.program()?.features();
        if let Some((feature, at)) = features.iter().find(|it| !it.0.is_in((major, minor))) {
            let at = at
                .as_ref()
                .map_or_else(|| self.definition.location.to_string(), ToString::to_string);
            let message = format!(
                "kernel `{}` needs {feature} at {at}, which {subject} lacks: ask `Device::supports` \
                 first, and choose another kernel",
                self.path()
            );
            return Err(Error::new(ErrorKind::Unavailable, message).at(at));
        }
        Ok(match target {
            Target::Named(named) if features.iter().any(|it| it.0 == Feature::Wgmma) => {
                Target::Named(named.specific())
            }
            _ => target,
        })
    }
}
