use chevrons::prelude::*;

#[kernel]
fn blur(#[specialise(8)] radius: usize, #[specialise] image: &Texture<f32, 2>) {}

fn main() {}
