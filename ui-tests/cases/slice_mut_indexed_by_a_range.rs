use chevrons::prelude::*;

#[kernel]
fn k(y: SliceMut<f32>) {
    let _part = &y[1..3];
}

fn main() {}
