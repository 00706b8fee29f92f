//! The `main.rs` of the crates that the packaging tests make.

use chevrons::prelude::*;

#[kernel]
fn saxpy(a: f32, x: &[f32], y: SliceMut<f32>) {
    let i = global_idx().x;
    if i < y.len() {
        y[i] = a * x[i] + y[i];
    }
}

#[kernel]
fn reverse<T: Element, const N: usize>(values: SliceMut<T>) {
    let tile = shared![T; N];
    let i = thread_idx().x;
    tile[i] = values[i];
    sync_threads();
    values[i] = tile[N - 1 - i];
}

fn main() -> chevrons::Result<()> {
    let x = Buffer::from_slice(&[1.0f32, 2.0, 3.0])?;
    let mut y = Buffer::from_slice(&[0.5f32; 3])?;
    launch!(saxpy<<<1, 32>>>(2.0, &x, &mut y))?;
    launch!(reverse::<f32, 3><<<1, 3>>>(&mut y))?;
    println!("{} {:?}", kernel_of!(saxpy).path(), y.to_vec()?);
    Ok(())
}
