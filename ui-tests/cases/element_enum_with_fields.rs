use chevrons::prelude::*;

#[device]
#[derive(Clone, Copy, Element)]
enum Shape {
    Circle(f32),
}

fn main() {}
