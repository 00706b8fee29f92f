//! NVIDIA's run-time compiler, found and loaded when a kernel first needs it.

mod architecture;
mod compiler;
#[cfg(unix)]
mod exit;
mod library;
mod misorder;
mod negation;
mod origin;
mod reassemble;
mod request;
mod search;
mod statics;
mod target;

pub(crate) use architecture::{Architecture, Version};
pub(crate) use compiler::Nvrtc;
pub(crate) use request::{Output, Request, Source, is_define};
pub(crate) use search::folders as library_folders;
pub(crate) use target::{Platform, Target};

use crate::base::environment::{self, Setting};
use crate::base::sync::lock;
use crate::compile::bundle;
use crate::compile::cache;
use crate::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The major versions to look for, best first.
const MAJORS: [u32; 2] = [13, 12];

/// Every compilation goes through here. If NVRTC rejects the source, the error's kind is `Compile`,
/// and its text is one line that names the request, then NVRTC's log.
///
/// A bundle records the requests of `Kernel::compile`, which must therefore make every request that loading the
/// general version of a kernel does.
pub(crate) fn compile(request: &Request, target: Target) -> Result<Output> {
    bundle::find_or(request, target, || compile_here(request, target))
}

/// The same, with no regard to bundles.
pub(crate) fn compile_here(request: &Request, target: Target) -> Result<Output> {
    let label = &request.label;
    let (compiler, architecture) = target.choose().map_err(|error| match target {
        Target::Named(_) => error,
        Target::Gpu(_) => error.context(format_args!("cannot compile `{label}`")),
    })?;
    let attempt = |architecture| {
        avoiding_faults(request, |request| {
            cache::compile(compiler, request, architecture)
        })
    };
    // Only the assembler can tell that someone's own instructions need `sm_90a`.
    let specific = architecture.specific();
    attempt(architecture)
        .or_else(
            |error| match error.kind() == ErrorKind::Compile && specific != architecture {
                true => attempt(specific),
                false => Err(error),
            },
        )
        .map_err(|error| error.context(format_args!("cannot compile `{label}` for {architecture}")))
}

fn avoiding_faults(
    request: &Request,
    compile: impl Fn(&Request) -> Result<Output>,
) -> Result<Output> {
    let output = misorder::avoid(request, &compile)?;
    if request.kind == Source::Rust
        && let Some(ptx) = negation::guard(&output.compiled.ptx)
    {
        return reassemble::replace(output, ptx, request, compile);
    }
    Ok(output)
}

/// The first NVRTC that `suits`, with what it returned. If none does, the first complaint.
pub(crate) fn choose<T>(suits: impl Fn(&Nvrtc) -> Result<T>) -> Result<(&'static Nvrtc, T)> {
    match environment::setting("CHEVRONS_NVRTC") {
        Setting::Value(path) => {
            let compiler = named(&path)?;
            return Ok((compiler, suits(compiler)?));
        }
        Setting::Off => {
            let message = "NVRTC is turned off by CHEVRONS_NVRTC: unset that, or install a bundle";
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        Setting::Unset | Setting::On => {}
    }
    let folders = search::folders();
    let files = MAJORS
        .into_iter()
        .flat_map(|major| search::candidates(&folders, major));
    first_of(files, &folders, suits)
}

fn first_of<T>(
    files: impl Iterator<Item = PathBuf>,
    folders: &[PathBuf],
    suits: impl Fn(&Nvrtc) -> Result<T>,
) -> Result<(&'static Nvrtc, T)> {
    let (mut unsuitable, mut broken) = (None, None);
    for path in files {
        match load(&path).map(|compiler| (compiler, suits(compiler))) {
            Ok((compiler, Ok(found))) => return Ok((compiler, found)),
            Ok((_, Err(error))) => unsuitable = unsuitable.or(Some(error)),
            Err(why) if path.is_absolute() => broken = broken.or(Some(why)),
            // A bare name is only a guess at what the system's loader can find.
            Err(_) => {}
        }
    }
    Err(unsuitable.unwrap_or_else(|| not_found(folders, broken)))
}

fn named(path: &Path) -> Result<&'static Nvrtc> {
    let in_folder = MAJORS
        .into_iter()
        .map(|major| path.join(search::file_name(major)));
    let file = in_folder.into_iter().find(|file| file.is_file());
    load(file.as_deref().unwrap_or(path)).map_err(|why| {
        let (path, example) = (path.display(), search::file_name(MAJORS[0]));
        let message = format!(
            "CHEVRONS_NVRTC must be the path of an NVRTC library such as {example}, \
             but `{path}` cannot be used: {why}; {}",
            install_advice(MAJORS[0])
        );
        Error::new(ErrorKind::Environment, message)
    })
}

/// Libraries are never unloaded, since NVRTC leaves exit handlers behind.
fn load(path: &Path) -> Result<&'static Nvrtc, String> {
    static LOADED: Mutex<Vec<&'static Nvrtc>> = Mutex::new(Vec::new());
    let mut loaded = lock(&LOADED);
    if let Some(compiler) = loaded.iter().find(|compiler| compiler.path == path) {
        return Ok(compiler);
    }
    let compiler = Box::leak(Box::new(Nvrtc::open(path)?));
    loaded.push(compiler);
    Ok(compiler)
}

fn not_found(folders: &[PathBuf], broken: Option<String>) -> Error {
    let names = MAJORS.map(search::file_name).join(" or ");
    let folders: String = folders
        .iter()
        .map(|folder| format!("{}, ", folder.display()))
        .collect();
    let broken = broken
        .map(|why| format!(" (one copy did not load: {why})"))
        .unwrap_or_default();
    let message = format!(
        "NVRTC was not found: looked for {names} in {folders}pip's site-packages and \
         the system's library path{broken}; {}, or set CHEVRONS_NVRTC to the library's path",
        install_advice(MAJORS[0])
    );
    Error::new(ErrorKind::Unavailable, message)
}

pub(crate) fn install_advice(major: u32) -> &'static str {
    match major {
        ..=12 => "install NVRTC 12 with `pip install nvidia-cuda-nvrtc-cu12`",
        _ => {
            "install it with `pip install nvidia-cuda-nvrtc` (for a CUDA 12 driver, \
              `pip install nvidia-cuda-nvrtc-cu12`)"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // An integration test cannot hide a toolkit that the machine has.
    #[test]
    fn a_missing_compiler_is_reported_with_the_places_and_the_remedy() {
        let folder = std::env::temp_dir().join("no toolkit");
        let files = [folder.join("damaged"), "not-on-the-library-path".into()];
        let found = first_of(files.into_iter(), std::slice::from_ref(&folder), |_| Ok(()));
        let error = found.map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        let text = error.to_string();
        let parts = [
            folder.to_str().unwrap(),
            "did not load",
            "pip install",
            "CHEVRONS_NVRTC",
        ];
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
        assert_eq!(text.lines().count(), 1);
    }
}
