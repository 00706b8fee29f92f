use chevrons::prelude::*;

trait Shape {
    fn area(&self) -> u32;
}

struct Square;

#[device]
impl Shape for Square {
    fn area(&self) -> u32 {
        1
    }
}

fn main() {}
