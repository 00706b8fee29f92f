use chevrons::prelude::*;

#[kernel(name = "sinf")]
fn k() {}

fn main() {}
