//! The files on disk that a compilation may read.
//!
//! The user's headers are followed one by one, and known by their contents. The toolkit's are too
//! many for that and include each other through macros, so whole folders are stamped instead.
//!
//! Each of the user's that an `#include` could mean must be UTF-8, whatever `#if` surrounds it. One whose
//! name a macro joins from pieces cannot be found, and so is not checked.

use super::{directives, stamp};
use crate::compile::nvrtc::{Request, is_define};
use crate::compile::storage::{Digest, Writer};
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Beyond these, a compilation is not cached.
const MOST_HEADERS: usize = 10_000;
const MOST_HEADER_BYTES: u64 = 64 << 20;

/// A folder of the toolkit has one of these. A user can add others to those that are searched.
const TOOLKIT_NAMES: [&str; 5] = ["cuda_runtime.h", "cuda_fp16.h", "cccl", "crt", "cub"];

#[derive(Default)]
pub(crate) struct Headers {
    /// Every file outside the toolkit that one of the names could mean.
    pub files: BTreeMap<PathBuf, Digest>,
    folders: Vec<PathBuf>,
    /// Names still to be looked for, each with the folder of the text that has it.
    pending: Vec<(String, PathBuf)>,
    /// These are looked for too, if a macro gives a name.
    possible: Vec<String>,
    /// The folders of the texts in which one does.
    computing: Vec<PathBuf>,
    reaches_toolkit: bool,
    untracked: bool,
    /// The first file that is not UTF-8, and the line that shows it.
    misencoded: Option<(PathBuf, usize)>,
}

impl Headers {
    pub fn of(request: &Request) -> Headers {
        let mut headers = Headers::default();
        headers.read_options(&request.options);
        headers.folders.extend_from_slice(&request.include_folders);
        headers.scan(request.name.as_ref(), &request.source);
        for (name, text) in &request.headers {
            headers.scan(name.as_ref(), text);
        }
        let is_toolkit =
            |folder: &&PathBuf| TOOLKIT_NAMES.iter().any(|name| folder.join(name).exists());
        let toolkit = request.include_folders.iter().filter(is_toolkit);
        let toolkit: Vec<_> = toolkit.flat_map(|folder| folder.canonicalize()).collect();
        while let Some((name, near)) = headers.next_name() {
            // NVRTC looks in memory first, but a header on disk is made to find its neighbour.
            let has_neighbour = near.is_absolute() && near.join(&name).is_file();
            if !has_neighbour && request.headers.iter().any(|(known, _)| *known == name) {
                continue;
            }
            let here = [near, PathBuf::new()];
            let folders = here.iter().chain(&headers.folders);
            let candidates: Vec<_> = folders.map(|folder| folder.join(&name)).collect();
            for path in candidates.into_iter().filter(|path| path.is_file()) {
                headers.visit(&path, &toolkit);
            }
        }
        headers
    }

    /// Which of the `files` the compiler takes for `name`, if it first looks in the folder `beside`.
    pub fn users_file(&self, name: &str, beside: Option<&Path>) -> Option<PathBuf> {
        let folders = beside
            .into_iter()
            .chain(self.folders.iter().map(PathBuf::as_path));
        let first = folders.map(|it| it.join(name)).find(|it| it.is_file())?;
        place(&first).filter(|it| self.files.contains_key(it))
    }

    fn next_name(&mut self) -> Option<(String, PathBuf)> {
        if self.pending.is_empty() && !self.computing.is_empty() {
            for name in self.possible.drain(..) {
                let folders = self.computing.iter();
                (self.pending).extend(folders.map(|near| (name.clone(), near.clone())));
            }
        }
        self.pending.pop()
    }

    /// NVRTC reads any bytes, and takes the second half of a Shift-JIS or GBK character for a
    /// backslash, which hides the next line.
    pub(super) fn check_encodings(&self) -> Result<()> {
        let Some((path, line)) = &self.misencoded else {
            return Ok(());
        };
        let path = path.display();
        let message = format!("line {line} of `{path}` is not UTF-8 text; save it as UTF-8");
        Err(Error::new(ErrorKind::Compile, message))
    }

    /// Differs whenever what NVRTC reads does. `None` if that cannot be promised.
    pub(super) fn state(&self) -> Option<Digest> {
        if self.untracked {
            return None;
        }
        let mut state = Writer::default();
        for (path, &contents) in &self.files {
            state.bytes(path.as_os_str().as_encoded_bytes());
            state.digest(contents);
        }
        if self.reaches_toolkit {
            stamp::write_trees(&mut state, &self.folders)?;
        }
        Some(state.finish())
    }

    fn read_options(&mut self, options: &[String]) {
        let mut options = options.iter().map(|option| option.trim());
        while let Some(option) = options.next() {
            let mut value = |names: [&str; 2]| {
                let rest = names.iter().find_map(|name| option.strip_prefix(name))?;
                match rest.strip_prefix('=').unwrap_or(rest).trim() {
                    "" => options.next(),
                    attached => Some(attached),
                }
            };
            if let Some(folder) = value(["--include-path", "-I"]) {
                self.folders.push(folder.into());
            } else if let Some(name) = value(["--pre-include", "-include"]) {
                self.pending.push((name.into(), PathBuf::new()));
            } else {
                // These read or write other files.
                let words = ["-pch", "-time-trace", "-file"];
                self.untracked |=
                    !is_define(option) && words.iter().any(|word| option.contains(word));
                self.scan(Path::new(""), option);
                self.possible.extend(directives::possible_names(option));
            }
        }
    }

    fn visit(&mut self, path: &Path, toolkit: &[PathBuf]) {
        let Some(path) = place(path) else {
            return self.untracked = true;
        };
        if toolkit.iter().any(|folder| path.starts_with(folder)) && is_nvidias(&path) {
            self.reaches_toolkit = true;
        } else if !self.files.contains_key(&path) {
            let Some(bytes) = read(&path).filter(|_| self.files.len() < MOST_HEADERS) else {
                return self.untracked = true;
            };
            self.untracked |= bytes.contains(&0);
            match str::from_utf8(&bytes) {
                Ok(text) => self.scan(&path, text),
                Err(error) => {
                    let lines = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
                    self.misencoded.get_or_insert((path.clone(), lines.count()));
                }
            }
            self.files.insert(path, Digest::of(&bytes));
        }
    }

    fn scan(&mut self, file: &Path, text: &str) {
        let found = directives::scan(text);
        self.untracked |= found.computes_a_name || found.reads_the_clock;
        let near = file.parent().unwrap_or(file);
        if found.computes_a_name && !self.computing.iter().any(|folder| folder == near) {
            self.computing.push(near.into());
        }
        self.possible.extend(found.possible_names);
        let names = found.names.into_iter();
        self.pending.extend(names.map(|name| (name, near.into())));
    }
}

/// A folder such as conda's has the user's headers among the toolkit's.
fn is_nvidias(header: &Path) -> bool {
    read(header).is_none_or(|it| String::from_utf8_lossy(&it).contains("NVIDIA"))
}

/// The file's own name is kept, since a link's neighbours are not those of its target.
fn place(path: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    Some(folder.canonicalize().ok()?.join(path.file_name()?))
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let metadata = fs::metadata(path).ok()?;
    (metadata.is_file() && metadata.len() <= MOST_HEADER_BYTES).then(|| fs::read(path).ok())?
}

pub(crate) fn digest_of_file(path: &Path) -> Option<Digest> {
    read(path).map(|bytes| Digest::of(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_state_follows_every_file_that_could_be_read() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        let write = |name: &str, text: &str| {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        };
        let path = |name: &str| root.join(name).display().to_string();
        write("mine/a.h", "#include \"../outside.h\"\n#include \"a.h\"");
        write(
            "toolkit/cub/cub.cuh",
            "// By NVIDIA\n#include CONFIGURATION",
        );
        let request = Request {
            source: "#include \"embedded.h\"".into(),
            headers: vec![(
                "embedded.h".into(),
                format!(
                    "#include <a.h>\n#include <cub/cub.cuh>\n#include \"{}\"",
                    path("absolute.h")
                ),
            )],
            options: vec![
                format!("-I{}", path("first")),
                "--include-path".into(),
                path("mine"),
                format!("--pre-include={}", path("forced.h")),
            ],
            include_folders: vec![root.join("toolkit")],
            ..Request::default()
        };
        let state = || Headers::of(&request).state();
        let mut seen = vec![state().unwrap()];
        write("unrelated.h", "");
        assert_eq!(state(), Some(seen[0]));
        let names = [
            "outside.h",
            "absolute.h",
            "forced.h",
            "first/a.h",
            "toolkit/deep/b.h",
            "mine/configuration.h",
        ];
        for (name, text) in names
            .iter()
            .flat_map(|name| [(name, "int a;"), (name, "int b;")])
        {
            write(name, text);
            let now = state().unwrap();
            assert!(!seen.contains(&now), "{name}: {text}");
            seen.push(now);
        }
        for untrackable in ["#include NAME", "auto t = __TIME__;", "#\0i\0n\0"] {
            write("outside.h", untrackable);
            assert_eq!(state(), None);
        }
    }

    #[test]
    fn another_encoding_is_refused_however_its_file_is_named() {
        let scratch = tempfile::tempdir().unwrap();
        let check = |source: &str, option: &str| {
            let request = Request {
                source: source.into(),
                options: vec![format!("-I{}", scratch.path().display()), option.into()],
                ..Request::default()
            };
            Headers::of(&request).check_encodings()
        };
        for bytes in [&b"// \x94\x5c\nint x;"[..], b"\xff\xfe;\0"] {
            fs::write(scratch.path().join("odd.h"), bytes).unwrap();
            for (source, option) in [
                ("#include <odd.h>", ""),
                ("/*\n// */ #include <odd.h>", ""),
                ("#define NAME \"odd.h\"\n#include NAME", ""),
                ("#define NAME <odd.h>\n#include NAME", ""),
                ("#define QUOTE(x) #x\n#include QUOTE(odd.h)", ""),
                ("#include NAME", "-DNAME=\"odd.h\""),
            ] {
                let error = check(source, option).unwrap_err().to_string();
                assert!(error.contains("odd.h` is not UTF-8"), "{source}: {error}");
            }
            for unread in ["// #include <odd.h>", "#define NAME \"odd.h\""] {
                check(unread, "").unwrap();
            }
        }
    }
}
