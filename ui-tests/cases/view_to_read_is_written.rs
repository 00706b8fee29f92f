use chevrons::prelude::*;

#[kernel]
fn k(v: View<f32, 2>) {
    v[[0, 0]] = 0.0;
}

fn main() {}
