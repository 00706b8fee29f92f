//! Shared memory and barriers: a product of square matrices, a tile at a time.

use chevrons::prelude::*;

/// `c = a * b`, all `n` by `n` and row-major, where `TILE` divides `n`.
#[kernel]
fn matmul<const TILE: usize>(n: usize, a: &[f32], b: &[f32], c: SliceMut<f32>) {
    let (left, right) = (shared![[f32; TILE]; TILE], shared![[f32; TILE]; TILE]);
    let (at, t) = (global_idx(), thread_idx());
    let mut sum = 0.0;
    for tile in 0..n / TILE {
        left[t.y][t.x] = a[at.y * n + tile * TILE + t.x];
        right[t.y][t.x] = b[(tile * TILE + t.y) * n + at.x];
        sync_threads();
        for k in 0..TILE {
            sum += left[t.y][k] * right[k][t.x];
        }
        // Nobody overwrites the tiles while others still read them.
        sync_threads();
    }
    c[at.y * n + at.x] = sum;
}

fn main() -> chevrons::Result<()> {
    const N: usize = 64;
    const TILE: usize = 16;
    let a: Vec<f32> = (0..N * N).map(|i| (i % 13) as f32 / 7.0).collect();
    let b: Vec<f32> = (0..N * N).map(|i| (i % 11) as f32 - 5.0).collect();
    let (left, right) = (Buffer::from_slice(&a)?, Buffer::from_slice(&b)?);
    let mut product = Buffer::zeroed(N * N)?;

    launch!(matmul::<TILE><<<(N / TILE, N / TILE), (TILE, TILE)>>>(N, &left, &right, &mut product))?;

    // Nothing is fused or reordered, so the host gets the same bits.
    for (i, got) in product.to_vec()?.into_iter().enumerate() {
        let terms = (0..N).map(|k| a[i / N * N + k] * b[k * N + i % N]);
        assert_eq!(got, terms.sum::<f32>());
    }
    println!(
        "a product of {N} by {N} matrices ran on {}",
        Device::current()?
    );
    Ok(())
}
