use chevrons::prelude::*;

#[kernel]
fn k(out: SliceMut<u32>);

fn main() {}
