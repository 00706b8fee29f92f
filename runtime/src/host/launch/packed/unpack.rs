//! Checks packed arguments as far as they can be checked, and aligns them.

use super::BufferUse;
use crate::host::launch::raw::Pointer;
use crate::host::texture::RawView;
use crate::{Kernel, Parameter, ParameterKind};

/// A copy of the packed bytes, in which each argument is aligned.
pub(super) struct Arguments {
    /// Where each C++ parameter is.
    pub pointers: Vec<Pointer>,
    _room: Vec<u8>,
    _images: Vec<RawView>,
}

// SAFETY: the pointers are into the other fields, which are never written again.
unsafe impl Send for Arguments {}
// SAFETY: as for `Send`.
unsafe impl Sync for Arguments {}

pub(super) fn unpack(
    kernel: &Kernel,
    parameters: &[Parameter],
    bytes: &[u8],
    buffers: &[BufferUse<'_>],
) -> Result<Arguments, String> {
    let layout = kernel.packed_layout();
    if bytes.len() != layout.size() {
        let (found, size) = (bytes.len(), layout.size());
        return Err(format!(
            "the packed arguments have {found} bytes, but its parameters take {size}: {parameters:?}"
        ));
    }
    // At least a byte is left over, which the driver reads for a last value of size zero.
    let mut room = vec![0; layout.size() + layout.align()];
    let start = room.as_ptr().addr().wrapping_neg() % layout.align();
    let aligned = &mut room[start..][..bytes.len()];
    aligned.copy_from_slice(bytes);
    for parameter in parameters
        .iter()
        .filter(|parameter| parameter.kind().has_len())
    {
        let (words, _) = aligned[parameter.range()].as_chunks_mut();
        let [mut address, len] = [words[0], words[1]].map(u64::from_ne_bytes);
        // Other languages give no address to an empty array, where Rust needs one.
        if (address, len) == (0, 0) {
            address = parameter.type_layout().align() as u64;
            words[0] = address.to_ne_bytes();
        }
        check_slice(parameter, address, len, buffers).map_err(|why| {
            let (name, ty) = (parameter.name(), parameter.type_name());
            format!("argument `{name}` is {len} of `{ty}` at {address:#x}, which {why}")
        })?;
    }
    // There is room for all, so none moves.
    let mut images = Vec::with_capacity(parameters.len());
    let mut pointers = Vec::<Pointer>::new();
    for parameter in parameters {
        let mut place = room.as_ptr().wrapping_add(start + parameter.range().start);
        if parameter.kind() == ParameterKind::Image {
            images.push(find_image(parameter, &bytes[parameter.range()], buffers)?);
            place = images.as_ptr().wrapping_add(images.len() - 1).cast();
        }
        let len = (parameter.kind().has_len()).then(|| place.wrapping_add(size_of::<u64>()));
        pointers.extend(
            [place]
                .into_iter()
                .chain(len)
                .map(|it| it.cast_mut().cast()),
        );
    }
    Ok(Arguments {
        pointers,
        _room: room,
        _images: images,
    })
}

fn find_image(
    parameter: &Parameter,
    address: &[u8],
    buffers: &[BufferUse<'_>],
) -> Result<RawView, String> {
    let (name, wanted) = (parameter.name(), parameter.type_name());
    let listed = buffers
        .iter()
        .find(|buffer| buffer.address.to_ne_bytes() == address);
    match listed.and_then(|buffer| buffer.image) {
        Some((view, found)) if found == wanted => Ok(view),
        Some((_, found)) => Err(format!(
            "argument `{name}` must be a `{wanted}`, but is a `{found}`"
        )),
        None => Err(format!(
            "argument `{name}` is not the address of a listed image"
        )),
    }
}

fn check_slice(
    parameter: &Parameter,
    address: u64,
    len: u64,
    buffers: &[BufferUse<'_>],
) -> Result<(), String> {
    let (size, align) = (
        parameter.type_layout().size(),
        parameter.type_layout().align(),
    );
    if address == 0 || !address.is_multiple_of(align as u64) {
        return Err(format!("is null or not aligned to {align} bytes"));
    }
    let bytes = len
        .checked_mul(size as u64)
        .filter(|&bytes| bytes <= isize::MAX as u64);
    let bytes = bytes.ok_or("is more than memory holds")?;
    let is_read = matches!(parameter.kind(), ParameterKind::Slice | ParameterKind::Item);
    let holds = |buffer: &&BufferUse| address.wrapping_sub(buffer.address) < buffer.bytes;
    match buffers.iter().find(holds).filter(|_| bytes > 0) {
        Some(buffer) if bytes > buffer.bytes - (address - buffer.address) => Err(format!(
            "runs past the end of its buffer of {} bytes",
            buffer.bytes
        )),
        Some(buffer) if !is_read && !buffer.used.writes => {
            Err("is in a buffer that is listed to be read: make its `BufferUse` from `&mut`".into())
        }
        _ => Ok(()),
    }
}
