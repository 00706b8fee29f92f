use chevrons::prelude::*;

#[kernel]
fn k(y: SliceMut<f32>, i: u32) {
    y[i] = 0.0;
}

fn main() {}
