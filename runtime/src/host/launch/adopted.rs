//! A launch in another library's stream, which that may be capturing and will not wait for through us.

use crate::backend::Launch;
use crate::host::kernel::LoadedKernel;
use crate::host::memory::{Named, settle};
use crate::host::order::{Queue, thread};
use crate::{Device, Error, ErrorKind, Result};
use std::ptr;

/// The queue for a launch that names no stream: that of its borrowed memory, outside any scope.
pub(super) fn default_queue(device: Device, uses: &[Named<'_>]) -> Result<&'static Queue> {
    let home = uses.iter().find_map(|(_, used)| used.allocation.home());
    let home = home.filter(|_| thread::scoped_queue(device).is_none());
    home.map_or_else(|| thread::default_queue(device), Ok)
}

/// Adds a launch to the graph that the queue's owner is capturing.
///
/// # Safety
///
/// That of [`launch`](super::launch).
pub(super) unsafe fn join_capture(
    queue: &'static Queue,
    loaded: &LoadedKernel,
    uses: &[Named<'_>],
    launch: &mut Launch<'_>,
) -> Result<()> {
    let is_theirs = |it: &&Named<'_>| it.1.allocation.home().is_some_and(|it| ptr::eq(it, queue));
    let obstacle = match uses.iter().find(|it| !is_theirs(it)) {
        Some((name, _)) => format!(
            "keep `{name}` alive or in order: borrow its memory in this stream with \
             `Buffer::from_raw_parts`, or use `Graph::capture`"
        ),
        None if loaded.variables.is_some() || loaded.foreign.is_some() => {
            "keep the uses of device variables in order: pass them as arguments".into()
        }
        None if loaded.needs.prints => "deliver what the kernel prints".into(),
        None => {
            let mut uses = uses.to_vec();
            uses.iter_mut().for_each(|it| it.1.is_captured = true);
            // This fails if the launch would have to follow another stream's work.
            settle(&uses, |uses| {
                (uses.iter()).try_for_each(|(_, used)| used.history().prepare(queue, used.writes))
            })?;
            uses.iter()
                .for_each(|(_, used)| used.allocation.note_captured());
            // SAFETY: whoever lent the memory has vouched for it in every replay.
            return unsafe { queue.raw.join_capture(launch) };
        }
    };
    let message =
        format!("another library is capturing the stream, and its graph could not {obstacle}");
    Err(Error::new(ErrorKind::InvalidArgument, message))
}
