use chevrons::prelude::*;

#[device]
fn sum(a: u32, b: u32) -> u32 {
    a + b
}

#[kernel]
fn k() {
    sum(1);
}

fn main() {}
