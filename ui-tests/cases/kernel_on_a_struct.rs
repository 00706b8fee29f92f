use chevrons::prelude::*;

#[kernel]
struct Filter;

fn main() {}
