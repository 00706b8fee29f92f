//! The first program: `y = a * x + y`, with a thread for each element.

use chevrons::prelude::*;

#[kernel]
fn saxpy(a: f32, x: &[f32], y: SliceMut<f32>) {
    let i = global_idx().x;
    if i < y.len() {
        y[i] = a * x[i] + y[i];
    }
}

fn main() -> chevrons::Result<()> {
    let n: usize = 100_000;
    let x = Buffer::from_slice(&vec![1.0; n])?;
    let mut y = Buffer::from_slice(&vec![2.0; n])?;

    launch!(saxpy<<<n.div_ceil(256), 256>>>(2.0, &x, &mut y))?;

    assert_eq!(y.to_vec()?, vec![4.0; n]);
    println!("saxpy of {n} elements ran on {}", Device::current()?);
    Ok(())
}
