use chevrons::prelude::*;

#[kernel]
fn k() {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<over(4), 256>>>())
}
