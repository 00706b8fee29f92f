use chevrons::prelude::*;

#[kernel]
fn k(out: SliceMut<u32>) {
    let element = &mut out[0];
    *element = 1;
}

fn main() {}
