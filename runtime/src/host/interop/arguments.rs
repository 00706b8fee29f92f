//! cudarc's slices and views as the arguments of launches and copies.
//!
//! `&CudaSlice` and `CudaView` are for reading, and `&mut CudaSlice` and `CudaViewMut` for writing. A
//! variable of type `&mut CudaSlice` has to be reborrowed, as `&mut *y`, to be used again.

use super::bridge::{Bridge, Lent};
use crate::backend::limits::ATOMIC_WORD_BYTES;
use crate::host::memory::{Allocation, Flaw, RawSlice, Use};
use crate::{Element, ReadArg, WriteArg};
use cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut};
use cudarc::driver::{DevicePtr, DevicePtrMut, SyncOnDrop};
use std::sync::Arc;

/// `pointer` comes from the memory's own stream, which now follows cudarc's conflicting uses.
fn lend<'a, T>(
    stream: &CudaStream,
    (address, mut record): (u64, SyncOnDrop<'a>),
    len: usize,
    writes: bool,
) -> (RawSlice, Use<'a>) {
    let event = match &mut record {
        SyncOnDrop::Record(target) => target.take().map(|(event, _)| event),
        SyncOnDrop::Sync(_) => None,
    };
    let used = match Bridge::to(stream) {
        Ok(bridge) => {
            let event = event.filter(|_| stream.context().is_managing_stream_synchronization());
            let end = address as usize + len * size_of::<T>();
            let ends_within_word = len > 0 && !end.is_multiple_of(ATOMIC_WORD_BYTES);
            Use {
                lent: Some(Lent {
                    bridge,
                    event,
                    ends_within_word,
                }),
                ..Use::new(&bridge.memory, writes)
            }
        }
        Err(_) => Use {
            flaw: Some(&Flaw::Context),
            ..Use::new(Allocation::nowhere(), writes)
        },
    };
    // An empty slice of cudarc's may be null.
    let (address, len) = (address.max(align_of::<T>() as u64), len as u64);
    (RawSlice { address, len }, used)
}

fn to_read<T>(memory: &impl DevicePtr<T>) -> (RawSlice, Use<'_>) {
    let stream = memory.stream();
    lend::<T>(stream, memory.device_ptr(stream), memory.len(), false)
}

fn to_write<T>(memory: &mut impl DevicePtrMut<T>) -> (RawSlice, Use<'_>) {
    // SAFETY: cudarc's slices and views keep their stream, unchanged, for as long as they live.
    let (stream, len) = (unsafe { &*Arc::as_ptr(memory.stream()) }, memory.len());
    lend::<T>(stream, memory.device_ptr_mut(stream), len, true)
}

macro_rules! arguments {
    ($($memory:ty: read [$($read:ty),*] write [$($write:ty),*])*) => {$(
        $(
            // SAFETY: the view is of memory that `self` borrows.
            #[diagnostic::do_not_recommend]
            unsafe impl<'a, T> ReadArg<T> for $read {
                fn view(&self) -> (RawSlice, Use<'_>) {
                    let memory: &$memory = self;
                    to_read(memory)
                }
            }
        )*
        $(
            // SAFETY: the view is of memory that `self` borrows exclusively.
            #[diagnostic::do_not_recommend]
            unsafe impl<'a, T: Element> WriteArg<T> for $write {
                fn view(&mut self) -> (RawSlice, Use<'_>) {
                    let memory: &mut $memory = self;
                    to_write(memory)
                }
            }
        )*
    )*};
}

arguments! {
    CudaSlice<T>:
        read [&'a CudaSlice<T>, &'a &CudaSlice<T>, &'a mut CudaSlice<T>, &'a Arc<CudaSlice<T>>]
        write [&'a mut CudaSlice<T>, &'a mut &mut CudaSlice<T>]
    CudaView<'a, T>:
        read [CudaView<'a, T>, &CudaView<'a, T>]
        write []
    CudaViewMut<'a, T>:
        read [CudaViewMut<'a, T>, &CudaViewMut<'a, T>]
        write [CudaViewMut<'a, T>, &mut CudaViewMut<'a, T>]
}
