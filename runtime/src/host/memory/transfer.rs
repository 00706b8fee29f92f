//! Fills and copies, in order with the other uses of their memory.

use super::argument::{RawSlice, Use};
use super::work::in_order;
use crate::backend::Place;
use crate::base::freeze::freeze;
use crate::host::graph::{Step, capture};
use crate::host::order::Queue;
use crate::host::order::thread::default_queue;
use crate::{Device, Error, ErrorKind, Result, Stream};
use std::cmp::Ordering;
use std::mem::MaybeUninit;
use std::{ptr, slice};

pub(super) type View<'a> = (RawSlice, Use<'a>);

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// `stream` if it is on one of `devices`, and without one the default stream of the first.
fn queue_on(stream: Option<&Stream>, devices: [Device; 2], work: &str) -> Result<&'static Queue> {
    match stream {
        None => default_queue(devices[0]),
        Some(stream) if devices.contains(&stream.device()) => stream.queue(),
        Some(stream) => Err(invalid(format!(
            "the stream is on {}, but this {work} needs one on {}",
            stream.device(),
            devices[0]
        ))),
    }
}

/// Whether it is a placeholder within a plan. A view with any other flaw is an error.
fn is_only_planned(used: &Use<'_>) -> Result<bool> {
    if used.is_placeholder() && capture::is_planning() {
        return Ok(true);
    }
    used.check().map(|()| false)
}

/// The bytes of a value, with something in its padding.
fn bytes_of<T>(value: &mut MaybeUninit<T>) -> &[u8] {
    let start = value.as_mut_ptr();
    freeze(start);
    // SAFETY: every byte now has a value.
    unsafe { slice::from_raw_parts(start.cast(), size_of::<T>()) }
}

pub(super) fn fill<T: Copy>(stream: Option<&Stream>, to: View<'_>, value: T) -> Result<()> {
    fill_with_bytes(stream, to, bytes_of(&mut MaybeUninit::new(value)))
}

/// Clears a view of elements of `size` bytes.
pub(super) fn zero((raw, target): View<'_>, size: usize) -> Result<()> {
    let len = raw.len * size as u64;
    fill_with_bytes(None, (RawSlice { len, ..raw }, target), &[0])
}

fn fill_with_bytes(stream: Option<&Stream>, (to, target): View<'_>, element: &[u8]) -> Result<()> {
    if is_only_planned(&target)? {
        return Ok(());
    }
    let queue = queue_on(stream, [target.allocation.device; 2], "fill")?;
    if to.len == 0 || element.is_empty() {
        return Ok(());
    }
    let (uses, to, count) = ([("to", target)], to.address, to.len as usize);
    if capture::is_under_way() {
        if target.allocation.is_pinned() && !capture::is_planning() {
            return Err(invalid(
                "cannot fill or make a `PinnedBuffer` within `Graph::capture`, as CUDA does not say \
                 that a graph can set host memory: make it first, and copy a `Buffer` to it"
                    .into(),
            ));
        }
        let element = element.into();
        return capture::add(
            Step::Fill { to, element, count },
            target.allocation.device,
            &uses,
        );
    }
    in_order(queue, &uses, || {
        // SAFETY: the view is in bounds and exclusive, and the queue follows every other use.
        unsafe { queue.raw.fill(to, element, count)? };
        Ok(queue.stamp())
    })
}

fn place((raw, used): View<'_>) -> Place {
    let device = used.allocation.device;
    let is_on_host = device.is_native() || used.allocation.is_pinned();
    Place {
        address: raw.address,
        owner: (!is_on_host).then(|| device.backend()),
    }
}

/// Copies between views of elements of `size` bytes.
pub(super) fn copy(
    stream: Option<&Stream>,
    from: View<'_>,
    to: View<'_>,
    size: usize,
) -> Result<()> {
    let ((RawSlice { len: given, .. }, source), (RawSlice { len, .. }, target)) = (from, to);
    let is_left_out = is_only_planned(&source)? | is_only_planned(&target)?;
    if given != len {
        return Err(invalid(format!(
            "cannot copy a buffer of length {given} to one of length {len}"
        )));
    }
    if is_left_out {
        return Ok(());
    }
    let (from, to, bytes) = (place(from), place(to), len as usize * size);
    let (here, there) = (source.allocation.device, target.allocation.device);
    // A device's own memory comes first, then pinned memory, and the CPU does what is left.
    let rank = |place: Place, device: Device| (place.owner.is_some(), !device.is_native());
    let are_alike = here.backend().is_like(there.backend());
    let devices = match rank(from, here).cmp(&rank(to, there)) {
        Ordering::Greater => [here, here],
        Ordering::Equal if are_alike => [there, here],
        Ordering::Equal | Ordering::Less => [there, there],
    };
    let queue = queue_on(stream, devices, "copy")?;
    if bytes == 0 {
        return Ok(());
    }
    let uses = [("from", source), ("to", target)];
    if capture::is_under_way() {
        return capture::add(Step::Copy { from, to, bytes }, there, &uses);
    }
    let on_host = |place: Place| ptr::with_exposed_provenance_mut(place.address as usize);
    // SAFETY: the views are in bounds, `to` is exclusive, and the queue follows conflicting uses.
    in_order(queue, &uses, || unsafe {
        // Unlike devices cannot queue behind each other, so a copy between them ends before it returns.
        match (from.owner, to.owner) {
            _ if are_alike => queue.raw.copy(from, to, bytes).map(|()| queue.stamp()),
            (None, _) if devices[0] == there => {
                queue.wait_with(|raw| raw.upload(on_host(from), to.address, bytes))
            }
            (_, None) => queue.wait_with(|raw| raw.download(from.address, on_host(to), bytes)),
            _ => {
                let mut staged = Box::<[u8]>::new_uninit_slice(bytes);
                let staged = staged.as_mut_ptr().cast();
                default_queue(here)?.wait_with(|raw| raw.download(from.address, staged, bytes))?;
                queue.wait_with(|raw| raw.upload(staged, to.address, bytes))
            }
        }
    })
}
