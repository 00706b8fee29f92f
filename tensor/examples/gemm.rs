//! Multiplies random `bf16` matrices on tensor cores, checks the result and times it.
//!
//! `cargo run --release --example gemm -- [--tune] [M N K]`

use chevrons::prelude::*;
use chevrons_tensor::gemm::{Tiling, tuned};
use chevrons_tensor::reference::{gemm_error, random};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut words = Vec::from_iter(std::env::args().skip(1));
    let tunes = words.extract_if(.., |word| word == "--tune").count() > 0;
    let sizes: Result<Vec<usize>, _> = words.iter().map(|word| word.parse()).collect();
    let [m, n, k] = match sizes.as_deref() {
        Ok([]) => [200, 136, 152],
        Ok(&[m, n, k]) => [m, n, k],
        _ => return Err("usage: gemm [--tune] [M N K]".into()),
    };

    let (a, b) = (random(m * k, 1.0, 1), random(n * k, 1.0, 2));
    let (left, right, mut c) = (
        Buffer::from_slice(&a)?,
        Buffer::from_slice(&b)?,
        Buffer::zeroed(m * n)?,
    );
    let (left, right) = (left.view([m, k])?, right.view([n, k])?);
    let tiling = match tunes {
        true => tuned(left, right, c.view_mut([m, n])?)?,
        false => Tiling::candidates(left, right, c.view([m, n])?)?[0],
    };
    let time = chevrons_tensor::time(1, || tiling.run(left, right, c.view_mut([m, n])?))?;
    let error = gemm_error(&a, &b, &c.to_vec()?, [m, n, k]);
    let speed = 2e-12 * (m * n * k) as f64 / time.as_secs_f64();
    println!("{m} x {n} x {k} on {}, by {tiling:?}", Device::current()?);
    println!("{time:.1?}, {speed:.1} TFLOP/s, and {error:.2} of the error that is allowed");
    if error <= 1.0 {
        Ok(())
    } else {
        Err("the product is wrong".into())
    }
}
