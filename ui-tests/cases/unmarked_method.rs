use chevrons::prelude::*;

#[device]
struct Point(u32);

impl Point {
    fn norm(&self) -> u32 {
        self.0
    }
}

#[kernel]
fn k(out: SliceMut<u32>) {
    out[0] = Point(1).norm();
}

fn main() {}
