//! `c = a * bᵀ` with bulk copies and `wgmma`, for compute capability 9.0.

use super::order::corner;
use chevrons::{prelude::*, tensor::*};
use half::bf16;

/// A block makes 128 by `N` of `c` at a time, until none is left: one warpgroup loads, and two multiply.
/// The blocks of a cluster lie one below another, so each loads only `SHARE` rows of `b` for them all.
#[kernel(max_threads = 384, cluster = N / SHARE)]
pub fn gemm<const N: usize, const SHARE: usize, const STAGES: usize>(
    a: TensorMap<bf16, 128, 64>,
    b: TensorMap<bf16, SHARE, 64>,
    c: TensorMapMut<bf16, 16, 64>,
) where
    Size<N>: FragmentSize,
{
    let (producer, consumer) = pipeline![
        (Tile<bf16, 128, 64>, Multicast<Tile<bf16, N, 64>>);
        STAGES, producer = 256, consumers = 0..256
    ];
    let (size, steps) = ([128 * cluster::size(), N], a.shape()[1].div_ceil(64));
    let corners = || {
        let count = c.shape()[0].div_ceil(size[0]) * c.shape()[1].div_ceil(N);
        let own = (block_idx().x / cluster::size()..count).step_by(grid_dim().x / cluster::size());
        let corners = own.map(|tile| corner(tile, c.shape(), size));
        corners.map(|[row, column]| [row + 128 * cluster::rank(), column])
    };

    let Some(mut consumer) = consumer else {
        warpgroup::set_max_registers::<40>();
        let Some(mut producer) = producer else { return };
        for [row, column] in corners() {
            let share = column + SHARE * cluster::rank();
            #[unroll(1)]
            for step in 0..steps {
                producer.load((a.at([row, 64 * step]), b.at([share, 64 * step])));
            }
        }
        return;
    };

    warpgroup::set_max_registers::<232>();
    let mut staging = staging![warps = 8];
    for [row, column] in corners() {
        let zero = Accumulator::<f32, 16, N>::zero();
        let sums = consumer.accumulate(steps, zero, |sums, (a, b)| {
            sums.mma(a.part::<64, 64>([warpgroup::index(), 0]), b.transpose());
        });
        sums.store_through(&mut staging, c.at([row + 16 * warp::index(), column]));
    }
}
