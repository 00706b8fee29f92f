use chevrons::prelude::*;

#[kernel]
fn k(_values: &Vec<f32>) {}

fn main() {}
