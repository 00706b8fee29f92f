//! The first program: `y = a * x + y`, with a thread for each element.

use chevrons::prelude::*;

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

fn main() -> chevrons::Result<()> {
    let n: usize = 100_000;
    let x = Buffer::from_slice(&vec![1.0; n])?;
    let mut y = Buffer::from_slice(&vec![2.0; n])?;

    launch!(saxpy<<<over(n)>>>(2.0, x.each(), y.each_mut()))?;

    assert_eq!(y.to_vec()?, vec![4.0; n]);
    println!("saxpy of {n} elements ran on {}", Device::current()?);
    Ok(())
}
