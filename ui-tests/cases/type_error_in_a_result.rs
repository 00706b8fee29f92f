use chevrons::prelude::*;

#[device]
fn half(x: u32) -> f32 {
    x / 2
}

fn main() {}
