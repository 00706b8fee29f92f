use chevrons::prelude::*;

#[kernel]
fn k(_y: &mut f32) {}

fn main() -> chevrons::Result<()> {
    let y = Buffer::<f32>::zeroed(4)?;
    launch!(k<<<over(4)>>>(y.each()))
}
