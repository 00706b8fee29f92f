use chevrons::prelude::*;

fn helper() -> u32 {
    1
}

#[kernel]
fn k(out: SliceMut<u32>) {
    out[0] = helper();
}

fn main() {}
