use chevrons::prelude::*;

#[kernel(name = "k(); evil")]
fn k() {}

fn main() {}
