//! What the blocks of a cluster have in common. Without clusters, each block is one.

use super::mbarrier::Mbarrier;
use super::meetings::Meetings;
use super::shared::SharedMemory;
use super::{current, overflow};
use crate::WARP_SIZE;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

/// A mask of lanes for each warp of a block.
pub(super) type Threads = [u32; 32];

#[derive(Default)]
pub(super) struct Common {
    pub memories: Vec<Rc<SharedMemory>>,
    /// The threads of each block that had not left when the scheduler last looked.
    pub live: RefCell<Vec<Threads>>,
    /// By address.
    pub mbarriers: RefCell<BTreeMap<usize, Mbarrier>>,
    pub meetings: Meetings,
}

thread_local! {
    static PROVIDED: Cell<*const Common> = const { Cell::new(ptr::null()) };
}

impl Common {
    /// Makes this that of the threads that `run` runs.
    pub fn provide<R>(&self, run: impl FnOnce() -> R) -> R {
        struct Withdraw;
        impl Drop for Withdraw {
            fn drop(&mut self) {
                PROVIDED.set(ptr::null());
            }
        }
        let _withdraw = Withdraw;
        PROVIDED.set(self);
        run()
    }

    /// That of the running thread. It outlives the thread, but for no longer may it be kept.
    #[track_caller]
    pub fn current<'a>() -> &'a Common {
        overflow::require_room();
        // SAFETY: a cluster provides it for each turn of its threads, and keeps it until they have ended.
        unsafe { PROVIDED.get().as_ref() }.unwrap_or_else(|| current::outside_kernel())
    }

    /// Notes which threads of a block are live, if its kernel can ask.
    pub fn note_live(ranks: impl Iterator<Item = u32>) {
        // SAFETY: as in `current`.
        if let Some(common) = unsafe { PROVIDED.get().as_ref() } {
            let mut live = [0; _];
            ranks.for_each(|rank| {
                live[rank as usize / WARP_SIZE] |= 1 << (rank as usize % WARP_SIZE)
            });
            common.live.borrow_mut()[common.rank()] = live;
        }
    }

    /// The running block's place in the cluster.
    pub fn rank(&self) -> usize {
        current::position().block[0] as usize % self.memories.len()
    }
}

/// The number of blocks in a cluster.
#[track_caller]
pub(crate) fn cluster_size() -> usize {
    current::position();
    // SAFETY: as in `Common::current`.
    unsafe { PROVIDED.get().as_ref() }.map_or(1, |common| common.memories.len())
}

/// Whether a thread of a block of the cluster is known to have returned or panicked.
pub(crate) fn has_left(block: usize, thread: usize) -> bool {
    Common::current().live.borrow()[block][thread / WARP_SIZE] >> (thread % WARP_SIZE) & 1 == 0
}

/// The place in another block's shared memory, if `address` is in the running block's.
#[track_caller]
pub(crate) fn map_shared(address: *mut u8, block: usize) -> Option<*mut u8> {
    let common = Common::current();
    common.memories[common.rank()].counterpart(address, &common.memories[block])
}
