use chevrons::prelude::*;

#[kernel(fmad, fmad)]
fn k() {}

fn main() {}
