use chevrons::prelude::*;

#[device]
fn double(x: u32) -> u32 {
    x * 2
}

#[kernel]
fn k(out: SliceMut<u32>) {
    out[0] = double(1.0);
}

fn main() {}
