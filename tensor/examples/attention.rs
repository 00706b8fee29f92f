//! Runs causal flash attention on random `bf16` heads, checks the result and times it.
//!
//! `cargo run --release --example attention -- [HEADS LENGTH SIZE]`

use chevrons::prelude::*;
use chevrons_tensor::attention::{HEAD_SIZES, Tiling};
use chevrons_tensor::reference::{attention_error, random};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sizes: Result<Vec<usize>, _> = std::env::args().skip(1).map(|word| word.parse()).collect();
    let shape @ [heads, len, size] = match sizes.as_deref() {
        Ok([]) => [2, 150, 64],
        Ok(&[heads, len, size]) if HEAD_SIZES.contains(&size) => [heads, len, size],
        _ => {
            return Err(format!(
                "usage: attention [HEADS LENGTH SIZE], with a SIZE among {HEAD_SIZES:?}"
            )
            .into());
        }
    };

    let [q, k, v] = [1, 2, 3].map(|seed| random(heads * len * size, 2.0, seed));
    let buffers = [
        Buffer::from_slice(&q)?,
        Buffer::from_slice(&k)?,
        Buffer::from_slice(&v)?,
    ];
    let inputs = [
        buffers[0].view(shape)?,
        buffers[1].view(shape)?,
        buffers[2].view(shape)?,
    ];
    let mut out = Buffer::zeroed(q.len())?;
    let tiling = Tiling::candidates(inputs, out.view(shape)?)?[0];
    let time = chevrons_tensor::time(1, || tiling.run(inputs, out.view_mut(shape)?))?;
    let error = attention_error([&q, &k, &v], &out.to_vec()?, shape);
    let speed = 2e-12 * (heads * len * len * size) as f64 / time.as_secs_f64();
    println!(
        "{heads} heads of {len} by {size} on {}, by {tiling:?}",
        Device::current()?
    );
    println!("{time:.1?}, {speed:.1} TFLOP/s, and {error:.2} of the error that is allowed");
    if error <= 1.0 {
        Ok(())
    } else {
        Err("the result is wrong".into())
    }
}
