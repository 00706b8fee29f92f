//! Has nvcc compile a file with host code, which NVRTC cannot.

use crate::base::environment::{self, Setting};
use crate::compile::nvrtc::{self, Architecture, Output, Version};
use crate::{Compiled, Error, ErrorKind, Result};
use chevrons_codegen::foreign::File;
use chevrons_codegen::foreign::source::{Glue, WithHostCode};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The one in `CHEVRONS_NVCC`, else the first on `PATH` or beside NVRTC.
pub(super) fn find() -> Option<PathBuf> {
    match environment::setting("CHEVRONS_NVCC") {
        Setting::Value(path) => Some(path),
        Setting::Off => None,
        Setting::Unset | Setting::On => {
            let (path, name) = (
                env::var_os("PATH").unwrap_or_default(),
                format!("nvcc{}", env::consts::EXE_SUFFIX),
            );
            let beside = nvrtc::library_folders()
                .into_iter()
                .map(|it| it.join("../bin"));
            // A relative folder would run whatever is where the program was started.
            let folders = env::split_paths(&path)
                .chain(beside)
                .filter(|it| it.is_absolute());
            folders.map(|it| it.join(&name)).find(|it| it.is_file())
        }
    }
}

/// If nvcc rejects the source, the error is as [`nvrtc::compile`] gives it.
pub(super) fn compile(
    nvcc: &Path,
    file: &File,
    glue: &[&Glue<'_>],
    architecture: Architecture,
) -> Result<Output> {
    let failed = |kind, why: String| {
        let (name, nvcc) = (file.name, nvcc.display());
        Error::new(
            kind,
            format!("cannot compile `{name}` for {architecture} with {nvcc}: {why}"),
        )
    };
    let broken = |error: io::Error| failed(ErrorKind::Unavailable, error.to_string());
    let (unit, folder) = (
        WithHostCode::new(file, glue),
        PrivateFolder::new().map_err(broken)?,
    );
    if let Some(option) = unit.options.iter().find(|it| !stays_text(it)) {
        let why = format!(
            "it would split the option `{option}`, or give it to a shell; put such a macro in `defines`"
        );
        return Err(failed(ErrorKind::Refused, why));
    }
    for (name, text) in &unit.files {
        fs::write(folder.0.join(name), text).map_err(broken)?;
    }
    let make = |input: &str, format: &str| {
        let (mut command, made) = (Command::new(nvcc), folder.0.join(format!("made.{format}")));
        command.args([
            format!("--{format}"),
            format!("--gpu-architecture={architecture}"),
        ]);
        command
            .args(&unit.options)
            .arg(folder.0.join(input))
            .arg("--output-file")
            .arg(&made);
        // Its own intermediate files have the source too.
        let output = command.env("TMPDIR", &folder.0).output().map_err(broken)?;
        if !output.status.success() {
            let log =
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            return Err(failed(
                ErrorKind::Compile,
                format!("{}\n{}", output.status, log.trim_end()),
            ));
        }
        fs::read(made).map_err(broken)
    };
    let ptx = String::from_utf8_lossy(&make(&unit.files[0].0, "ptx")?).into_owned();
    let unknown = || failed(ErrorKind::Unavailable, "its PTX is not as expected".into());
    Ok(Output {
        lowered_names: unit.symbols(&ptx).ok_or_else(unknown)?,
        compiler: release(&ptx).ok_or_else(unknown)?,
        compiled: Compiled {
            cubin: if architecture.real {
                make("made.ptx", "cubin")?
            } else {
                Vec::new()
            },
            ptx,
        },
        architecture,
        bundle: None,
    })
}

/// nvcc runs its tools through a shell. It puts folders and macros in double quotes, and splits both at commas.
fn stays_text(option: &str) -> bool {
    let active = match option {
        _ if option.starts_with("-I") => "\"$`,",
        _ if nvrtc::is_define(option) => "\"$`,\\",
        _ => "\"$`&'()*;<>?[]{|}",
    };
    !option.contains(|c| active.contains(c))
}

/// A temporary folder that keeps the source from the machine's other users.
struct PrivateFolder(PathBuf);

impl PrivateFolder {
    fn new() -> io::Result<PrivateFolder> {
        let path = env::temp_dir().join(format!("chevrons-{:x}", RandomState::new().hash_one(())));
        let builder = &mut fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&path).map(|()| PrivateFolder(path))
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

/// From the comment at the top, such as `Cuda compilation tools, release 13.0, V13.0.88`.
fn release(ptx: &str) -> Option<Version> {
    let (major, minor) = ptx
        .split_once(", release ")?
        .1
        .split_once(',')?
        .0
        .split_once('.')?;
    Some(Version(major.parse().ok()?, minor.parse().ok()?))
}

#[cfg(unix)]
#[test]
fn the_folder_is_private_and_goes_with_what_is_in_it() {
    use std::os::unix::fs::PermissionsExt;
    let folder = PrivateFolder::new().unwrap();
    let path = folder.0.clone();
    fs::write(path.join("main.cu"), "").unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    drop(folder);
    assert!(!path.exists());
}
