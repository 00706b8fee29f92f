use chevrons::prelude::*;

#[kernel]
fn k(v: ViewMut<f32, 2>) {
    v[1] = 0.0;
}

fn main() {}
