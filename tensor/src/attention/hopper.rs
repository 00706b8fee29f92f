//! Causal attention with bulk copies and `wgmma`.

use super::softmax::Softmax;
use chevrons::{prelude::*, tensor::*};
use half::bf16;

/// A block has 128 queries of the head `block_idx().y`. One warpgroup loads, and each of two works out the
/// weights of some keys while the tensor cores add up the values of the keys before.
#[kernel(max_threads = 384)]
pub fn attention<const D: usize, const KEYS: usize, const STAGES: usize>(
    q: TensorMap<bf16, 128, D, 3>,
    k: TensorMap<bf16, KEYS, D, 3>,
    v: TensorMap<bf16, KEYS, D, 3>,
    out: TensorMapMut<bf16, 16, 64, 3>,
) where
    Size<D>: FragmentSize,
    Size<KEYS>: FragmentSize,
{
    let queries = pipeline![Tile<bf16, 128, D>; 1, producer = 256, consumers = 0..256];
    let keys = pipeline![Tile<bf16, KEYS, D>; STAGES, producer = 256, consumers = 0..256];
    let values = pipeline![Tile<bf16, KEYS, D>; STAGES, producer = 256, consumers = 0..256];
    // The blocks that have the most keys start first.
    let (head, top) = (block_idx().y, 128 * (grid_dim().x - 1 - block_idx().x));
    let steps = (top + 128).div_ceil(KEYS);

    let (Some(mut queries), Some(mut keys), Some(mut values)) = (queries.1, keys.1, values.1)
    else {
        warpgroup::set_max_registers::<40>();
        if let (Some(mut queries), Some(mut keys), Some(mut values)) = (queries.0, keys.0, values.0)
        {
            queries.load(q.at([head, top, 0]));
            for step in 0..steps {
                keys.load(k.at([head, KEYS * step, 0]));
                values.load(v.at([head, KEYS * step, 0]));
            }
        }
        return;
    };

    warpgroup::set_max_registers::<232>();
    let (first, queries) = (top + 16 * warp::index(), queries.wait());
    let own = queries.tiles().part::<64, D>([warpgroup::index(), 0]);
    let (mut softmax, mut sums) = (Softmax::new(first, D), Accumulator::<f32, 16, D>::zero());
    let scores = warpgroup::product(own, keys.wait().tiles().transpose()).wait();
    let mut weights = softmax.weigh::<KEYS>(scores, 0).0.to_matrix_a::<bf16>();
    for step in 1..steps {
        let (keys, values) = (keys.wait(), values.wait());
        let scores = warpgroup::product(own, keys.tiles().transpose());
        let (scores, pending) = scores.overlap(sums, &weights, values.tiles());
        drop(keys);
        let (next, factor) = softmax.weigh::<KEYS>(scores, KEYS * step);
        sums = pending.wait().map_rows(&factor, |sum, factor| sum * factor);
        weights = next.to_matrix_a();
    }
    sums = warpgroup::mma(sums, &weights, values.wait().tiles()).wait();
    softmax
        .finish::<D>(&sums)
        .store_through(&mut staging![warps = 8], out.at([head, first, 0]));
}
