//! A block's shared memory. A worker reuses it, and zeroes each part when a block first asks.

use super::current;
use std::alloc::{self, Layout};
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::ptr;

const DYNAMIC_ALIGNMENT: usize = 1024;

struct Part {
    site: TypeId,
    memory: *mut u8,
    layout: Layout,
    /// The block that it was last zeroed for.
    block: Option<[u32; 3]>,
}

pub(super) struct SharedMemory {
    parts: RefCell<Vec<Part>>,
    dynamic_bytes: usize,
}

thread_local! {
    static PROVIDED: Cell<*const SharedMemory> = const { Cell::new(ptr::null()) };
}

impl SharedMemory {
    /// Gives shared memory to the blocks that `run` runs on this host thread.
    pub fn provide(dynamic_bytes: usize, run: impl FnOnce()) {
        let memory = SharedMemory {
            parts: RefCell::default(),
            dynamic_bytes,
        };
        PROVIDED.set(&memory);
        run();
    }

    #[inline]
    #[track_caller]
    fn with<R>(f: impl FnOnce(&SharedMemory, [u32; 3]) -> R) -> R {
        let block = current::position().block;
        // SAFETY: the pointer is cleared when its target is dropped.
        let memory = unsafe { PROVIDED.get().as_ref() };
        f(
            memory.expect("a worker provides shared memory to its kernel"),
            block,
        )
    }

    #[inline]
    fn part(&self, site: TypeId, layout: Layout, block: [u32; 3]) -> *mut u8 {
        let mut parts = self.parts.borrow_mut();
        let index = parts
            .iter()
            .position(|part| part.site == site)
            .unwrap_or_else(|| {
                parts.push(Part::new(site, layout));
                parts.len() - 1
            });
        let part = &mut parts[index];
        if part.block != Some(block) {
            part.block = Some(block);
            // SAFETY: the part has this size, and the threads of the last block have all ended.
            unsafe { part.memory.write_bytes(0, part.layout.size()) };
        }
        part.memory
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        PROVIDED.set(ptr::null());
    }
}

impl Part {
    #[cold]
    fn new(site: TypeId, layout: Layout) -> Part {
        let memory = match layout.size() {
            0 => ptr::without_provenance_mut(layout.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc(layout) },
        };
        if memory.is_null() {
            alloc::handle_alloc_error(layout);
        }
        Part {
            site,
            memory,
            layout,
            block: None,
        }
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: `new` allocated it with this layout, and the worker's last block has ended.
            unsafe { alloc::dealloc(self.memory, self.layout) };
        }
    }
}

/// The current block's memory for one `shared!` site, which always has the same layout.
#[inline]
#[track_caller]
pub(crate) fn shared(site: TypeId, layout: Layout) -> *mut u8 {
    SharedMemory::with(|memory, block| memory.part(site, layout, block))
}

/// The current block's memory that the launch sized, and that size in bytes.
#[inline]
#[track_caller]
pub(crate) fn dynamic_shared() -> (*mut u8, usize) {
    SharedMemory::with(|memory, block| {
        let layout = Layout::from_size_align(memory.dynamic_bytes, DYNAMIC_ALIGNMENT);
        let layout = layout.expect("the launch checked the size");
        (
            memory.part(TypeId::of::<SharedMemory>(), layout, block),
            layout.size(),
        )
    })
}
