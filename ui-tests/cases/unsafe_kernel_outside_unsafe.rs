use chevrons::prelude::*;

#[kernel]
unsafe fn k() {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<1, 1>>>())
}
