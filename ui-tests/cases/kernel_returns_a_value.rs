use chevrons::prelude::*;

#[kernel]
fn k() -> u32 {
    1
}

fn main() -> chevrons::Result<()> {
    launch!(k<<<1, 1>>>())
}
