use chevrons::prelude::*;

#[kernel]
const fn k() {}

fn main() {}
