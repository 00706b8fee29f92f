use chevrons::prelude::*;

#[allow(unused_macros)]
macro_rules! one {
    () => {
        1
    };
}

#[kernel]
fn k(out: SliceMut<u32>) {
    out[0] = one!();
}

fn main() {}
