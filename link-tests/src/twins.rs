//! Copies of items in the `identity` program, which only LTO or the linker can fold with them.

use chevrons::prelude::*;

/// Does nothing.
#[kernel]
pub fn idle() {}

/// A plain function.
#[inline(never)]
pub fn scramble(x: u64) -> u64 {
    x.wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(23)
}

/// Read-only data.
pub static TABLE: [u64; 3] = [0x1234_5678, 0x9abc_def0, 0x0fed_cba9];
