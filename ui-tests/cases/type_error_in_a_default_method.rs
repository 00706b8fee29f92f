use chevrons::prelude::*;

#[device]
trait Shape {
    fn sides(&self) -> u32 {
        let sides: u32 = true;
        sides
    }
}

fn main() {}
