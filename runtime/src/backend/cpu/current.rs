//! The kernel thread that this host thread is running.

use crate::backend::{Shape, Whereabouts};
use std::cell::Cell;

/// A thread's place in its launch.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub thread: [u32; 3],
    pub block: [u32; 3],
    pub block_dim: [u32; 3],
    pub grid_dim: [u32; 3],
}

impl Position {
    pub fn whereabouts(self) -> Whereabouts {
        Whereabouts {
            block: self.block,
            thread: self.thread,
            block_dim: self.block_dim,
        }
    }
}

/// Each number has its own cell, so that moving to the next thread is one store.
struct Current {
    thread: [Cell<u32>; 3],
    block: Cell<[u32; 3]>,
    /// Zero outside a kernel.
    block_dim: Cell<[u32; 3]>,
    grid_dim: Cell<[u32; 3]>,
    extent: Cell<[u64; 3]>,
    /// The threads of this block that are within the extent, along each axis.
    span: Cell<[u32; 3]>,
    /// The number in the launch of the first thread of the row that was begun last.
    row_start: Cell<usize>,
    /// The span's width while the running fiber is to go on to the next thread, and otherwise zero.
    row_end: Cell<u32>,
}

thread_local! {
    static CURRENT: Current = const {
        Current {
            thread: [const { Cell::new(0) }; 3],
            block: Cell::new([0; 3]),
            block_dim: Cell::new([0; 3]),
            grid_dim: Cell::new([0; 3]),
            extent: Cell::new([0; 3]),
            span: Cell::new([0; 3]),
            row_start: Cell::new(0),
            row_end: Cell::new(0),
        }
    };
}

/// The calling thread's place in its launch. Panics outside a kernel.
#[inline]
#[track_caller]
pub(crate) fn position() -> Position {
    let position = CURRENT.with(|current| Position {
        thread: [
            current.thread[0].get(),
            current.thread[1].get(),
            current.thread[2].get(),
        ],
        block: current.block.get(),
        block_dim: current.block_dim.get(),
        grid_dim: current.grid_dim.get(),
    });
    if position.block_dim[0] == 0 {
        outside_kernel();
    }
    position
}

/// The threads of the launch along each axis. Panics outside a kernel.
#[inline]
#[track_caller]
pub(crate) fn extent() -> [u64; 3] {
    position();
    CURRENT.with(|current| current.extent.get())
}

/// The number in its launch, with `x` fastest, of a thread that has only just begun.
#[inline]
pub(crate) fn item() -> usize {
    CURRENT.with(|current| (current.row_start.get()).wrapping_add(current.thread[0].get() as usize))
}

#[inline]
pub(super) fn span() -> [u32; 3] {
    CURRENT.with(|current| current.span.get())
}

#[cold]
#[track_caller]
pub(super) fn outside_kernel() -> ! {
    panic!("this can only be used inside a kernel that was started with `launch!`")
}

/// Marks this host thread as running a launch, until it is dropped.
pub(super) struct Inside(());

impl Inside {
    pub fn enter(shape: Shape, extent: [u64; 3]) -> Inside {
        CURRENT.with(|current| {
            current.block_dim.set(shape.block);
            current.grid_dim.set(shape.grid);
            current.extent.set(extent);
        });
        Inside(())
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        CURRENT.with(|current| current.block_dim.set([0; 3]));
    }
}

#[inline]
pub(super) fn set_block(block: [u32; 3]) {
    CURRENT.with(|current| {
        let (size, extent) = (current.block_dim.get(), current.extent.get());
        let within = |axis: usize| {
            let size = u64::from(size[axis]);
            size.min(extent[axis] - u64::from(block[axis]) * size) as u32
        };
        current.block.set(block);
        current.span.set([within(0), within(1), within(2)]);
    });
}

#[inline]
pub(super) fn set_thread([x, y, z]: [u32; 3]) {
    CURRENT.with(|current| {
        current.thread[0].set(x);
        current.thread[1].set(y);
        current.thread[2].set(z);
    });
}

/// Says whether a fiber whose thread ends is to run the rest of the block.
#[inline]
pub(super) fn set_running_on(on: bool) {
    CURRENT.with(|current| {
        let width = current.span.get()[0];
        current.row_end.set(if on { width } else { 0 });
    });
}

/// Runs `thread` here, and then further along the row for as long as the fiber is to run on.
#[inline]
pub(super) fn along_row(thread: impl Fn()) {
    let mut x = begin_row();
    let place = || CURRENT.with(|current| (current.block.get()[0], current.block_dim.get()[0]));
    let (block, width) = place();
    loop {
        // SAFETY: the loop goes on only in a thread's own block, within a launch. Saying so saves
        // reading these again after each of the kernel's stores.
        unsafe {
            std::hint::assert_unchecked(place().0 == block && place().1 == width && width != 0)
        };
        thread();
        x += 1;
        if x >= CURRENT.with(|current| current.row_end.get()) {
            return;
        }
        CURRENT.with(|current| current.thread[0].set(x));
    }
}

/// Notes where the running thread's row starts, and gives its place in that.
#[inline]
fn begin_row() -> u32 {
    CURRENT.with(|current| {
        let (block, size) = (current.block.get(), current.block_dim.get());
        let first = |axis: usize| u64::from(block[axis]) * u64::from(size[axis]);
        let index = |axis: usize| first(axis) + u64::from(current.thread[axis].get());
        let [width, height, _] = current.extent.get();
        // Only a launch that has no items can be large enough to wrap.
        let row = index(2).wrapping_mul(height).wrapping_add(index(1));
        let start = row.wrapping_mul(width).wrapping_add(first(0));
        current.row_start.set(start as usize);
        current.thread[0].get()
    })
}

/// Moves to the next thread, if there is one and the fiber is to run on.
#[inline]
pub(super) fn advance() -> bool {
    if CURRENT.with(|current| current.row_end.get()) == 0 {
        return false;
    }
    next(position().thread, span()).map(set_thread).is_some()
}

/// The index after `[x, y, z]` within `dims`, with `x` fastest, or `None` after the last.
#[inline]
pub(super) fn next([x, y, z]: [u32; 3], dims: [u32; 3]) -> Option<[u32; 3]> {
    if x + 1 < dims[0] {
        Some([x + 1, y, z])
    } else if y + 1 < dims[1] {
        Some([0, y + 1, z])
    } else {
        (z + 1 < dims[2]).then_some([0, 0, z + 1])
    }
}
