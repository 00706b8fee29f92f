//! An ordinary launch allocates nothing.

use crate::kernels::mix;
use crate::support::*;
use chevrons::prelude::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the contract is the same.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[kernel]
fn store<T: Element>(value: T, out: SliceMut<T>) {
    out[0] = value;
}

#[kernel]
fn count_threads(out: SliceMut<usize>) {
    out[thread_idx().x] = sync_threads_count(true);
}

#[test]
#[ignore = "needs the stand-in driver"]
fn taking_turns_among_variants_and_the_general_version_allocates_nothing_needs_simulator() {
    in_child(|_| {
        let mut out = Buffer::zeroed(8)?;
        let mut round =
            || (1..=8).try_for_each(|block| launch!(count_threads<<<1, block>>>(&mut out)));
        round()?;
        let loaded = COUNT.get();
        (0..20).try_for_each(|_| round())?;
        assert_eq!(COUNT.get(), loaded);
        Ok(())
    });
    Child::new("").env("CHEVRONS_DEVICE", "cuda").run();
}

#[test]
fn a_loaded_kernel_launches_without_allocating() {
    // In a process of its own, no launch comes across another test's panic.
    in_child(|_| {
        let (x, mut y) = (Buffer::zeroed(64)?, Buffer::zeroed(64)?);
        let at_start = COUNT.get();
        launch!(mix<<<2, 32>>>(&x, &mut y))?;
        let streams = [Stream::new()?, Stream::new()?];
        launch!(store<<<1, 1, 0, &streams[0]>>>(1, &mut y))?;
        let loaded = COUNT.get();
        assert!(loaded > at_start, "the allocator counts");

        // This goes round each stream's journal.
        for _ in 0..1500 {
            launch!(mix<<<1, 64>>>(&x, &mut y))?;
            launch!(store<<<1, 1, 0, &streams[0]>>>(1, y.slice_mut(1..)))?;
            launch!(mix<<<1, 64, 0, &streams[1]>>>(x.slice(..), &mut y))?;
        }
        assert_eq!(COUNT.get(), loaded);
        Ok(())
    });
    let mut children = Child::for_each_device("");
    // The checked device's records of a launch's accesses are on the heap.
    children.remove(1);
    children.into_iter().for_each(|child| drop(child.run()));
}
