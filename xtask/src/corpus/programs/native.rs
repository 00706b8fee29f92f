//! Decides which examples count: those that pass with `core` for `std`, and allocate nothing.

#![no_std]
#![allow(warnings)]

extern crate core as std;
extern crate std as hosted;

mod hidden;
mod runner;

use hosted::alloc::{GlobalAlloc, Layout, System};
use hosted::{cell::Cell, string::String};

hosted::thread_local!(static HAS_ALLOCATED: Cell<bool> = const { Cell::new(false) });

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: it is `System`.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HAS_ALLOCATED.set(true);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn zero() -> usize {
    0
}

fn judge(example: fn(), should_panic: bool) -> Result<(), String> {
    HAS_ALLOCATED.set(false);
    let has_panicked = hosted::panic::catch_unwind(example).is_err();
    // A panic allocates on the host, whatever the example does.
    match has_panicked == should_panic && (has_panicked || !HAS_ALLOCATED.get()) {
        true => Ok(()),
        false => Err("it fails or allocates".into()),
    }
}

macro_rules! case {
    ($example:path) => {
        pub fn run(should_panic: bool) -> Result<(), crate::String> {
            crate::judge($example, should_panic)
        }
    };
}

fn main() {
    runner::run(CASES);
}
