use chevrons::prelude::*;

#[device]
fn helper(_value: u32) {}

fn main() -> chevrons::Result<()> {
    launch!(helper<<<1, 1>>>(1))
}
