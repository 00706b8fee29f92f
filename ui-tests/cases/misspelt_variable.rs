use chevrons::prelude::*;

#[device]
fn next(count: u32) -> u32 {
    cuont + 1
}

fn main() {}
