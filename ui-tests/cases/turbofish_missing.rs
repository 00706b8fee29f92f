use chevrons::prelude::*;

#[kernel]
fn k<const N: usize>() {}

fn main() -> chevrons::Result<()> {
    launch!(k<4><<<1, 1>>>())
}
