//! `c = a * bᵀ` with `cp.async` and a warp's `mma`, for compute capability 8.0 and later.

use super::order::corner;
use chevrons::{prelude::*, tensor::*};
use half::bf16;

/// A block makes `M` by `N` of `c`, and each of its warps 64 by 64 of that.
#[kernel(max_threads = THREADS, min_blocks = 256 / THREADS)]
pub fn gemm<const M: usize, const N: usize, const STAGES: usize, const THREADS: usize>(
    a: View<bf16, 2>,
    b: View<bf16, 2>,
    c: ViewMut<bf16, 2>,
) {
    let [row, column] = corner(block_idx().x, c.shape(), [M, N]);
    let (down, across) = (warp::index() / (N / 64), warp::index() % (N / 64));
    let mut ring = ring![(Tile<bf16, M, 64>, Tile<bf16, N, 64>); STAGES, threads = THREADS];
    let mut tiles = ring.prefetch(|step| (a.at([row, 64 * step]), b.at([column, 64 * step])));
    let load = |(a, b): (Tile<bf16, M, 64>, Tile<bf16, N, 64>), k| {
        let a = MatrixA::<_, 64, 16>::load(a.part([down, k]));
        (a, MatrixB::load(b.part([across, k]).transpose()))
    };

    // Fragments are loaded a step ahead of their product, and so across the barrier too.
    let mut sums = Accumulator::<f32, 64, 64>::zero();
    let mut stage = tiles.advance();
    let mut next = load(stage, 0);
    #[unroll(1)]
    for _ in 0..a.shape()[1].div_ceil(64) {
        #[unroll]
        for k in 1..5 {
            let (a, b) = next;
            if k == 4 {
                stage = tiles.advance();
            }
            next = load(stage, k % 4);
            sums.mma(&a, &b);
        }
    }
    sums.store(c, [row + 64 * down, column + 64 * across]);
}
