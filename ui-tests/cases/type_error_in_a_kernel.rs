use chevrons::prelude::*;

#[kernel]
fn k(out: SliceMut<u32>) {
    let half: u32 = 0.5;
    out[0] = half;
}

fn main() {}
