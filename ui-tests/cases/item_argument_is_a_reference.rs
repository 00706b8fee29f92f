use chevrons::prelude::*;

#[kernel]
fn k(_x: &f32) {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<over(1)>>>(&2.0))
}
