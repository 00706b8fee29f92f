use chevrons::prelude::*;

#[kernel]
fn k(out: SliceMut<u32>) {
    out[0] = thread_idx().x;
}

fn main() {}
