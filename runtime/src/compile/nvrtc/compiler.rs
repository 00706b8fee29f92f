//! One copy of NVRTC. The cache remembers what it can do, so it is loaded only to compile.

use super::library::{Library, builtins};
use super::statics;
use super::{Architecture, Output, Request, Version, install_advice};
use crate::compile::cache::{self, Folder};
use crate::compile::storage::{Digest, Writer};
use crate::{Error, ErrorKind, Result};
use chevrons_codegen::foreign::source::{AMBIGUOUS_POW, RENAME_POW};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub(crate) struct Nvrtc {
    pub path: PathBuf,
    pub version: Version,
    /// The compute capabilities that it knows, in ascending order.
    pub capabilities: Vec<Version>,
    /// Tells it from any other copy, and from itself after an update. Its version has no patch level.
    pub identity: Option<Digest>,
    library: OnceLock<Result<Library, String>>,
}

impl Nvrtc {
    pub(super) fn open(path: &Path) -> Result<Nvrtc, String> {
        // Only the system's loader knows which file a bare name is.
        let is_bare = path.components().count() == 1;
        let stamp = if is_bare { None } else { cache::stamp(path) };
        let entry = stamp.and_then(|stamp| Some((Folder::chosen().ok()??, stamp)));
        let remembered = entry.as_ref().and_then(|(folder, stamp)| {
            folder.get(*stamp, |reader| {
                Some((reader.version()?, reader.list(|reader| reader.version())?))
            })
        });
        let (mut file, mut library) = (Some(path.to_owned()), OnceLock::new());
        let (version, capabilities) = match remembered {
            Some(facts) => facts,
            None => {
                let loaded = Library::load(path)?;
                let (version, capabilities) = (loaded.version, loaded.capabilities.clone());
                if let Some((folder, stamp)) = &entry {
                    folder.put(*stamp, |writer| {
                        writer.version(version);
                        writer.list(&capabilities, |writer, &known| writer.version(known));
                    });
                }
                if is_bare {
                    file = loaded.file();
                }
                library = OnceLock::from(Ok(loaded));
                (version, capabilities)
            }
        };
        Ok(Nvrtc {
            path: path.to_owned(),
            identity: file.and_then(|file| identity(&file, version)),
            version,
            capabilities,
            library,
        })
    }

    /// Fails unless this compiler knows the architecture.
    pub fn check(&self, architecture: &Architecture) -> Result<()> {
        if self.capabilities.contains(&architecture.capability) {
            return Ok(());
        }
        let known: Vec<_> = self
            .capabilities
            .iter()
            .map(|Version(a, b)| format!("sm_{a}{b}"))
            .collect();
        let mut message = format!(
            "{self} does not know {architecture}, only {}",
            known.join(", ")
        );
        if self.version.0 > 12 && (Version(7, 0)..Version(7, 5)).contains(&architecture.capability)
        {
            message = format!("{message}; {}", install_advice(12));
        }
        Err(Error::new(ErrorKind::Unavailable, message))
    }

    /// Really compiles, with no regard to bundles or the cache.
    pub fn compile(&self, request: &Request, architecture: Architecture) -> Result<Output> {
        let why = match self.library.get_or_init(|| Library::load(&self.path)) {
            Ok(library) if library.version == self.version => {
                return compile_with(library, statics::keep(request), architecture);
            }
            Ok(_) => "it was replaced while this program ran",
            Err(why) => why,
        };
        let message = format!("{self} cannot be loaded: {why}");
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}

/// Foreign source may take more than one attempt.
fn compile_with(
    library: &Library,
    mut request: Request,
    architecture: Architecture,
) -> Result<Output> {
    let says = |error: &Error, word| error.to_string().contains(word);
    let attempt = |request: &Request| {
        // What the assembler refuses, or `pow` needs, is the same in the whole.
        let stands = |error: &Error| says(error, "ptxas") || says(error, AMBIGUOUS_POW);
        let shorter = request.without_unused_kernels();
        (shorter.map(|it| library.compile(&it, architecture)))
            .filter(|outcome| outcome.as_ref().err().is_none_or(stands))
            .unwrap_or_else(|| library.compile(request, architecture))
    };
    attempt(&request).or_else(|first| {
        // Where `pow` is in a template's signature, the log says only that deduction failed.
        let is_sure = says(&first, AMBIGUOUS_POW);
        if !is_sure && !request.headers.iter().any(|it| it.1.contains("pow(")) {
            return Err(first);
        }
        request.options.push(RENAME_POW.into());
        attempt(&request).map_err(|second| if is_sure { second } else { first })
    })
}

fn identity(file: &Path, version: Version) -> Option<Digest> {
    let mut identity = Writer::default();
    identity.digest(cache::stamp(file)?);
    identity.version(version);
    let neighbours = builtins(file, version);
    for stamp in neighbours.iter().filter_map(|path| cache::stamp(path)) {
        identity.digest(stamp);
    }
    Some(identity.finish())
}

impl fmt::Display for Nvrtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NVRTC {} ({})", self.version, self.path.display())
    }
}
