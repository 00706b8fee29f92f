use chevrons::prelude::*;

#[kernel]
fn k(_y: &mut [f32]) {}

fn main() -> chevrons::Result<()> {
    let mut y = Buffer::<f32>::zeroed(4)?;
    launch!(k<<<1, 4>>>(&mut y))
}
