//! Kernels that several tests use.

use chevrons::prelude::*;

#[kernel]
pub fn fill(value: u32, out: SliceMut<u32>) {
    let i = global_idx().x;
    if i < out.len() {
        out[i] = value;
    }
}

/// Not commutative, so that any change of order shows.
#[kernel]
pub fn mix(x: &[u32], y: SliceMut<u32>) {
    let i = global_idx().x;
    y[i] = (y[i] * 31 + x[i] + 1) % 1_000_003;
}

pub const POKE_LINE: u32 = line!() + 3;
#[kernel]
pub fn poke(at: usize, out: SliceMut<u32>) {
    out[at] = 99;
}

/// Copies its input, and then panics if `at` is out of bounds.
#[kernel]
pub fn copy_and_poke(at: usize, x: &[u32], out: SliceMut<u32>) {
    out[0] = x[0];
    out[at] = 99;
}

#[kernel]
pub fn last_of_shared(out: SliceMut<u32>) {
    let memory = shared![u32];
    memory[memory.len() - 1] += memory.len() as u32;
    sync_threads();
    out[0] = memory[memory.len() - 1];
}

/// The text of the panic of `poke` at this index of a buffer with one element.
pub fn poked(at: usize) -> String {
    format!("the len is 1 but the index is {at}")
}
