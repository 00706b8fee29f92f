use chevrons::prelude::*;

#[kernel]
fn k(_x: &f32, _y: &mut f32) {}

fn main() -> chevrons::Result<()> {
    let mut y = Buffer::<f32>::zeroed(4)?;
    launch!(k<<<over(4)>>>(y.each(), y.each_mut()))
}
