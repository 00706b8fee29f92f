//! A file is 16 bytes that name its kind, its format's version, its whole length, a body, and a
//! digest of all that.

use super::{Digest, Reader, Writer};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::Path;

const HEAD: usize = 32;
const TAIL: usize = size_of::<Digest>();

/// One kind of file. Each error says what is wrong with "it".
pub(crate) struct Envelope {
    pub magic: &'static [u8; 16],
    /// The format that is written. Each one from 1 up to it is read.
    pub version: u64,
    /// The most bytes in a whole file.
    pub limit: u64,
}

impl Envelope {
    pub fn seal(&self, body: &[u8]) -> Vec<u8> {
        let mut writer = Writer(self.magic.to_vec());
        writer.number(self.version);
        writer.number((HEAD + body.len() + TAIL) as u64);
        writer.0.extend_from_slice(body);
        writer.digest(writer.finish());
        writer.0
    }

    /// The body of a file, if nothing has happened to it.
    pub fn open<'a>(&self, file: &'a [u8]) -> Result<&'a [u8], String> {
        self.check_head(file, file.len() as u64)?;
        let (covered, digest) = file.split_at(file.len() - TAIL);
        if Digest::of(covered).0 != digest {
            return Err("it is damaged: its checksum does not match its contents".into());
        }
        Ok(&covered[HEAD..])
    }

    /// The format of a file that has opened.
    pub fn version_of(&self, file: &[u8]) -> Option<u64> {
        Reader(file.get(self.magic.len()..)?).number()
    }

    /// Reads a file for [`Self::open`]. Its head is checked before room is made for the rest.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let unreadable = |error: io::Error| format!("it cannot be read: {error}");
        // Opening a pipe would wait for its other end.
        if !fs::metadata(path).map_err(unreadable)?.is_file() {
            return Err("it is not a file".into());
        }
        let file = File::open(path).map_err(unreadable)?;
        let len = file.metadata().map_err(unreadable)?.len();
        let mut bytes = Vec::new();
        let read_to = |end: u64, bytes: &mut Vec<u8>| {
            let more = end.saturating_sub(bytes.len() as u64);
            bytes.try_reserve_exact(more as usize)?;
            (&file).take(more).read_to_end(bytes)
        };
        read_to(HEAD as u64, &mut bytes).map_err(unreadable)?;
        self.check_head(&bytes, len)?;
        read_to(len, &mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }

    fn check_head(&self, start: &[u8], len: u64) -> Result<(), String> {
        let (magic, rest) = start.split_at(start.len().min(self.magic.len()));
        if !self.magic.starts_with(magic) {
            return Err("it is some other kind of file".into());
        }
        let mut reader = Reader(rest);
        let (Some(version), Some(stated)) = (reader.number::<u64>(), reader.number::<u64>()) else {
            return Err(format!("it is cut short, at {len} bytes"));
        };
        let (known, limit) = (self.version, self.limit);
        Err(if version == 0 {
            "it is damaged: no format is numbered 0".into()
        } else if version > known {
            format!(
                "it has format {version}, and chevrons {} reads none later than {known}",
                env!("CARGO_PKG_VERSION")
            )
        } else if len > limit {
            format!("it has {len} bytes, and the limit is {limit}")
        } else if len < stated {
            format!("it is cut short, at {len} of {stated} bytes")
        } else if len > stated || len < (HEAD + TAIL) as u64 {
            format!("it is damaged: it has {len} bytes, and says that it has {stated}")
        } else {
            return Ok(());
        })
    }
}

/// Replaces a file, so that a reader finds all of the old one or all of the new. The bytes first go
/// to a neighbour with the same name and a further extension.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_added_extension(format!("{:x}", RandomState::new().hash_one(())));
    let written = File::create_new(&draft)?.write_all(bytes);
    (written.and_then(|()| fs::rename(&draft, path))).inspect_err(|_| drop(fs::remove_file(&draft)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::storage::damage::{damage, noise};

    #[test]
    fn only_an_unchanged_file_opens() {
        let envelope = Envelope {
            magic: b"chevrons example",
            version: 1,
            limit: 1000,
        };
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let body = noise(&mut random, 200);
            let file = envelope.seal(&body);
            assert_eq!(envelope.open(&file), Ok(&body[..]));
            let damaged = damage(&mut random, &file);
            assert_eq!(envelope.open(&damaged).is_ok(), damaged == file);
        }
        let refusal = envelope.open(&envelope.seal(&[0; 953])).unwrap_err();
        assert_eq!(refusal, "it has 1001 bytes, and the limit is 1000");
    }
}
