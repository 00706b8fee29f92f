use chevrons::prelude::*;

#[kernel(max_thread = 256)]
fn k() {}

fn main() {}
