use chevrons::prelude::*;

#[kernel]
fn scale(by: f32, x: &[f32], y: SliceMut<f32>) {
    y[0] = by * x[0];
}

fn main() -> chevrons::Result<()> {
    let x = Buffer::from_slice(&[1.0f32])?;
    launch!(scale<<<1, 1>>>(2.0, &x, &x))
}
