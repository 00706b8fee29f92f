//! Cubins: ELF files with NVIDIA's attributes for each kernel.
//!
//! The driver takes a pointer with no length and follows the file's own offsets and indices, so
//! each of those is checked here first.

use super::{Export, Role, Slot, number, range};
use crate::sort::Sort;
use std::collections::HashMap;
use std::ffi::CStr;

pub const MAGIC: &[u8] = b"\x7fELF";
const CUDA_MACHINE: usize = 190;
const RELOCATABLE: usize = 1;
const NAME_LIMIT: usize = 64 << 10;

const SYMBOLS: usize = 2;
const STRINGS: usize = 3;
const RELOCATIONS_WITH_ADDEND: usize = 4;
const NOTE: usize = 7;
const NO_BITS: usize = 8;
const RELOCATIONS: usize = 9;
const ATTRIBUTES: usize = 0x7000_0000;
/// NVIDIA's own kinds of section that only reserve memory.
const RESERVATIONS: [usize; 4] = [0x7000_0007, 0x7000_0009, 0x7000_000a, 0x7000_0015];
const INFO_IS_SECTION: usize = 0x40;

struct Section<'a> {
    name: &'a str,
    kind: usize,
    size: usize,
    link: usize,
    info: usize,
    data: &'a [u8],
}

/// The number of the architecture.
pub(super) fn target(file: &[u8]) -> Result<u32, String> {
    let header = file.get(..64).ok_or("it is truncated within its header")?;
    if header[4..6] != [2, 1] || number::<2>(header, 18) != Some(CUDA_MACHINE) {
        return Err("it is an ELF file, but not 64-bit CUDA code".into());
    }
    if number::<2>(header, 16) == Some(RELOCATABLE) {
        return Err("it is relocatable; link it with `nvcc -dlink -cubin` first".into());
    }
    // Version 8 of the ABI moved it within the flags.
    Ok(header[if header[8] >= 8 { 49 } else { 48 }].into())
}

pub(super) fn exports(file: &[u8]) -> Result<Vec<Export>, String> {
    if !file.starts_with(MAGIC) {
        return Err("it does not start as a cubin does".into());
    }
    target(file)?;
    let damaged = |part| format!("it is truncated or damaged, in its {part}");
    check_segments(file).ok_or_else(|| damaged("program headers"))?;
    let sections = sections(file).ok_or_else(|| damaged("section headers"))?;
    for section in &sections {
        check_contents(section, &sections).ok_or_else(|| damaged(section.name))?;
    }
    symbols(&sections, file.len()).ok_or_else(|| damaged("symbols"))
}

/// The table whose offset, entry size and count are at these places in the header.
fn table(file: &[u8], offset: usize, sizes: usize, entry: usize) -> Option<&[u8]> {
    let (size, count) = (number::<2>(file, sizes)?, number::<2>(file, sizes + 2)?);
    range(file, number::<8>(file, offset)?, count * entry).filter(|_| size == entry || count == 0)
}

fn check_segments(file: &[u8]) -> Option<()> {
    let mut segments = table(file, 32, 54, 56)?.chunks(56);
    segments.try_for_each(|header| {
        range(file, number::<8>(header, 8)?, number::<8>(header, 32)?).map(drop)
    })
}

fn string(table: &[u8], offset: usize) -> Option<&str> {
    let rest = table.get(offset..)?;
    CStr::from_bytes_until_nul(&rest[..rest.len().min(NAME_LIMIT)])
        .ok()?
        .to_str()
        .ok()
}

fn sections(file: &[u8]) -> Option<Vec<Section<'_>>> {
    let headers = table(file, 40, 58, 64)?.chunks(64);
    let data = |header| range(file, number::<8>(header, 24)?, number::<8>(header, 32)?);
    let (names, count) = (
        data(headers.clone().nth(number::<2>(file, 62)?)?)?,
        headers.len(),
    );
    // Sections may overlap, but not so much that reading them all takes long.
    let mut budget = file.len() * 4;
    let section = |header| {
        let (kind, link, info) = (
            number::<4>(header, 4)?,
            number::<4>(header, 40)?,
            number::<4>(header, 44)?,
        );
        let has_target = number::<8>(header, 8)? & INFO_IS_SECTION != 0;
        let section = Section {
            name: string(names, number::<4>(header, 0)?)?,
            kind,
            size: number::<8>(header, 32)?,
            link,
            info,
            data: if kind == NO_BITS || RESERVATIONS.contains(&kind) {
                &[]
            } else {
                data(header)?
            },
        };
        budget = budget.checked_sub(section.name.len() + section.data.len())?;
        (link < count && (info < count || !has_target)).then_some(section)
    };
    headers.map(section).collect()
}

fn check_contents(section: &Section<'_>, all: &[Section<'_>]) -> Option<()> {
    let valid = match section.kind {
        STRINGS => section.data.last().is_none_or(|&last| last == 0),
        SYMBOLS => section.size.is_multiple_of(24) && all[section.link].kind == STRINGS,
        RELOCATIONS | RELOCATIONS_WITH_ADDEND => {
            let (symbols, target) = (all[section.link].data.len() / 24, all.get(section.info)?);
            let width = if section.kind == RELOCATIONS { 16 } else { 24 };
            section.data.chunks(width).all(|entry| {
                let (offset, symbol) = (number::<8>(entry, 0), number::<4>(entry, 12));
                entry.len() == width && offset < Some(target.size) && symbol < Some(symbols)
            })
        }
        NOTE => {
            let mut rest = section.data;
            while !rest.is_empty() {
                let [name, text] = [number::<4>(rest, 0)?, number::<4>(rest, 4)?];
                let len = (12 + name.next_multiple_of(4)).checked_add(text)?;
                rest.get(..len)?;
                rest = rest.get(len.next_multiple_of(4)..).unwrap_or_default();
            }
            true
        }
        ATTRIBUTES => parameters(section.data).is_some(),
        _ => true,
    };
    valid.then_some(())
}

/// The parameters in a list of attributes, each of which has a format, a name and a value.
fn parameters(mut list: &[u8]) -> Option<Vec<Slot>> {
    const SIZED: u8 = 4;
    const PARAMETER: u8 = 0x17;
    const LARGE_PARAMETER: u8 = 0x45;
    let mut found = Vec::new();
    while let [format, attribute, ..] = *list {
        let len = if format == SIZED {
            number::<2>(list, 2)?
        } else {
            0
        };
        let value = range(list, 4, len)?;
        match attribute {
            PARAMETER => found.push((number::<2>(value, 4)?, number::<4>(value, 8)? >> 18)),
            LARGE_PARAMETER => found.push((number::<2>(value, 4)?, number::<2>(value, 8)?)),
            _ => {}
        }
        list = &list[4 + len..];
    }
    found.order_by(Ord::cmp);
    let slot = |(index, &(ordinal, size))| (index == ordinal).then(|| Slot::bytes(size));
    found.iter().enumerate().map(slot).collect()
}

fn symbols(sections: &[Section<'_>], file_len: usize) -> Option<Vec<Export>> {
    const OBJECTS: [u8; 2] = [1, 13];
    const FUNCTION: u8 = 2;
    const IS_KERNEL: u8 = 0x10;
    const RESERVED_INDICES: usize = 0xff00;
    let table = sections.iter().find(|section| section.kind == SYMBOLS)?;
    let attributes = sections
        .iter()
        .filter_map(|s| Some((s.name.strip_prefix(".nv.info.")?, s.data)));
    let mut attributes = HashMap::<_, _>::from_iter(attributes);
    let (mut exports, mut budget) = (Vec::new(), file_len * 4);
    for symbol in table.data.chunks(24) {
        let name = string(sections[table.link].data, number::<4>(symbol, 0)?)?;
        budget = budget.checked_sub(name.len())?;
        let (kind, index) = (symbol[4] & 15, number::<2>(symbol, 6)?);
        if index == 0 || index >= RESERVED_INDICES {
            continue;
        }
        let (section, size) = (sections.get(index)?, number::<8>(symbol, 16)?);
        let constant = section.name == ".nv.constant3";
        let export = if kind == FUNCTION && symbol[5] & IS_KERNEL != 0 {
            let parameters = parameters(attributes.remove(name)?)?;
            Export {
                parameters,
                ..Export::new(name, Role::Kernel)
            }
        } else if OBJECTS.contains(&kind) && (constant || section.name.starts_with(".nv.global")) {
            let result = Some(Slot::bytes(size));
            Export {
                result,
                constant,
                ..Export::new(name, Role::Variable)
            }
        } else {
            continue;
        };
        let inside = number::<8>(symbol, 8)?.checked_add(size)? <= section.size;
        exports.push(inside.then_some(export)?);
    }
    Some(exports)
}
