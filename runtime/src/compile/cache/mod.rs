//! The disk cache.
//!
//! An entry is named by a digest of everything that decides its contents, so none is ever
//! invalidated: a change leads to another name, and unused entries are evicted in time.
//!
//! That is the whole source, the options, the architecture, the path, size and times of NVRTC's files, and
//! the headers. Source that includes a file named by a macro, uses `__DATE__` or `__TIME__`, or has
//! precompiled headers is compiled every time.
//!
//! A run that finds all its kernels here does not load NVRTC, unless that was found only through the system's
//! library path.

mod directives;
mod folder;
mod headers;
mod stamp;

pub(crate) use folder::Folder;
pub(crate) use headers::{Headers, digest_of_file};
pub(crate) use stamp::stamp;

use crate::Result;
use crate::compile::nvrtc::{Architecture, Nvrtc, Output, Request};
use crate::compile::storage::{Digest, Writer};

/// NVRTC adds what is in these to its options.
const FLAG_VARIABLES: [&str; 2] = ["NVRTC_PREPEND_FLAGS", "NVRTC_APPEND_FLAGS"];

/// What `compiler` makes of `request`, from the cache if it is there.
pub(crate) fn compile(
    compiler: &Nvrtc,
    request: &Request,
    architecture: Architecture,
) -> Result<Output> {
    let headers = Headers::of(request);
    headers.check_encodings()?;
    let name = |headers: &Headers| key(compiler, request, headers, architecture);
    let entry = Folder::chosen()?.and_then(|folder| Some((folder, name(&headers)?)));
    let Some((folder, key)) = entry else {
        return compiler.compile(request, architecture);
    };
    if let Some(output) = folder.get(key, |reader| reader.output()) {
        return Ok(output);
    }
    let output = compiler.compile(request, architecture)?;
    // If a header was saved meanwhile, there is no telling which version NVRTC read.
    if name(&Headers::of(request)) == Some(key) {
        folder.put(key, |writer| writer.output(&output));
    }
    Ok(output)
}

/// `None` if the result may depend on something that cannot be tracked.
fn key(
    compiler: &Nvrtc,
    request: &Request,
    headers: &Headers,
    architecture: Architecture,
) -> Option<Digest> {
    if flag_variable().is_some() {
        return None;
    }
    let mut key = Writer::default();
    key.digest(compiler.identity?);
    key.digest(headers.state()?);
    key.texts(&request.all_options(compiler.version, architecture));
    key.bytes(&request.name);
    key.bytes(&request.source);
    request.write_rest(&mut key);
    Some(key.finish())
}

/// A variable that is set, and so keeps the cache out of use.
pub(crate) fn flag_variable() -> Option<&'static str> {
    let is_set = |name: &&str| crate::base::environment::path(name).is_some();
    FLAG_VARIABLES.into_iter().find(is_set)
}
