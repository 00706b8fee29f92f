//! Where the device puts each part of a value.
//!
//! A type keeps rustc's layout wherever that can be known. Where it cannot, as in an enum with
//! fields and no `repr`, the device has a layout of its own, and the host converts arguments.

use super::{Int, Record, Ty, Type, Types};
use crate::facts::RecordKind;

#[derive(Clone, Default)]
pub struct Layout {
    pub size: usize,
    pub align: usize,
    /// Whether the host's bytes are the device's.
    pub exact: bool,
    /// The integer at offset 0 that holds an enum's discriminant.
    pub tag: Option<Int>,
    /// Whether the variants share their room.
    pub overlaps: bool,
    /// The offset of each field of each variant.
    pub offsets: Vec<Vec<usize>>,
}

impl Types {
    pub fn layout(&self, ty: Ty) -> Layout {
        let plain = |size, align, exact| Layout {
            size,
            align,
            exact,
            ..Layout::default()
        };
        match self[ty] {
            Type::Int(int) => plain(int.bytes(), int.bytes(), true),
            Type::Float(float) => plain(float.bytes(), float.bytes(), true),
            Type::Bool => plain(1, 1, true),
            Type::Char => plain(4, 4, true),
            Type::Never | Type::Function(_) => plain(0, 1, true),
            Type::Str | Type::Slice(_) | Type::Opaque(_) => plain(0, 1, false),
            Type::Reference(..) | Type::Pointer(..) | Type::View(_) => {
                match self.span_element(ty) {
                    Some(_) => plain(16, 8, false),
                    None => plain(8, 8, !self.is_text(ty)),
                }
            }
            Type::Array(element, len) => {
                let element = self.layout(element);
                let size = element.size.saturating_mul(len);
                plain(size, element.align, element.exact)
            }
            Type::Record(index) => {
                let record = &self.records[index];
                let fields: Vec<Vec<Layout>> = (record.variants.iter())
                    .map(|variant| variant.fields.iter().map(|f| self.layout(f.1)).collect())
                    .collect();
                host_layout(record, &fields).unwrap_or_else(|| own_layout(record, &fields))
            }
        }
    }

    pub fn is_zero_sized(&self, ty: Ty) -> bool {
        self.layout(ty).size == 0
    }
}

/// The integer that an enum's discriminants are stored in; none if there is nothing to tell apart.
fn tag(record: &Record) -> Option<Int> {
    let RecordKind::Enum { integer, c, .. } = record.kind else {
        return None;
    };
    if let Some(int) = integer.and_then(Int::parse) {
        return Some(int);
    }
    let values = || record.variants.iter().map(|variant| variant.discriminant);
    let signed = values().any(|value| value < 0);
    let widths = [8, 16, 32, 64].into_iter().filter(|&bits| !c || bits >= 32);
    let mut candidates = widths.map(|bits| Int::new(bits, signed));
    let fitting = candidates.find(|int| values().all(|value| int.holds(value)));
    fitting.filter(|_| c || record.variants.len() > 1)
}

/// Lays `fields` out as C would, from `*end` on.
fn in_order(fields: &[Layout], end: &mut usize) -> Vec<usize> {
    let place = |field: &Layout| {
        let offset = end.next_multiple_of(field.align);
        *end = offset + field.size;
        offset
    };
    fields.iter().map(place).collect()
}

fn alignment(tag: Option<Int>, fields: &[Vec<Layout>]) -> usize {
    let fields = fields.iter().flatten().map(|field| field.align);
    fields.fold(tag.map_or(1, Int::bytes), usize::max)
}

fn host_layout(record: &Record, fields: &[Vec<Layout>]) -> Option<Layout> {
    let host = record.host.as_ref()?;
    let tag = tag(record);
    // The second test fails for a packed struct, whose fields the device could not load.
    if !fields.iter().flatten().all(|field| field.exact) || alignment(tag, fields) > host.align {
        return None;
    }
    let overlaps = record.is_enum() && fields.iter().any(|variant| !variant.is_empty());
    let offsets = match record.kind {
        RecordKind::Enum { integer, c, .. } => {
            if overlaps && integer.is_none() && !c {
                return None;
            }
            // `repr(C)` puts a union after the tag; `repr(u8)` starts each variant with the tag.
            let union_align = if c { alignment(None, fields) } else { 1 };
            let start = tag.map_or(0, Int::bytes).next_multiple_of(union_align);
            let mut ends = vec![start; fields.len()];
            let variants = fields.iter().zip(&mut ends);
            let offsets = variants
                .map(|(fields, end)| in_order(fields, end))
                .collect();
            let end = ends.into_iter().max().unwrap_or(0);
            if end.next_multiple_of(host.align) != host.size {
                return None;
            }
            offsets
        }
        RecordKind::Tuple | RecordKind::Struct => vec![host.offsets.clone()],
    };
    Some(Layout {
        size: host.size,
        align: host.align,
        exact: true,
        tag,
        overlaps,
        offsets,
    })
}

/// Variants lie side by side, so that the C++ compiler can keep each field in a register.
fn own_layout(record: &Record, fields: &[Vec<Layout>]) -> Layout {
    let tag = tag(record);
    let mut end = tag.map_or(0, Int::bytes);
    let offsets = fields.iter().map(|f| in_order(f, &mut end)).collect();
    let align = alignment(tag, fields);
    Layout {
        size: end.next_multiple_of(align),
        align,
        exact: false,
        tag,
        overlaps: false,
        offsets,
    }
}
