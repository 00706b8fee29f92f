//! Products of a matrix and a vector, each fused with what comes before and after it.
//!
//! `LANES` threads share each row: a whole warp, whose loads then coalesce, or just one.

use chevrons::prelude::*;

use super::attention::CacheShape;
use super::{Float4, Weight, gelu, load_or_zero, sum_lanes};

pub const BLOCK: usize = 128;

/// How many vectors of weights a thread asks for before it uses the first. Latency would otherwise
/// limit the speed, as the smaller matrices have only a few rows for each multiprocessor.
const LOADS: usize = 6;

/// Left to itself, the assembler saves registers by making each load wait for the use of the last.
/// Asking for only this many blocks on a multiprocessor lets it keep them all in flight.
const MIN_BLOCKS: usize = 6;

/// A thread's part in a product.
#[derive(Clone, Copy)]
struct Row<const LANES: usize> {
    index: usize,
    lane: usize,
    /// Whether this thread is the one that writes the row's result.
    writes: bool,
}

#[device]
impl<const LANES: usize> Row<LANES> {
    /// Spare threads repeat the last row, so that every warp is whole at its shuffles.
    fn of_thread(rows: usize) -> Self {
        let (index, lane) = (global_idx().x / LANES, thread_idx().x % LANES);
        Self {
            index: index.min(rows - 1),
            lane,
            writes: lane == 0 && index < rows,
        }
    }

    /// Folds over this thread's share of the row's weights, each with its part of `x`.
    fn fold<W: Weight, T>(
        self,
        matrix: &[Vector<W, 4>],
        x: &[Float4],
        mut sums: T,
        add: impl Fn(T, Float4, Float4) -> T,
    ) -> T {
        let row = &matrix[self.index * x.len()..][..x.len()];
        for start in (0..x.len()).step_by(LANES * LOADS) {
            let mut loaded = [(Vector::default(), Float4::splat(0.0)); LOADS];
            #[unroll]
            for (k, pair) in loaded.iter_mut().enumerate() {
                let column = start + k * LANES + self.lane;
                *pair = (load_or_zero(row, column), load_or_zero(x, column));
            }
            #[unroll]
            for (weights, x) in loaded {
                sums = add(sums, weights.map(W::widen), x);
            }
        }
        sums
    }

    fn total(self, own: Float4) -> f32 {
        match LANES {
            1 => sum_lanes(own),
            _ => warp::sum(sum_lanes(own)),
        }
    }

    fn dot<W: Weight>(self, matrix: &[Vector<W, 4>], x: &[Float4]) -> f32 {
        let zero = Float4::splat(0.0);
        self.total(self.fold(matrix, x, zero, |dot, weights, x| dot + weights * x))
    }

    /// The product with the layer norm of `x`. The norm's gain, bias and centring are already folded
    /// into the weights, which leaves the division by the deviation. That comes from the same pass.
    fn normed_dot<W: Weight>(self, matrix: &[Vector<W, 4>], x: &[Float4], epsilon: f32) -> f32 {
        let zeros = [Float4::splat(0.0); 3];
        let [dot, sum, squares] = self.fold(matrix, x, zeros, |[dot, sum, squares], weights, x| {
            [dot + weights * x, sum + x, squares + x * x]
        });
        let (dot, sum, squares) = (self.total(dot), self.total(sum), self.total(squares));
        let share = fast::recip((4 * x.len()) as f32);
        let mean = sum * share;
        let variance = (squares * share - mean * mean).max(0.0);
        dot * fast::rsqrt(variance + epsilon)
    }
}

/// Normalises `x`, and projects it to a query and to this position's key and value in the cache.
#[kernel(max_threads = BLOCK, min_blocks = MIN_BLOCKS, fmad)]
pub fn query_key_value<W: Weight, const LANES: usize>(
    matrix: &[Vector<W, 4>],
    bias: &[f32],
    x: &[Float4],
    epsilon: f32,
    position: &[u32],
    shape: CacheShape,
    query: SliceMut<f32>,
    keys: SliceMut<f32>,
    values: SliceMut<f32>,
) {
    let row = Row::<LANES>::of_thread(bias.len());
    let (bias, position, width) = (bias[row.index], position[0] as usize, query.len());
    let y = row.normed_dot(matrix, x, epsilon) + bias;
    if row.writes {
        if row.index < width {
            query[row.index] = y;
        } else if row.index < 2 * width {
            let i = row.index - width;
            keys[4 * shape.key(position, i / 4) + i % 4] = y;
        } else {
            let i = row.index - 2 * width;
            values[4 * shape.value(position, i / 4) + i % 4] = y;
        }
    }
}

/// Projects `x`, and adds the result to the residual stream.
#[kernel(max_threads = BLOCK, min_blocks = MIN_BLOCKS, fmad)]
pub fn add_projection<W: Weight, const LANES: usize>(
    matrix: &[Vector<W, 4>],
    bias: &[f32],
    x: &[Float4],
    residual: SliceMut<f32>,
) {
    let row = Row::<LANES>::of_thread(bias.len());
    let bias = bias[row.index];
    let before = if row.writes { residual[row.index] } else { 0.0 };
    let y = row.dot(matrix, x) + bias;
    if row.writes {
        residual[row.index] = before + y;
    }
}

/// Normalises `x` and projects it, and then applies GELU if `GELU` is set.
#[kernel(max_threads = BLOCK, min_blocks = MIN_BLOCKS, fmad)]
pub fn normed_projection<W: Weight, const LANES: usize, const GELU: bool>(
    matrix: &[Vector<W, 4>],
    bias: &[f32],
    x: &[Float4],
    epsilon: f32,
    out: SliceMut<f32>,
) {
    let row = Row::<LANES>::of_thread(bias.len());
    let bias = bias[row.index];
    let y = row.normed_dot(matrix, x, epsilon) + bias;
    if row.writes {
        out[row.index] = if GELU { gelu(y) } else { y };
    }
}
