use chevrons::prelude::*;

#[kernel]
fn k(_name: String) {}

fn main() {}
