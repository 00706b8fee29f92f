//! How the host converts an argument whose layout on the device is not rustc's.

use crate::facts::Inspect;
use crate::types::{Ty, Type, Types};

/// How to write one value in the device's layout.
#[derive(Debug)]
pub enum Encoding {
    /// Copy this many bytes.
    Bytes(usize),
    /// Write each item, this many bytes apart.
    Items(Inspect, usize, Box<Encoding>),
    /// Write the variant that the value turns out to be.
    Variants(Inspect, Vec<VariantEncoding>),
}

/// How to write a struct, or one variant of an enum.
#[derive(Debug)]
pub struct VariantEncoding {
    /// The bytes of the tag, which come first.
    pub tag: Vec<u8>,
    /// Each field's offset and encoding.
    pub fields: Vec<(usize, Encoding)>,
}

impl Encoding {
    /// Fails with the type inside `ty` that the host cannot take apart.
    pub(crate) fn of(types: &Types, ty: Ty) -> Result<Self, Ty> {
        let layout = types.layout(ty);
        if layout.exact {
            return Ok(Self::Bytes(layout.size));
        }
        if types.record(ty).is_some_and(|r| r.host_closure.is_some()) {
            // The captures come first in the host's value, and are all of the device's.
            if let captures @ Self::Bytes(_) = Self::of(types, types.fields(ty, 0)[0])? {
                return Ok(captures);
            }
        }
        let inspect = *types.inspectors.get(&ty).ok_or(ty)?;
        if let Type::Array(item, _) = types[ty] {
            let stride = types.layout(item).size;
            return Ok(Self::Items(inspect, stride, Self::of(types, item)?.into()));
        }
        let mut variants = Vec::new();
        let record = types.record(ty).ok_or(ty)?;
        for (variant, offsets) in record.variants.iter().zip(layout.offsets) {
            let mut tag = variant.discriminant.to_le_bytes().to_vec();
            tag.truncate(layout.tag.map_or(0, |tag| tag.bytes()));
            let fields = (offsets.into_iter().zip(&variant.fields))
                .map(|(offset, field)| Ok((offset, Self::of(types, field.1)?)))
                .collect::<Result<_, _>>()?;
            variants.push(VariantEncoding { tag, fields });
        }
        Ok(Self::Variants(inspect, variants))
    }
}
