//! The cache's files. Processes share them with no lock: an entry appears whole, by a rename, and
//! is checked when it is read.
//!
//! A damaged entry is compiled again and replaced, and one that is over a sixteenth of the limit is not kept.
//! If `CHEVRONS_CACHE` names a read-only folder, the first failed write gets a line on stderr.

use crate::base::environment::{self, Setting};
use crate::base::error::warn;
use crate::compile::storage::{Digest, Envelope, Reader, Writer, write_whole};
use crate::{Error, ErrorKind, Result};
use std::fs::{self, DirBuilder, File};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};
use std::{env, io};

const DEFAULT_MIB: u64 = 256;
/// Each subfolder has an equal share of the limit, so that a write looks through only one.
const PARTS: u8 = 16;
/// What a file is taken to occupy is a multiple of this.
const BLOCK: u64 = 4096;
/// An entry's date is that of its last use, to within this.
const DATING: Duration = Duration::from_secs(600);
const EXTENSION: &str = "chevrons";

pub(crate) struct Folder {
    pub path: PathBuf,
    /// In bytes.
    pub limit: u64,
    /// Whether `CHEVRONS_CACHE` gave the path.
    named: bool,
}

/// An entry, or the draft of one.
struct Stored {
    used: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl Folder {
    /// `None` if the cache is turned off, or the user has no home.
    pub fn chosen() -> Result<Option<Folder>> {
        let (path, named) = match environment::setting("CHEVRONS_CACHE") {
            Setting::Off => (None, false),
            Setting::Value(path) => (Some(path), true),
            Setting::Unset | Setting::On => (users_caches().map(|it| it.join("chevrons")), false),
        };
        let Some(path) = path else { return Ok(None) };
        Ok(Some(Folder {
            path,
            limit: limit_in_mib()?.saturating_mul(1 << 20),
            named,
        }))
    }

    pub fn get<T>(&self, key: Digest, read: impl FnOnce(&mut Reader) -> Option<T>) -> Option<T> {
        let (envelope, path) = (self.envelope(), self.entry(key));
        let file = envelope.read(&path).ok()?;
        let mut reader = Reader(envelope.open(&file).ok()?);
        reader.digest().filter(|&stored| stored == key)?;
        let value = read(&mut reader)?;
        let _ = note_use(&path);
        reader.end(value)
    }

    /// A failure costs only time, so it is not an error.
    pub fn put(&self, key: Digest, write: impl FnOnce(&mut Writer)) {
        static WARNED: Once = Once::new();
        let mut body = Writer::default();
        body.digest(key);
        write(&mut body);
        if let (Err(error), true) = (self.store(key, &body.0), self.named) {
            WARNED.call_once(|| {
                warn(format_args!(
                    "new code is not kept, since CHEVRONS_CACHE is `{}`, which cannot be \
                     written to: {error}",
                    self.path.display()
                ));
            });
        }
    }

    /// Writes an entry that nothing uses, and removes it.
    pub fn try_writing(&self) -> io::Result<()> {
        let key = Digest::of(b"");
        self.store(key, &[])?;
        let _ = fs::remove_file(self.entry(key));
        Ok(())
    }

    /// The number of entries, and their bytes.
    pub fn usage(&self) -> (usize, u64) {
        let all = (0..PARTS).flat_map(|part| contents(&self.part(part)));
        all.fold((0, 0), |(count, sum), file| (count + 1, sum + file.bytes))
    }

    fn store(&self, key: Digest, body: &[u8]) -> io::Result<()> {
        let (envelope, part) = (self.envelope(), self.part(key.0[0]));
        let file = envelope.seal(body);
        if file.len() as u64 > envelope.limit {
            return Ok(());
        }
        let mut builder = DirBuilder::new();
        // Whoever can write here chooses the code that runs.
        #[cfg(unix)]
        if !self.named {
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        }
        builder.recursive(true).create(&part)?;
        match write_whole(&self.entry(key), &file) {
            // Another process evicted the draft.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            written => written?,
        }
        evict(&part, envelope.limit);
        Ok(())
    }

    fn envelope(&self) -> Envelope {
        Envelope {
            magic: b"chevrons cached\0",
            version: 1,
            limit: self.limit / u64::from(PARTS),
        }
    }

    fn part(&self, number: u8) -> PathBuf {
        self.path.join(format!("{:x}", number % PARTS))
    }

    fn entry(&self, key: Digest) -> PathBuf {
        self.part(key.0[0]).join(format!("{key}.{EXTENSION}"))
    }
}

fn users_caches() -> Option<PathBuf> {
    let absolute = |path: &PathBuf| path.is_absolute();
    let home = || env::home_dir().filter(absolute);
    if cfg!(windows) {
        environment::path("LOCALAPPDATA").filter(absolute)
    } else if cfg!(target_vendor = "apple") {
        Some(home()?.join("Library/Caches"))
    } else {
        let named = environment::path("XDG_CACHE_HOME").filter(absolute);
        named.or_else(|| Some(home()?.join(".cache")))
    }
}

fn limit_in_mib() -> Result<u64> {
    let Some(value) = environment::path("CHEVRONS_CACHE_MIB") else {
        return Ok(DEFAULT_MIB);
    };
    let number = value.to_str().and_then(|text| text.parse().ok());
    number.filter(|&mib| mib > 0).ok_or_else(|| {
        let message = format!(
            "CHEVRONS_CACHE_MIB is {value:?}, but it must be a whole number from 1 up; \
             CHEVRONS_CACHE=off turns the cache off"
        );
        Error::new(ErrorKind::Environment, message)
    })
}

fn note_use(path: &Path) -> io::Result<()> {
    let age = fs::metadata(path)?.modified()?.elapsed();
    if age.is_ok_and(|age| age < DATING) {
        return Ok(());
    }
    let file = File::options().write(true).open(path)?;
    file.set_modified(SystemTime::now())
}

/// Only what the cache itself wrote, since the user may keep other things in the folder.
fn contents(part: &Path) -> Vec<Stored> {
    let stored = |file: fs::DirEntry| {
        let name = file.file_name().into_string().ok()?;
        let mut pieces = name.split('.');
        let (key, extension) = (pieces.next()?, pieces.next()?);
        if key.len() != 32 || u128::from_str_radix(key, 16).is_err() || extension != EXTENSION {
            return None;
        }
        let metadata = file.metadata().ok()?;
        Some(Stored {
            used: metadata.modified().ok()?,
            bytes: metadata.len().max(1).next_multiple_of(BLOCK),
            path: file.path(),
        })
    };
    let files = fs::read_dir(part).into_iter().flatten().flatten();
    files.filter_map(stored).collect()
}

/// Removes the entries that have gone unused for longest, until the rest fit.
fn evict(part: &Path, limit: u64) {
    let mut files = contents(part);
    files.sort_by_key(|file| file.used);
    let mut total: u64 = files.iter().map(|file| file.bytes).sum();
    for file in files {
        if total <= limit {
            break;
        }
        let _ = fs::remove_file(file.path);
        total -= file.bytes;
    }
}
