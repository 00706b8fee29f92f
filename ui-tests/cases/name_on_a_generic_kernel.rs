use chevrons::prelude::*;

#[kernel(name = "k")]
fn k<const N: usize>() {}

fn main() {}
