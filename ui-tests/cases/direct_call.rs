use chevrons::prelude::*;

#[kernel]
fn k(_value: u32) {}

fn main() {
    k(1);
}
