//! Finds the CUDA toolkit's headers, which NVRTC does not come with, and explains what else it lacks.

use crate::base::environment;
use crate::compile::nvrtc;
use crate::{Error, ErrorKind};
use std::env;
use std::path::PathBuf;

/// From the folder of NVRTC's library: a toolkit or a CUDA 13 wheel, the same on Windows, conda,
/// and the wheels for CUDA 12.
const NEIGHBOURS: &[&str] = &[
    "../include",
    "../../include",
    "../targets/x86_64-linux/include",
    "../targets/sbsa-linux/include",
    "../../cuda_runtime/include",
    "../../cuda_cccl/include",
    "../../cuda_nvcc/include",
];

/// The folders in `CHEVRONS_INCLUDE`, then those of each installation in the order in which NVRTC
/// is looked for, and then nvcc's.
pub(super) fn include_folders() -> Vec<PathBuf> {
    let named = environment::nvrtc().map(|path| match path.parent() {
        Some(folder) if path.is_file() => folder.to_owned(),
        _ => path,
    });
    let of_nvcc = super::nvcc::find().and_then(|it| Some(it.parent()?.to_owned()));
    let libraries = named
        .into_iter()
        .chain(nvrtc::library_folders())
        .chain(of_nvcc);
    let found = libraries.flat_map(|folder| NEIGHBOURS.iter().map(move |path| folder.join(path)));
    // The host's own headers are of no use to NVRTC, and would hide the cause of an error.
    let found = found.filter(|folder| {
        ["cuda_fp16.h", "cub", "cccl", "crt"]
            .iter()
            .any(|name| folder.join(name).exists())
            && !folder.join("stdio.h").exists()
    });
    let given = environment::setting("CHEVRONS_INCLUDE")
        .value()
        .unwrap_or_default();
    let mut folders = Vec::new();
    for folder in env::split_paths(&given)
        .filter(|path| !path.as_os_str().is_empty())
        .chain(found)
    {
        // CUDA 13 moved CUB and libcu++ into a folder of their own.
        for folder in [folder.join("cccl"), folder] {
            // Windows' canonical form has a prefix that NVRTC does not read.
            let whole = if cfg!(windows) {
                std::path::absolute(folder)
            } else {
                folder.canonicalize()
            };
            if let Ok(folder) = whole
                && folder.is_dir()
                && !folders.contains(&folder)
            {
                folders.push(folder);
            }
        }
    }
    folders
}

/// What NVRTC would need for a file that it has turned down.
pub(super) enum Lack {
    Header(String),
    /// The file has host code, or includes a header that only a host has.
    Host,
    /// An option may be one of nvcc's.
    Option,
}

impl Lack {
    /// Only the log can tell.
    pub fn of(error: &Error) -> Option<Lack> {
        let text = error.to_string();
        let missing = text
            .split_once(" open source file \"")
            .and_then(|it| it.1.split_once('"'));
        match missing {
            _ if error.kind() != ErrorKind::Compile => None,
            _ if text.contains("unrecognized option") => Some(Lack::Option),
            // What follows a stray character is often taken for a host's declaration.
            _ if text.contains("error: unrecognized token") => None,
            // C++'s own headers have bare names.
            Some((name, _)) if !name.contains(['.', '/']) => Some(Lack::Host),
            _ if text.contains(" in JIT mode") => Some(Lack::Host),
            _ => missing.map(|(name, _)| Lack::Header(name.into())),
        }
    }
}

/// Adds what to do to an error that something is lacking.
pub(super) fn advise(error: Error) -> Error {
    let text = error.to_string();
    match Lack::of(&error) {
        None | Some(Lack::Option) => return error,
        Some(Lack::Host) => {
            let first = text.lines().skip(1).find_map(|line| line.split_once("): "));
            let (place, said) = first.unwrap_or(("(part of the source", ""));
            let is_sure = said.contains(" in JIT mode") || said.contains(" open source file ");
            let verdict = match is_sure {
                true => "is host code, which NVRTC cannot compile".into(),
                false => format!("has a mistake, or host code, which NVRTC cannot compile: {said}"),
            };
            let message = format!(
                "{place}) {verdict}\n\
                 install nvcc, which is then used for the file's kernels; or run `nvcc -ptx` on it, with `-rdc=true` for device functions,\n\
                 and declare them with `ptx = \"..\"` in the place of `source`"
            );
            return Error::new(ErrorKind::Unavailable, message);
        }
        Some(Lack::Header(_)) => {}
    }
    let advice = "a header of your own must be beside the file or in a folder of `include = [..]`; \
        for the toolkit's, run `pip install nvidia-cuda-runtime nvidia-cuda-crt nvidia-cuda-cccl`, \
        or set CHEVRONS_INCLUDE to their folder";
    let kind = if text.contains("#include <") {
        ErrorKind::Unavailable
    } else {
        error.kind()
    };
    Error::new(kind, format!("{text}\n{advice}"))
}
