//! Causal attention with `cp.async` and a warp's `mma`.

use super::softmax::Softmax;
use chevrons::{prelude::*, tensor::*};
use half::bf16;

/// Each warp has 16 queries of the head `block_idx().y`, and goes through the keys 64 at a time.
#[kernel(max_threads = THREADS)]
pub fn attention<const D: usize, const THREADS: usize>(
    q: View<bf16, 3>,
    k: View<bf16, 3>,
    v: View<bf16, 3>,
    out: ViewMut<bf16, 3>,
) where
    Size<D>: FragmentSize,
{
    let head = block_idx().y;
    let (q, k, v, out) = (q.row(head), k.row(head), v.row(head), out.row(head));
    // The blocks that have the most keys start first.
    let end = (grid_dim().x - block_idx().x) * (THREADS / 2);
    let first = end - THREADS / 2 + 16 * warp::index();
    let mut ring = ring![(Tile<bf16, 64, D>, Tile<bf16, 64, D>); 2, threads = THREADS];
    let mut tiles = ring.prefetch(|step| (k.at([64 * step, 0]), v.at([64 * step, 0])));

    let queries = MatrixA::<_, 16, D>::read(q.at([first, 0]));
    let (mut softmax, mut sums) = (Softmax::new(first, D), Accumulator::<f32, 16, D>::zero());
    for step in 0..end.div_ceil(64) {
        let (keys, values) = tiles.advance();
        if 64 * step > first + 15 {
            continue;
        }
        let mut scores = Accumulator::<f32, 16, 64>::zero();
        scores.mma(&queries, &MatrixB::<_, D, 64>::load(keys.transpose()));
        let (weights, factor) = softmax.weigh::<64>(scores, 64 * step);
        sums = sums.map_rows(&factor, |sum, factor| sum * factor);
        let values = MatrixB::<_, 64, D>::load(values);
        sums.mma::<bf16, _, 64>(&weights.to_matrix_a(), &values);
    }
    softmax.finish(&sums).store(out, [first, 0]);
}
