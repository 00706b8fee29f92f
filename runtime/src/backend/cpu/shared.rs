//! A block's shared memory. A worker reuses it, and zeroes each part when a block first asks.

use super::check::{self, Origin};
use super::current;
use chevrons_compiler::SHARED_ALIGNMENT;
use std::alloc::{self, Layout};
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::ptr;

const DYNAMIC_ALIGNMENT: usize = 1024;

struct Part {
    site: TypeId,
    memory: *mut u8,
    layout: Layout,
    /// The size that was asked for, whether it starts zeroed, and where it is declared.
    request: (Layout, bool, Origin),
    /// Whether the present block has asked for it.
    in_use: bool,
}

#[derive(Default)]
pub(super) struct SharedMemory {
    parts: RefCell<Vec<Part>>,
    dynamic_bytes: Cell<usize>,
}

thread_local! {
    static PROVIDED: Cell<*const SharedMemory> = const { Cell::new(ptr::null()) };
}

impl SharedMemory {
    /// Hands the memory to a new block.
    pub fn renew(&self, dynamic_bytes: usize) {
        self.dynamic_bytes.set(dynamic_bytes);
        for part in self.parts.borrow_mut().iter_mut() {
            part.in_use = false;
        }
    }

    pub fn free(&self) {
        self.parts.borrow_mut().clear();
    }

    /// Makes this the memory of the threads that `run` runs.
    #[inline]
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

    #[inline]
    #[track_caller]
    fn with<R>(f: impl FnOnce(&SharedMemory) -> R) -> R {
        super::overflow::require_room();
        // SAFETY: the pointer is set only while `provide` borrows its target.
        match unsafe { PROVIDED.get().as_ref() } {
            Some(memory) => check::same_switch!(f(memory)),
            None => current::outside_kernel(),
        }
    }

    #[inline]
    fn part(&self, site: TypeId, layout: Layout, zeroed: bool, origin: Origin) -> *mut u8 {
        let parts = self.parts.borrow();
        if let Some(part) = parts.iter().find(|part| part.site == site && part.in_use) {
            return part.memory;
        }
        drop(parts);
        self.first_use(site, layout, zeroed, origin)
    }

    /// The same place in another block's memory, if `address` is in this one's.
    pub fn counterpart(&self, address: *mut u8, other: &SharedMemory) -> Option<*mut u8> {
        let (site, (layout, zeroed, origin), offset) =
            self.parts.borrow().iter().find_map(|part| {
                let offset = address.addr().checked_sub(part.memory.addr())?;
                (offset < part.layout.size()).then_some((part.site, part.request, offset))
            })?;
        Some(
            other
                .part(site, layout, zeroed, origin)
                .wrapping_add(offset),
        )
    }

    #[cold]
    fn first_use(&self, site: TypeId, layout: Layout, zeroed: bool, origin: Origin) -> *mut u8 {
        let mut parts = self.parts.borrow_mut();
        let known = parts.iter().position(|part| part.site == site);
        let index = known.unwrap_or_else(|| {
            parts.push(Part::new(site, (layout, zeroed, origin)));
            parts.len() - 1
        });
        let part = &mut parts[index];
        part.in_use = true;
        if zeroed {
            // SAFETY: the part has this size, and the threads of the last block have all ended.
            unsafe { part.memory.write_bytes(0, part.layout.size()) };
        }
        check::fresh_shared(part.memory, layout.size(), origin, zeroed);
        part.memory
    }
}

impl Part {
    fn new(site: TypeId, request @ (layout, ..): (Layout, bool, Origin)) -> Part {
        let layout = layout.align_to(SHARED_ALIGNMENT).unwrap_or(layout);
        let memory = match layout.size() {
            0 => ptr::without_provenance_mut(layout.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc_zeroed(layout) },
        };
        if memory.is_null() {
            alloc::handle_alloc_error(layout);
        }
        Part {
            site,
            memory,
            layout,
            request,
            in_use: false,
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
pub(crate) fn shared(site: TypeId, layout: Layout, zeroed: bool, origin: Origin) -> *mut u8 {
    SharedMemory::with(|memory| memory.part(site, layout, zeroed, origin))
}

/// The current block's memory that the launch sized, and that size in bytes.
#[inline]
#[track_caller]
pub(crate) fn dynamic_shared(zeroed: bool, origin: Origin) -> (*mut u8, usize) {
    SharedMemory::with(|memory| {
        let layout = Layout::from_size_align(memory.dynamic_bytes.get(), DYNAMIC_ALIGNMENT);
        let layout = layout.expect("the launch checked the size");
        let start = memory.part(TypeId::of::<SharedMemory>(), layout, zeroed, origin);
        (start, layout.size())
    })
}
