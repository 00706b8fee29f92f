use chevrons::prelude::*;

#[device]
struct Guard;

#[device]
impl Drop for Guard {
    fn drop(&mut self) {}
}

fn main() {}
