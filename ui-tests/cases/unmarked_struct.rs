use chevrons::prelude::*;

struct Point {
    x: u32,
}

#[kernel]
fn k(out: SliceMut<u32>) {
    out[0] = Point { x: 1 }.x;
}

fn main() {}
