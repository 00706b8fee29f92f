//! Kernels compiled ahead of time, for machines that have a driver and no NVRTC.
//!
//! A bundle is a record of compilations. A program still translates each kernel, and finds its
//! code by a digest of the result, so code that was made from anything else is never found.

mod format;
mod lookup;

pub(crate) use lookup::{find_or, installed, is_diverted, serves};

use crate::nvrtc::{Architecture, Version};
use crate::storage::write_whole;
use crate::{Error, ErrorKind, Kernel, Result};
use chevrons_codegen::sort::Sort;
use format::{ENVELOPE, Index};
use lookup::Diversion;
use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Kernels that are already compiled, so that a program needs only a driver to run them.
///
/// For each architecture it holds machine code, and the PTX that a driver compiles for later GPUs.
/// Cloning is cheap.
///
/// ```
/// use chevrons::Bundle;
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn count(out: SliceMut<usize>) {
///     out[thread_idx().x] = thread_idx().x;
/// }
///
/// // When the program is packaged, with NVRTC and perhaps no GPU:
/// let made = Bundle::compile(chevrons::kernels(), &["sm_80", "sm_90"])?;
/// let bytes = made.as_bytes().to_vec();
///
/// // When it starts, with the bytes from `include_bytes!` or a file:
/// let bundle = Bundle::from_bytes(bytes)?;
/// bundle.check(chevrons::kernels())?;
/// bundle.install();
///
/// let mut out = Buffer::zeroed(3)?;
/// launch!(count<<<1, 3>>>(&mut out))?;
/// assert_eq!(out.to_vec()?, [0, 1, 2]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Clone)]
pub struct Bundle(Arc<Contents>);

struct Contents {
    /// What messages call it.
    name: String,
    bytes: Cow<'static, [u8]>,
    index: Index,
}

impl Bundle {
    /// Compiles `kernels`, usually all of [`kernels()`](crate::kernels), for each architecture that
    /// [`Kernel::compile`] accepts. This needs NVRTC, but no GPU and no driver.
    ///
    /// # Errors
    ///
    /// If no architecture is given, a kernel does not compile, or the result is over 1 GiB.
    pub fn compile<'a>(
        kernels: impl IntoIterator<Item = &'a Kernel>,
        architectures: &[impl AsRef<str>],
    ) -> Result<Bundle> {
        let architectures = Vec::from_iter(architectures.iter().map(AsRef::as_ref));
        compile(&Vec::from_iter(kernels), &architectures)
    }

    /// Reads a bundle from a file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is over 1 GiB, or has a later format.
    pub fn open(path: impl AsRef<Path>) -> Result<Bundle> {
        let name = format!("the bundle `{}`", path.as_ref().display());
        Bundle::parse(name, ENVELOPE.read(path.as_ref()).map(Cow::Owned))
    }

    /// Reads a bundle from a `Vec`, or from what `include_bytes!` gives, which is not copied.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn from_bytes(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Bundle> {
        Bundle::parse("the bundle in memory".into(), Ok(bytes.into()))
    }

    /// The bundle's file. The same kernels, NVRTC and working folder give the same bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Writes the bundle's file. If that fails, an earlier file at the path is left as it was.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), self.as_bytes()).map_err(|error| {
            let message = format!("cannot write `{}`: {error}", path.as_ref().display());
            Error::new(ErrorKind::Bundle, message)
        })
    }

    /// The architectures that it was compiled for, as in `sm_90`, from the earliest.
    pub fn architectures(&self) -> Vec<String> {
        let flavours = self.0.index.flavours.iter();
        flavours.map(|flavour| flavour.0.to_string()).collect()
    }

    /// Checks that the bundle has each of `kernels` as this program defines it. This translates
    /// them all, and needs neither NVRTC nor a driver.
    ///
    /// # Errors
    ///
    /// If a kernel is missing or stale. The text has a line for each.
    pub fn check<'a>(&self, kernels: impl IntoIterator<Item = &'a Kernel>) -> Result<()> {
        let problems = self.problems(&Vec::from_iter(kernels))?;
        match problems.is_empty() {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Bundle, problems.join("\n"))),
        }
    }

    /// Makes each kernel's first launch on a GPU look in this bundle, for the rest of the process.
    /// Call it before anything uses the default device, whose choice takes bundles into account.
    ///
    /// A kernel that is missing or stale is compiled as usual, and the first stale one gets a line
    /// on stderr. Without NVRTC, its launch is an error that names it and the bundle.
    pub fn install(&self) {
        lookup::install(self.clone());
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    fn problems(&self, kernels: &[&Kernel]) -> Result<Vec<String>> {
        let (architectures, mut problems) = (self.architectures(), Vec::new());
        lookup::divert(Diversion::Replay(self.clone()), || {
            for kernel in kernels {
                let mut results = architectures.iter().map(|name| kernel.compile(name));
                match results.find_map(Result::err) {
                    Some(error) if error.kind() != ErrorKind::Bundle => return Err(error),
                    Some(error) if !problems.contains(&error.to_string()) => {
                        problems.push(error.to_string());
                    }
                    _ => {}
                }
            }
            Ok(())
        })?;
        Ok(problems)
    }

    fn parse(name: String, file: Result<Cow<'static, [u8]>, String>) -> Result<Bundle> {
        match file.and_then(|bytes| Ok((format::read(&bytes)?, bytes))) {
            Ok((index, bytes)) => Ok(Bundle(Arc::new(Contents { name, bytes, index }))),
            Err(why) => Err(Error::new(
                ErrorKind::Bundle,
                format!("cannot use {name}: {why}"),
            )),
        }
    }
}

fn compile(kernels: &[&Kernel], architectures: &[&str]) -> Result<Bundle> {
    let parsed = architectures.iter().map(|name| name.parse());
    let mut architectures: Vec<Architecture> = parsed.collect::<Result<_>>()?;
    architectures.order_by(Ord::cmp);
    architectures.dedup();
    if architectures.is_empty() {
        let message = "a bundle needs at least one architecture, such as \"sm_90\"";
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let mut entries = lookup::divert(Diversion::Record(Vec::new()), || {
        for architecture in architectures.iter().map(Architecture::to_string) {
            for kernel in kernels {
                kernel.compile(&architecture)?;
            }
        }
        Ok(())
    })?;
    entries.order_by_key(|entry| (entry.flavour, entry.key));
    let flavours = architectures.iter().map(|&architecture| {
        let all = entries.iter().map(|entry| entry.flavour);
        let newest = all.filter(|flavour| flavour.0 == architecture).max();
        // With no code there is nothing that a driver could be too old for.
        newest.unwrap_or((architecture, Version(12, 0)))
    });
    let file = format::write(&Vec::from_iter(flavours), &entries);
    Bundle::parse("the new bundle".into(), Ok(file.into()))
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle")
            .field("architectures", &self.architectures())
            .field("bytes", &self.0.bytes.len())
            .finish_non_exhaustive()
    }
}
