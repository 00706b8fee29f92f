//! Finding code in bundles, on the way to the compiler.

use super::Bundle;
use super::format::{self, Entry, Flavour};
use crate::base::error::warn;
use crate::base::sync::lock;
use crate::compile::nvrtc::{Output, Platform, Request, Target};
use crate::compile::storage::{Digest, Reader};
use crate::{Error, ErrorKind, Result};
use std::cell::RefCell;
use std::sync::{Mutex, Once};

static INSTALLED: Mutex<Vec<Bundle>> = Mutex::new(Vec::new());

/// What becomes of this thread's compilations while a bundle is being made or checked.
pub(super) enum Diversion {
    Record(Vec<Entry<Output>>),
    Replay(Bundle),
}

thread_local! {
    static DIVERSION: RefCell<Option<Diversion>> = const { RefCell::new(None) };
}

/// Runs `work` with a diversion in place, and gives what was recorded.
pub(super) fn divert(
    diversion: Diversion,
    work: impl FnOnce() -> Result<()>,
) -> Result<Vec<Entry<Output>>> {
    struct End;
    impl Drop for End {
        fn drop(&mut self) {
            DIVERSION.set(None);
        }
    }
    DIVERSION.set(Some(diversion));
    let _end = End;
    work()?;
    Ok(match DIVERSION.take() {
        Some(Diversion::Record(entries)) => entries,
        _ => Vec::new(),
    })
}

/// Whether this thread is making or checking a bundle.
pub(crate) fn is_diverted() -> bool {
    DIVERSION.try_with(|diversion| diversion.borrow().is_some()) == Ok(true)
}

pub(super) fn install(bundle: Bundle) {
    lock(&INSTALLED).push(bundle);
}

pub(crate) fn installed() -> Vec<Bundle> {
    lock(&INSTALLED).clone()
}

/// The request's code from a bundle, or else from `compile`.
pub(crate) fn find_or(
    request: &Request,
    target: Target,
    compile: impl FnOnce() -> Result<Output>,
) -> Result<Output> {
    if let Target::Gpu(_) = target {
        return installed_or(request, target, compile);
    }
    let diverted = DIVERSION.try_with(|diversion| match &*diversion.borrow() {
        Some(Diversion::Replay(bundle)) => Some(bundle.find(request, target)),
        _ => None,
    });
    if let Ok(Some(found)) = diverted {
        return found.map_err(|miss| Error::new(ErrorKind::Bundle, miss.why));
    }
    let output = compile()?;
    let _ = DIVERSION.try_with(|diversion| {
        if let Some(Diversion::Record(entries)) = &mut *diversion.borrow_mut() {
            entries.push(Entry::new(request, output.clone()));
        }
    });
    Ok(output)
}

fn installed_or(
    request: &Request,
    target: Target,
    compile: impl FnOnce() -> Result<Output>,
) -> Result<Output> {
    let miss = match find_installed(request, target) {
        Ok(output) => return Ok(output),
        Err(None) => return compile(),
        Err(Some(miss)) => miss,
    };
    let output = compile().map_err(|error| match error.kind() {
        ErrorKind::Compile => error,
        _ => Error::new(ErrorKind::Bundle, format!("{}; and {error}", miss.why)),
    })?;
    miss.warn_if_stale();
    Ok(output)
}

/// Fails with the most telling miss, unless no bundle is installed.
fn find_installed(request: &Request, target: Target) -> Result<Output, Option<Miss>> {
    let mut misses = Vec::new();
    for bundle in installed() {
        match bundle.find(request, target) {
            Ok(output) => return Ok(output),
            Err(miss) => misses.push(miss),
        }
    }
    Err(misses.into_iter().max_by_key(|miss| miss.stale))
}

/// For a kernel whose variant NVRTC has compiled. Only its general version shows a stale bundle.
pub(crate) fn warn_if_stale(general: &Request, target: Target) {
    if let Err(Some(miss)) = find_installed(general, target) {
        miss.warn_if_stale();
    }
}

/// Whether an installed bundle has code for this GPU. If none has, what is wrong with the first.
pub(crate) fn serves(gpu: Platform) -> Option<Result<(), String>> {
    let verdicts = installed().into_iter().map(|bundle| bundle.serves(gpu));
    verdicts.reduce(|first, next| first.or_else(|why| next.map_err(|_| why)))
}

struct Miss {
    why: String,
    stale: bool,
}

impl Miss {
    fn warn_if_stale(&self) {
        static WARNED: Once = Once::new();
        if self.stale {
            WARNED.call_once(|| warn(format_args!("{}; NVRTC is used instead", self.why)));
        }
    }
}

impl Bundle {
    /// The numbers of the launches that it has variants for, of the kernel with this key.
    pub(crate) fn launches_of(&self, kernel: Digest) -> impl Iterator<Item = &str> {
        let launches = self.0.index.launches.iter();
        launches.filter_map(move |it| (it.kernel == kernel).then_some(&*it.numbers))
    }

    pub(crate) fn serves(&self, gpu: Platform) -> Result<(), String> {
        let mut flavours = self.0.index.flavours.iter();
        match flavours.any(|&flavour| fit(flavour, gpu).is_some()) {
            true => Ok(()),
            false => Err(self.unfit(gpu)),
        }
    }

    fn unfit(&self, gpu: Platform) -> String {
        let flavours = self.0.index.flavours.iter();
        let has = flavours.map(|(target, compiler)| format!("{target} from NVRTC {compiler}"));
        format!(
            "{} has no code for compute capability {} and a CUDA {} driver, only {}",
            self.0.name,
            gpu.capability,
            gpu.driver,
            Vec::from_iter(has).join(", ")
        )
    }

    fn find(&self, request: &Request, target: Target) -> Result<Output, Miss> {
        let (name, label, key) = (&self.0.name, &request.label, format::key(request));
        let missing = |why| Miss { why, stale: false };
        let stale = |cause: &str| Miss {
            why: format!("{name} is stale, and must be made again: {cause}"),
            stale: true,
        };
        let entries = &self.0.index.entries;
        let same: Vec<_> = entries.iter().filter(|entry| entry.key == key).collect();
        let Some(first) = same.first() else {
            return Err(match entries.iter().any(|entry| entry.label == *label) {
                true if request.is_variant => {
                    missing(format!("{name} has no such variant of `{label}`"))
                }
                true => stale(&format!(
                    "`{label}` has other code, generic arguments or options in this program"
                )),
                false => missing(format!("{name} has no `{label}`")),
            });
        };
        if let Some(header) = first.changed_header() {
            return Err(stale(&format!(
                "`{header}`, which `{label}` includes, has changed"
            )));
        }
        let (entry, machine_code) = match target {
            Target::Named(named) => {
                // A kernel that needs `sm_90a` has that in the place of `sm_90`.
                let alike = same
                    .iter()
                    .filter(|entry| entry.flavour.0.specific() == named.specific());
                let entry = alike.max_by_key(|entry| entry.flavour.0 == named);
                let none = || missing(format!("{name} has no `{label}` for {named}"));
                (entry.ok_or_else(none)?, named.real)
            }
            Target::Gpu(gpu) => {
                let fits = |entry: &Entry<_>| fit(entry.flavour, gpu);
                let rank = |entry: &Entry<_>| {
                    let architecture = entry.flavour.0;
                    (
                        fits(entry),
                        architecture.capability,
                        !architecture.suffix.is_empty(),
                    )
                };
                let best = same.iter().max_by_key(|entry| rank(entry));
                let best = best.and_then(|entry| Some((entry, fits(entry)? == Fit::MachineCode)));
                best.ok_or_else(|| missing(self.unfit(gpu)))?
            }
        };
        let output = Reader(&self.0.bytes[entry.code.clone()]).output();
        let mut output = output.expect("it was read when the bundle was opened");
        if !machine_code {
            (output.architecture.real, output.compiled.cubin) = (false, Vec::new());
        }
        output.bundle = Some(name.clone());
        Ok(output)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Ptx,
    MachineCode,
}

/// The best form in which a GPU can run code of this flavour.
fn fit((architecture, compiler): Flavour, gpu: Platform) -> Option<Fit> {
    let same_family = gpu.capability.runs_code_for(architecture.capability);
    let runs = architecture.capability <= gpu.capability
        && match architecture.suffix {
            "a" => architecture.capability == gpu.capability,
            "f" => same_family,
            _ => true,
        };
    if runs && architecture.real && same_family && compiler.0 <= gpu.driver.0 {
        return Some(Fit::MachineCode);
    }
    (runs && compiler <= gpu.driver).then_some(Fit::Ptx)
}
