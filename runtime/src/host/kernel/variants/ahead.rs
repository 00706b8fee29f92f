//! Makes the variants for many launches before any of them runs, on every core.

use super::{Numbers, Versions};
use crate::base::parallel;
use crate::base::sync::lock;
use crate::host::kernel::Tuned;
use crate::host::launch::limits;
use crate::{Device, Kernel, Result};
use chevrons_compiler::guard::Fit;
use std::ptr;

/// Gives each launch the version that suits it, as far as there can be one. The budget does not
/// apply, since the program has asked for these.
pub(crate) fn prepare(launches: &[(&'static Kernel, Device, Numbers<'_>)]) -> Result<()> {
    let mut groups: Vec<(&'static Versions, Vec<Numbers<'_>>)> = Vec::new();
    for &(kernel, device, numbers) in launches {
        let versions = kernel.versions(device);
        match groups.iter_mut().find(|group| ptr::eq(group.0, versions)) {
            Some(group) => group.1.push(numbers),
            None => groups.push((versions, vec![numbers])),
        }
    }
    let wanted = parallel::try_map(&groups, |(versions, launches)| {
        (versions.wanted(launches)).map_err(|error| error.in_kernel(versions.kernel))
    })?;

    // Guards that share a source share a compilation.
    let mut jobs: Vec<(&'static Versions, Vec<&Tuned>)> = Vec::new();
    for (&(versions, _), wanted) in groups.iter().zip(&wanted) {
        let first = jobs.len();
        for tuned in wanted {
            match jobs[first..]
                .iter_mut()
                .find(|job| job.1[0].code == tuned.code)
            {
                Some(job) => job.1.push(tuned),
                None => jobs.push((versions, vec![tuned])),
            }
        }
    }
    let loaded = parallel::try_map(&jobs, |(versions, twins)| {
        (versions.load(&twins[0].code)).map_err(|error| error.in_kernel(versions.kernel))
    })?;
    for ((versions, twins), loaded) in jobs.into_iter().zip(loaded) {
        let _alone = lock(&versions.changing);
        match loaded {
            Some(_) if versions.closed.get().is_some() => {}
            Some(loaded) => twins.into_iter().for_each(|it| versions.add(it, loaded)),
            None => versions.close()?,
        }
    }
    Ok(())
}

impl Versions {
    /// The variants that these launches still need compiled.
    fn wanted(&'static self, launches: &[Numbers<'_>]) -> Result<Vec<Tuned>> {
        self.begin()?;
        let mut wanted = Vec::<Tuned>::new();
        for &numbers in launches.iter().filter(|it| limits::is_ordinary(it.shape)) {
            if self.settled(numbers).is_some()
                || wanted.iter().any(|it| it.suits(numbers))
                || self.take_offer(Fit::Tight, numbers)?
            {
                continue;
            }
            if wanted.is_empty() && !self.has_compiler() {
                let _alone = lock(&self.changing);
                self.close()?;
            } else {
                wanted.push(self.tune(numbers));
            }
        }
        Ok(wanted)
    }
}
