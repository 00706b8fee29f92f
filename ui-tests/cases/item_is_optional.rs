use chevrons::prelude::*;

#[kernel]
fn k(_y: Option<&mut f32>) {}

fn main() {}
