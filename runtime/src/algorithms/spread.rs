//! Divides independent indices among the threads of a launch `over` them.

use crate::prelude::*;

/// The items that a thread of a serial kernel takes. Its work then far outweighs starting it.
pub const RUN: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Spread {
    pub threads: usize,
    len: usize,
    /// On the CPU a thread takes neighbours, and on a GPU neighbouring threads do.
    is_serial: bool,
}

impl Spread {
    /// On a GPU each thread gets about `each`.
    pub fn new(len: usize, each: usize, device: Device) -> Spread {
        const MOST_THREADS: usize = 1 << 30;
        let is_serial = super::is_serial(device);
        let threads = match is_serial {
            true => len.div_ceil(RUN),
            false => len
                .div_ceil(each)
                .next_multiple_of(WARP_SIZE)
                .min(MOST_THREADS),
        };
        Spread {
            threads,
            len,
            is_serial,
        }
    }

    /// Those of the calling thread.
    #[inline(always)]
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let thread = global_idx().x;
        let (mut next, end, step) = match self.is_serial {
            true => (run(self.len, RUN).start, run(self.len, RUN).end, 1),
            false => (thread, self.len, self.threads),
        };
        std::iter::from_fn(move || {
            let index = next;
            next = next.saturating_add(step);
            (index < end).then_some(index)
        })
    }
}

/// The calling thread's part of `0..len`, if each has `size` in turn.
#[inline(always)]
pub fn run(len: usize, size: usize) -> std::ops::Range<usize> {
    let start = global_idx().x.wrapping_mul(size).min(len);
    start..start.saturating_add(size).min(len)
}
