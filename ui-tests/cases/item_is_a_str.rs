use chevrons::prelude::*;

#[kernel]
fn k(_name: &str) {}

fn main() {}
