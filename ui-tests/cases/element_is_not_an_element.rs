use chevrons::prelude::*;

#[device]
#[derive(Clone, Copy)]
struct Point(f32);

#[kernel]
fn k(_points: SliceMut<Point>) {}

fn main() {}
