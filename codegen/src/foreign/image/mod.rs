//! Compiled code: PTX, cubins, and the fatbins that hold them.
//!
//! These files may be damaged, so nothing is allocated on a header's word alone.

mod attributes;
mod canonical;
pub mod compatibility;
pub mod cubin;
pub mod fatbin;
pub mod ptx;
mod tokens;
mod usage;

pub use tokens::Tokens;

use super::demangle::{Symbol, demangle};
use super::{Format, Role};
use std::borrow::Cow;
use std::fmt;

/// The most bytes in a file, and in one image once it is decompressed.
pub const SIZE_LIMIT: usize = 256 << 20;

/// A kernel, function or variable that an image defines.
#[derive(Clone, Debug)]
pub struct Export {
    pub symbol: String,
    pub demangled: Symbol,
    pub role: Role,
    pub parameters: Vec<Slot>,
    /// A function's result, or a variable's storage.
    pub result: Option<Slot>,
    /// Whether it is a `__constant__` variable.
    pub constant: bool,
    /// The one shape of block that a kernel can be launched with, if it has a `.reqntid`.
    pub required_block: Option<[u32; 3]>,
}

impl Export {
    fn new(symbol: &str, role: Role) -> Export {
        Export {
            symbol: symbol.into(),
            demangled: demangle(symbol),
            role,
            parameters: Vec::new(),
            result: None,
            constant: false,
            required_block: None,
        }
    }
}

/// What an image says about the room for a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub size: usize,
    pub align: usize,
    pub class: Class,
    pub aggregate: bool,
}

impl Slot {
    fn bytes(size: usize) -> Slot {
        Slot {
            size,
            align: 1,
            class: Class::Bits,
            aggregate: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Float,
    /// Or a pointer.
    Integer,
    /// The image does not say.
    Bits,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.class, self.size) {
            (Class::Float, 4) => f.write_str("float"),
            (Class::Float, 8) => f.write_str("double"),
            (Class::Integer, size @ ..=8) => write!(f, "{}-bit integer", size * 8),
            (_, 1) => f.write_str("1 byte"),
            (_, size) => write!(f, "{size} bytes"),
        }
    }
}

/// One piece of code in a file, which may still be compressed.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub is_ptx: bool,
    /// The architecture's number, such as 90.
    pub target: u32,
    /// `a` for that architecture alone, `f` for its family.
    pub suffix: &'static str,
    start: usize,
    end: usize,
    packing: fatbin::Packing,
    /// Its offset and size in the unpacked bytes, if it was compressed together with others.
    part: Option<(usize, usize)>,
}

impl Entry {
    /// Whether a GPU of this architecture runs it.
    pub fn runs_on(&self, gpu: u32) -> bool {
        match self.suffix {
            "a" => self.target == gpu,
            "" if self.is_ptx => self.target <= gpu,
            _ => compatibility::is_in_family(self.target, gpu),
        }
    }

    /// Decompresses and validates it. `file` is what [`entries`] was given.
    pub fn open<'a>(&self, file: &'a [u8]) -> Result<Image<'a>, String> {
        let mut bytes = self.packing.unpack(&file[self.start..self.end])?;
        if let Some((offset, len)) = self.part {
            let part = range(&bytes, offset, len).ok_or("it lies outside its compressed data")?;
            bytes = part.to_vec().into();
        }
        if !self.is_ptx {
            return Ok(Image {
                exports: cubin::exports(&bytes)?,
                bytes,
            });
        }
        let text = ptx::text(&bytes)?;
        let (len, exports) = (text.len(), ptx::exports(text)?);
        match &mut bytes {
            Cow::Borrowed(bytes) => *bytes = &bytes[..len],
            Cow::Owned(bytes) => bytes.truncate(len),
        }
        Ok(Image { bytes, exports })
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_ptx {
            "PTX for compute"
        } else {
            "a cubin for sm"
        };
        write!(f, "{kind}_{}{}", self.target, self.suffix)
    }
}

/// A whole cubin whose tables lie within it, or PTX with no NUL.
pub struct Image<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub exports: Vec<Export>,
}

impl Image<'_> {
    /// The text of an image that is PTX.
    pub fn ptx(&self) -> &str {
        str::from_utf8(&self.bytes).expect("PTX is checked when it is opened")
    }
}

/// The code in a file, with cubins before PTX and later architectures first.
pub fn entries(format: Format, file: &[u8]) -> Result<Vec<Entry>, String> {
    if file.len() > SIZE_LIMIT {
        return Err(too_large(file.len()));
    }
    let whole = |is_ptx, (target, suffix)| {
        let (start, end, packing) = (0, file.len(), fatbin::Packing::Plain);
        vec![Entry {
            is_ptx,
            target,
            suffix,
            start,
            end,
            packing,
            part: None,
        }]
    };
    let mut entries = match (
        format,
        file.starts_with(cubin::MAGIC),
        file.starts_with(fatbin::MAGIC),
    ) {
        _ if file.is_empty() => return Err("it is empty".into()),
        (Format::Cubin, true, _) => whole(false, (cubin::target(file)?, "")),
        (Format::Fatbin, _, true) => fatbin::entries(file)?,
        (_, true, _) => {
            return Err("it is an ELF file; if that is a cubin, bind it with `cubin =`".into());
        }
        (_, _, true) => return Err("it is a fatbin; bind it with `fatbin =`".into()),
        (Format::Cubin, ..) => return Err("it does not start as a cubin does".into()),
        (Format::Fatbin, ..) => return Err("it does not start as a fatbin does".into()),
        (Format::Ptx | Format::Source, ..) => whole(true, ptx::target(ptx::text(file)?)?),
    };
    entries.sort_by_key(|entry| {
        (
            entry.is_ptx,
            std::cmp::Reverse((entry.target, entry.suffix)),
        )
    });
    Ok(entries)
}

fn too_large(bytes: usize) -> String {
    format!(
        "it needs {bytes} bytes, but the limit is {} MiB",
        SIZE_LIMIT >> 20
    )
}

/// The little-endian number of `N` bytes at `offset`, or `usize::MAX` if it does not fit.
fn number<const N: usize>(bytes: &[u8], offset: usize) -> Option<usize> {
    let mut wide = [0; 8];
    wide[..N].copy_from_slice(range(bytes, offset, N)?);
    Some(u64::from_le_bytes(wide).try_into().unwrap_or(usize::MAX))
}

fn range(bytes: &[u8], offset: usize, len: usize) -> Option<&[u8]> {
    bytes.get(offset..offset.checked_add(len)?)
}
