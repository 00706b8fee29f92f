//! Takes tensors from other libraries, and gives them ours.

use super::abi::{IS_COPIED, Managed, Owner, READ_ONLY};
use super::layout::Layout;
use super::{RawTensor, Tensor};
use crate::host::graph::capture;
use crate::host::order::Queue;
use crate::host::stream::Holder;
use crate::{Buffer, Device, Error, ErrorKind, Result, Stream};
use std::ptr::{self, NonNull};

/// What a pointer from [`Tensor::into_raw`] leads to.
#[repr(C)]
struct Export<M> {
    managed: M,
    _lists: [Vec<i64>; 2],
    memory: Buffer<u8>,
    /// That of the stream in which the other library uses it.
    queue: &'static Queue,
    _holder: Holder,
}

unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: `into_raw` made it from a box, and a deleter is called once.
    let export = unsafe { Box::from_raw(managed.cast::<Export<M>>()) };
    let _entered = export.memory.device().enter();
    if export.memory.hand_to(export.queue).is_err() {
        // The free could not follow the other library's work.
        return std::mem::forget(export);
    }
    drop(export);
}

fn check_device(own: Device, stream: &Stream) -> Result<()> {
    if own.to_dlpack() == stream.device().to_dlpack() {
        return Ok(());
    }
    let message = format!(
        "the tensor is on {own}, but the stream is on {}",
        stream.device()
    );
    Err(Error::new(ErrorKind::InvalidArgument, message))
}

impl Tensor {
    /// Takes over another library's tensor, which that has made ready in `stream`. Its deleter is called
    /// at the drop, or at once if this fails.
    ///
    /// # Safety
    ///
    /// It is a live DLPack tensor that the caller owns. Its memory is as [`Buffer::from_raw_parts`] requires.
    /// After the deleter it is reused only by later work in `stream`, as frameworks' allocators see to.
    ///
    /// # Errors
    ///
    /// If it is on another device than the stream, or of another major version, or has a negative stride.
    pub unsafe fn from_raw<M: Managed>(managed: NonNull<M>, stream: &Stream) -> Result<Tensor> {
        let owner = Box::new(Owner(managed.as_ptr()));
        // SAFETY: it is live.
        let (raw, flags) = unsafe { M::read(managed.as_ptr())? };
        check_device(Device::from_dlpack(raw.device)?, stream)?;
        // SAFETY: likewise.
        let layout = unsafe { Layout::of(&raw)? };
        let bits = usize::from(raw.dtype.bits) * usize::from(raw.dtype.lanes);
        let bytes = layout.span().saturating_mul(bits).div_ceil(8);
        let start = raw.data.cast::<u8>().wrapping_add(raw.byte_offset as usize);
        Ok(Tensor {
            // SAFETY: the caller vouches for the memory.
            memory: unsafe { Buffer::borrowed(start, bytes, stream, owner)? },
            data_type: raw.dtype,
            layout,
            is_read_only: flags & READ_ONLY != 0,
            is_copy: flags & IS_COPIED != 0,
        })
    }

    /// Gives the tensor to another library, which may use it in `stream` from here on. That has to call the
    /// deleter, which frees the memory after all that is then in `stream`.
    ///
    /// # Errors
    ///
    /// If the stream is on another device or is the per-thread stream, or the tensor is read-only and `M`
    /// cannot say so. On the CPU also if its contents come from a kernel that has panicked.
    pub fn into_raw<M: Managed>(self, stream: &Stream) -> Result<NonNull<M>> {
        capture::refuse("give a tensor away")?;
        check_device(self.device(), stream)?;
        if self.is_read_only && !M::HAS_FLAGS {
            let message = "the tensor is read-only, which DLPack can say only from version 1.0 on";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let (queue, holder) = stream.lasting_queue()?;
        self.memory.hand_to(queue)?;
        let (memory, used) = self.memory.raw(false);
        if self.device().is_native() {
            used.allocation.lineage.take_failures().deliver()?;
        }
        used.allocation.lineage.hand_to(queue)?;
        let mut lists = [&self.layout.shape, &self.layout.strides]
            .map(|list| Vec::from_iter(list.iter().map(|&it| it as i64)));
        let raw = RawTensor {
            data: ptr::with_exposed_provenance_mut(if memory.len > 0 {
                memory.address as usize
            } else {
                0
            }),
            device: self.device().to_dlpack(),
            ndim: self.shape().len() as i32,
            dtype: self.data_type,
            shape: lists[0].as_mut_ptr(),
            strides: lists[1].as_mut_ptr(),
            byte_offset: 0,
        };
        let export = Export {
            managed: M::new(raw, READ_ONLY * u64::from(self.is_read_only), Some(delete)),
            _lists: lists,
            memory: self.memory,
            queue,
            _holder: holder,
        };
        Ok(NonNull::from(Box::leak(Box::new(export))).cast())
    }
}
