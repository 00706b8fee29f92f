//! The variants that installed bundles have for a kernel, until they are loaded.

use super::{GuardCache, Numbers, Versions};
use crate::base::error::warn;
use crate::base::sync::lock;
use crate::compile::bundle;
use crate::compile::nvrtc::Platform;
use crate::host::kernel::{Sample, Tuned};
use crate::{Kernel, Result};
use chevrons_compiler::guard::Fit;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Once, OnceLock};

/// A bundle gives only the launch. The source and the guard are this program's own work on that,
/// and the code is found by the source, so no bundle can pair code with a guard that is not its own.
pub(super) struct Offer {
    launch: Sample,
    tuned: OnceLock<(Tuned, GuardCache)>,
    /// Whether it has been loaded, or found to be missing.
    is_spent: AtomicBool,
}

pub(super) fn offers(kernel: &Kernel, platform: Platform) -> Result<Vec<Offer>> {
    let mut bundles = bundle::installed();
    bundles.retain(|bundle| bundle.serves(platform).is_ok());
    if bundles.is_empty() {
        return Ok(Vec::new());
    }
    let key = kernel.bundle_key()?;
    let launches = bundles.iter().flat_map(|bundle| bundle.launches_of(key));
    let offer = |launch| Offer {
        launch,
        tuned: OnceLock::new(),
        is_spent: AtomicBool::new(false),
    };
    Ok(Vec::from_iter(
        launches
            .filter_map(|text| Sample::parse(kernel, text))
            .map(offer),
    ))
}

impl Versions {
    fn unspent(&self) -> impl Iterator<Item = &Offer> + Clone {
        let all = self.offers.get().into_iter().flatten();
        all.filter(|offer| !offer.is_spent.load(Acquire))
    }

    fn tuned<'a>(&self, offer: &'a Offer) -> &'a (Tuned, GuardCache) {
        offer.tuned.get_or_init(|| {
            let tuned = self.tune(offer.launch.numbers());
            let guard = GuardCache::new(tuned.guard.clone());
            (tuned, guard)
        })
    }

    /// Loads a bundled variant that has this fit, and says whether there was one.
    pub(super) fn take_offer(&'static self, fit: Fit, numbers: Numbers<'_>) -> Result<bool> {
        // Trying the launch's own first saves specialising on all the others.
        let own = self.unspent().filter(|it| it.launch.describes(numbers));
        for offer in own.chain(self.unspent()) {
            if self.tuned(offer).1.fit(numbers) == fit {
                let _alone = lock(&self.changing);
                self.accept(offer)?;
                if self.with(fit, numbers).is_some() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The caller holds the lock.
    pub(super) fn accept_offers(&'static self) -> Result<()> {
        self.unspent().try_for_each(|offer| self.accept(offer))
    }

    fn accept(&'static self, offer: &Offer) -> Result<()> {
        static WARNED: Once = Once::new();
        if offer.is_spent.load(Acquire) {
            return Ok(());
        }
        let (tuned, _) = self.tuned(offer);
        match self.load(&tuned.code)? {
            Some(loaded) => self.add(tuned, loaded),
            None => WARNED.call_once(|| {
                warn(format_args!(
                    "a bundle's variant of `{}` is stale, so a slower version runs: make the \
                     bundle again",
                    self.kernel.path()
                ));
            }),
        }
        offer.is_spent.store(true, Release);
        Ok(())
    }
}
