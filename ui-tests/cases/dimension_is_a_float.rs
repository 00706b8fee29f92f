use chevrons::prelude::*;

#[kernel]
fn k() {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<1.5, 1>>>())
}
