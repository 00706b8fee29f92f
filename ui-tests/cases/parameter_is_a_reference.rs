use chevrons::prelude::*;

#[kernel]
fn k(scale: &f32) {}

fn main() {}
