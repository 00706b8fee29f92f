//! Reads and rewrites an rlib, which is an `ar` archive in the GNU, BSD or COFF dialect.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

const MAGIC: &[u8; 8] = b"!<arch>\n";
const HEADER: usize = 60;

/// The ending by which rustc knows the members that hold Rust code.
const RUST_OBJECT: &str = ".rcgu.o";

/// The symbols that the archive defines, as its index spells them.
pub fn symbols(path: &Path) -> io::Result<HashSet<String>> {
    let mut archive = Reader::open(path)?;
    let Some(name) = archive.next_member()? else {
        return Ok(HashSet::new());
    };
    let index = archive.read(u64::MAX)?;
    let names = names_in_index(&name, &index).unwrap_or_default();
    let names = String::from_utf8_lossy(names);
    Ok(names.split('\0').map(str::to_owned).collect())
}

enum Index {
    Gnu,
    Gnu64,
    Bsd,
    Bsd64,
}

fn index_kind(member: &str) -> Option<Index> {
    match member.trim_end_matches(" SORTED") {
        "" => Some(Index::Gnu),
        "/SYM64" => Some(Index::Gnu64),
        "__.SYMDEF" => Some(Index::Bsd),
        "__.SYMDEF_64" => Some(Index::Bsd64),
        _ => None,
    }
}

/// Skips the offsets with which an index begins.
fn names_in_index<'a>(member: &str, index: &'a [u8]) -> Option<&'a [u8]> {
    let start = match index_kind(member)? {
        Index::Gnu => 4 + 4 * u64::from(u32::from_be_bytes(*index.first_chunk()?)),
        Index::Gnu64 => 8 + 8 * u64::from_be_bytes(*index.first_chunk()?),
        Index::Bsd => 8 + u64::from(u32::from_le_bytes(*index.first_chunk()?)),
        Index::Bsd64 => 16 + u64::from_le_bytes(*index.first_chunk()?),
    };
    index.get(usize::try_from(start).ok()?..)
}

/// Up to `limit` bytes of the crate's metadata.
pub fn metadata(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut archive = Reader::open(path)?;
    while let Some(name) = archive.next_member()? {
        if name == "lib.rmeta" {
            return archive.read(limit);
        }
    }
    Ok(Vec::new())
}

/// The members that rustc compiled.
pub fn rust_objects(path: &Path) -> io::Result<Vec<Vec<u8>>> {
    let (mut archive, mut objects) = (Reader::open(path)?, Vec::new());
    while let Some(name) = archive.next_member()? {
        if name.ends_with(RUST_OBJECT) {
            objects.push(archive.read(u64::MAX)?);
        }
    }
    Ok(objects)
}

/// Puts `objects` in place of as many members that rustc compiled. Adding members would not do,
/// since a newer rustc keeps a list of their names.
pub fn replace_rust_objects(path: &Path, objects: &[&[u8]]) -> io::Result<()> {
    let (mut archive, mut objects) = (Reader::open(path)?, objects.iter());
    let mut written = MAGIC.to_vec();
    while let Some(name) = archive.next_member()? {
        let replacement = name.ends_with(RUST_OBJECT).then(|| objects.next());
        match replacement.flatten() {
            Some(object) => write_member(&mut written, &name, object)?,
            // The index would be wrong, and only a linker reads it.
            None if index_kind(&name).is_some() => {}
            None => write_member(&mut written, &name, &archive.read(u64::MAX)?)?,
        }
    }
    if objects.next().is_some() {
        return Err(io::Error::other("it has too few object files"));
    }
    drop(archive);
    fs::write(path, written)
}

/// Writes in the BSD dialect, which rustc reads on any system. The name's padding aligns `bytes`.
fn write_member(archive: &mut Vec<u8>, name: &str, bytes: &[u8]) -> io::Result<()> {
    let name_start = archive.len() + HEADER;
    let start = (name_start + name.len()).next_multiple_of(8);
    let length = start - name_start;
    let (date, user, group, mode, size) = (0, 0, 0, 644, length + bytes.len());
    writeln!(
        archive,
        "#1/{length:<13}{date:<12}{user:<6}{group:<6}{mode:<8}{size:<10}`"
    )?;
    archive.extend_from_slice(name.as_bytes());
    archive.resize(start, 0);
    archive.extend_from_slice(bytes);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
    Ok(())
}

struct Reader {
    file: File,
    /// Where the current member's contents end.
    end: u64,
    long_names: String,
}

impl Reader {
    fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut magic) = (File::open(path)?, [0; MAGIC.len()]);
        file.read_exact(&mut magic)?;
        let reader = Self {
            file,
            end: MAGIC.len() as u64,
            long_names: String::new(),
        };
        (&magic == MAGIC).then_some(reader).ok_or_else(malformed)
    }

    /// Moves to the next member's contents, and gives its name.
    fn next_member(&mut self) -> io::Result<Option<String>> {
        let start = self.end.next_multiple_of(2);
        self.file.seek(SeekFrom::Start(start))?;
        let mut header = [0; HEADER];
        match self.file.read_exact(&mut header) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
            read => read?,
        }
        let field = |bytes| {
            str::from_utf8(bytes)
                .map(str::trim_end)
                .map_err(|_| malformed())
        };
        let (name, size) = (field(&header[..16])?, field(&header[48..58])?);
        self.end = start + HEADER as u64 + size.parse::<u64>().map_err(|_| malformed())?;

        let name = if name == "//" {
            self.long_names = self.read_text(u64::MAX)?;
            return self.next_member();
        } else if let Some(Ok(length)) = name.strip_prefix("#1/").map(str::parse) {
            self.read_text(length)?
        } else if let Some(Ok(offset)) = name.strip_prefix('/').map(str::parse::<usize>) {
            let names = self.long_names.get(offset..).ok_or_else(malformed)?;
            names.split(['\n', '\0']).next().unwrap_or(names).to_owned()
        } else {
            name.to_owned()
        };
        Ok(Some(name.trim_end_matches(['/', '\0']).to_owned()))
    }

    /// Up to `limit` more bytes of the current member.
    fn read(&mut self, limit: u64) -> io::Result<Vec<u8>> {
        let left = self.end.saturating_sub(self.file.stream_position()?);
        let mut bytes = Vec::new();
        (&self.file).take(left.min(limit)).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn read_text(&mut self, limit: u64) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.read(limit)?).into_owned())
    }
}

fn malformed() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "it is not a well-formed archive")
}

#[cfg(test)]
mod tests {
    use super::*;
    use tempfile::NamedTempFile;

    fn archive(members: &[(&str, &[u8])]) -> NamedTempFile {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(MAGIC).unwrap();
        for (name, bytes) in members {
            writeln!(file, "{name:48}{:<10}`", bytes.len()).unwrap();
            file.write_all(bytes).unwrap();
            file.write_all(&b"\n"[..bytes.len() % 2]).unwrap();
        }
        file
    }

    #[track_caller]
    fn assert_read(members: &[(&str, &[u8])]) {
        let file = archive(members);
        assert!(symbols(file.path()).unwrap().contains("first"));
        assert_eq!(metadata(file.path(), 4).unwrap(), b"meta");
        assert_eq!(rust_objects(file.path()).unwrap(), [b"code!"]);

        assert!(replace_rust_objects(file.path(), &[b"", b""]).is_err());
        replace_rust_objects(file.path(), &[b"new"]).unwrap();
        assert_eq!(rust_objects(file.path()).unwrap(), [b"new"]);
        assert_eq!(metadata(file.path(), 99).unwrap(), b"metadata");
    }

    #[test]
    fn reads_the_gnu_dialect() {
        assert_read(&[
            ("/", b"\0\0\0\x01\0\0\0Xfirst\0"),
            ("//", b"native_library.o/\na_long_name.0.rcgu.o/\n"),
            ("lib.rmeta/", b"metadata"),
            ("/0", b"C"),
            ("/18", b"code!"),
        ]);
    }

    #[test]
    fn reads_the_coff_dialect() {
        assert_read(&[
            ("/", b"\0\0\0\x01\0\0\0Xfirst\0"),
            ("/", b"second index"),
            ("//", b"a_long_name.0.rcgu.o\0"),
            ("lib.rmeta/", b"metadata"),
            ("/0", b"code!"),
        ]);
    }

    #[test]
    fn reads_the_bsd_dialect() {
        assert_read(&[
            (
                "#1/12",
                b"__.SYMDEF\0\0\0\x08\0\0\0XXXXXXXX\x06\0\0\0first\0",
            ),
            ("#1/12", b"lib.rmeta\0\0\0metadata"),
            ("#1/12", b"a.0.rcgu.o\0\0code!"),
        ]);
    }
}
