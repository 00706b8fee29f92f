use chevrons::prelude::*;

#[device]
fn adder(k: u32) -> impl Fn(u32) -> u32 {
    let k: u32 = k > 0;
    move |x| x + k
}

fn main() {}
