use chevrons::prelude::*;

#[kernel(unchecked)]
fn k() {}

fn main() {}
