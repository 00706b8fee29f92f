//! The memory of a GPU's mailboxes and desks. To allocate it is slow and can wait for the device, so
//! it is taken in slabs, which are never freed.

use super::driver::call;
use super::mailbox::{Desk, Ring};
use crate::Result;
use crate::base::sync::lock;
use cudarc::driver::sys::{CU_MEMHOSTALLOC_DEVICEMAP, CUstream_flags};
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, OnceLock};

/// What the driver pins at a time in any case.
const SLAB_BYTES: usize = 2 << 20;
/// Each slab begins with this much, of which the first slab's holds the alarm.
const HEAD_BYTES: usize = 128;
const RING_BYTES: usize = size_of::<Ring>().next_multiple_of(128);

/// Host memory that the device can reach.
#[derive(Clone, Copy)]
pub(super) struct Mapped {
    pub on_host: usize,
    pub on_device: u64,
}

impl Mapped {
    /// # Safety
    ///
    /// A context is current.
    pub unsafe fn allocate(bytes: usize) -> Result<Mapped> {
        let (mut memory, mut on_device) = (ptr::null_mut(), 0);
        // SAFETY: a context is current, and nothing else knows of the memory.
        unsafe {
            call!(cuMemHostAlloc(
                &mut memory,
                bytes,
                CU_MEMHOSTALLOC_DEVICEMAP
            ))?;
            call!(cuMemHostGetDevicePointer_v2(&mut on_device, memory, 0))
                .inspect_err(|_| drop(call!(cuMemFreeHost(memory))))?;
        }
        let on_host = memory.expose_provenance();
        Ok(Mapped { on_host, on_device })
    }

    pub fn pointer<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.on_host)
    }

    fn after(self, bytes: usize) -> Mapped {
        Mapped {
            on_host: self.on_host + bytes,
            on_device: self.on_device + bytes as u64,
        }
    }
}

#[derive(Default)]
pub(super) struct Slabs {
    free: Mutex<Vec<(Mapped, u64)>>,
    /// The word that a kernel sets once it has written to any mailbox.
    alarm: OnceLock<Mapped>,
}

impl Slabs {
    /// Unset memory for a [`Ring`], and the addresses on the device of its [`Desk`] and of the alarm.
    ///
    /// # Safety
    ///
    /// The GPU's context is current.
    pub unsafe fn take_ring(&self) -> Result<(Mapped, u64, u64)> {
        let mut free = lock(&self.free);
        loop {
            if let Some(((ring, desk), alarm)) = free.pop().zip(self.alarm.get()) {
                return Ok((ring, desk, alarm.on_device));
            }
            // SAFETY: the context is current.
            let slab = unsafe { Mapped::allocate(SLAB_BYTES)? };
            let starts = (HEAD_BYTES..=SLAB_BYTES - RING_BYTES).step_by(RING_BYTES);
            let rings = Vec::from_iter(starts.map(|start| slab.after(start)));
            // SAFETY: likewise, and nothing else knows of the slab, which has room for a word.
            let first = unsafe {
                slab.pointer::<u64>().write(0);
                upload(&Vec::from_iter(rings.iter().copied().map(Desk::of)))
                    .inspect_err(|_| drop(call!(cuMemFreeHost(slab.pointer()))))?
            };
            self.alarm.get_or_init(|| slab);
            free.extend(rings.into_iter().zip((first..).step_by(size_of::<Desk>())));
        }
    }

    /// Whether the alarm was set. A kernel sets it last, so what it wrote can be read after this.
    pub fn take_alarm(&self) -> bool {
        self.alarm.get().is_some_and(|alarm| {
            // SAFETY: the word is aligned and never freed, and the host reaches it only here.
            let alarm = unsafe { AtomicU64::from_ptr(alarm.pointer()) };
            alarm.load(SeqCst) != 0 && alarm.swap(0, SeqCst) != 0
        })
    }
}

/// Copies new desks to the device, and gives the address of the first. It does so on a stream of its
/// own, and so waits for no kernel and joins no capture.
///
/// # Safety
///
/// A context is current.
unsafe fn upload(desks: &[Desk]) -> Result<u64> {
    let (mut first, from, bytes) = (0, desks.as_ptr().cast(), size_of_val(desks));
    let (mut stream, flags) = (ptr::null_mut(), CUstream_flags::CU_STREAM_NON_BLOCKING);
    // SAFETY: a context is current, both ranges have this size, and nothing else knows of the new
    // memory or the stream.
    unsafe {
        call!(cuMemAlloc_v2(&mut first, bytes))?;
        let copied = call!(cuStreamCreate(&mut stream, flags as u32)).and_then(|()| {
            let copied = call!(cuMemcpyHtoDAsync_v2(first, from, bytes, stream))
                .and_then(|()| call!(cuStreamSynchronize(stream)));
            copied.and(call!(cuStreamDestroy_v2(stream)))
        });
        copied.inspect_err(|_| drop(call!(cuMemFree_v2(first))))?;
    }
    Ok(first)
}
