//! Kernels compiled ahead of time, for machines that have a driver and no NVRTC.
//!
//! A bundle is a record of compilations. A program still translates each kernel, and finds its
//! code by a digest of the result, so code that was made from anything else is never found. The same
//! goes for variants, of which it also lists the launches that they were made for.

mod format;
mod lookup;

pub(crate) use format::{BundledLaunch, key};
pub(crate) use lookup::{find_or, installed, is_diverted, serves, warn_if_stale};

use crate::base::parallel;
use crate::compile::nvrtc::{Architecture, Version};
use crate::compile::storage::write_whole;
use crate::{Error, ErrorKind, Result};
use format::{ENVELOPE, Entry, Index};
use lookup::Diversion;
use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// Kernels that are already compiled, so that a program needs only a driver to run them.
///
/// For each architecture it holds machine code, and the PTX that a driver compiles for later GPUs.
/// It has each kernel's general version, and the variants for the launches of a
/// [`Plan`](crate::Plan) if it was [compiled with one](Self::compile_with). Cloning is cheap.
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
/// // When the program is packaged, with NVRTC and perhaps no GPU. `chevrons::kernels()` gives all.
/// let made = Bundle::compile([kernel_of!(count)], &["sm_80", "sm_90"])?;
/// let bytes = made.as_bytes().to_vec();
///
/// // When it starts, with the bytes from `include_bytes!` or a file:
/// let bundle = Bundle::from_bytes(bytes)?;
/// bundle.check([kernel_of!(count)])?;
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

    /// Makes each kernel's first launch on a GPU look in this bundle, for the rest of the process.
    /// Call it before anything uses the default device, whose choice takes bundles into account.
    ///
    /// A kernel that is missing or stale is compiled as usual, and the first stale one gets a line
    /// on stderr. Without NVRTC, its launch is an error that names it and the bundle.
    ///
    /// A launch that suits none of the bundle's variants gets one from NVRTC, or without that, the
    /// general version.
    ///
    /// A launch that suits a variant neither looks for NVRTC nor loads it. One that passes a variant's guard
    /// but could have fewer checks gets a new variant if there is NVRTC, and otherwise that one. Without
    /// NVRTC, a kernel's first launch that suits none loads its general version and all of its variants. A
    /// stale variant is then passed over, with a line on stderr.
    ///
    /// Line numbers and paths do not make a kernel stale: it reports panics at its new lines, though a
    /// profiler shows the old ones. Foreign source needs no headers on this machine, but is stale if one from
    /// outside the toolkit has other contents here. Where the driver turns machine code down, it gets the PTX.
    pub fn install(&self) {
        lookup::install(self.clone());
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    /// Runs `work` with this thread's compilations taken from the bundle, or failing.
    pub(crate) fn replay(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        lookup::divert(Diversion::Replay(self.clone()), work).map(drop)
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

/// A bundle of the compilations that `compile` asks for, when it is given each job with each
/// architecture.
pub(crate) fn record<Job: Sync>(
    architectures: &[&str],
    jobs: &[Job],
    compile: impl Fn(&Job, &str) -> Result<()> + Sync,
    launches: &[BundledLaunch],
) -> Result<Bundle> {
    let parsed = architectures.iter().map(|name| name.parse());
    let mut architectures: Vec<Architecture> = parsed.collect::<Result<_>>()?;
    architectures.sort();
    architectures.dedup();
    if architectures.is_empty() {
        let message = "a bundle needs at least one architecture, such as \"sm_90\"";
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let with_each = |job| architectures.iter().map(move |it| (job, it.to_string()));
    let jobs = Vec::from_iter(jobs.iter().flat_map(with_each));
    let recorded = parallel::try_map(&jobs, |(job, architecture)| {
        lookup::divert(Diversion::Record(Vec::new()), || compile(job, architecture))
    })?;
    let mut entries = Vec::from_iter(recorded.into_iter().flatten());
    let place = |entry: &Entry<_>| (entry.flavour, entry.key, entry.label.clone());
    entries.sort_by_cached_key(place);
    entries.dedup_by_key(|entry| place(entry));
    let flavours = architectures.iter().map(|&architecture| {
        let all = entries.iter().map(|entry| entry.flavour);
        let newest = all.filter(|flavour| flavour.0 == architecture).max();
        // With no code there is nothing that a driver could be too old for.
        newest.unwrap_or((architecture, Version(12, 0)))
    });
    let file = format::write(&Vec::from_iter(flavours), &entries, launches);
    Bundle::parse("the new bundle".into(), Ok(file.into()))
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle")
            .field("architectures", &self.architectures())
            .field("variants", &self.0.index.launches.len())
            .field("bytes", &self.0.bytes.len())
            .finish_non_exhaustive()
    }
}
