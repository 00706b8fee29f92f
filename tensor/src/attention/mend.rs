//! Keeps a value that is not finite from the queries before it.
//!
//! The tensor cores multiply whole tiles, so a later key takes part with a weight of zero, and zero times
//! infinity is a NaN. The last query sees every value, so its row alone tells whether a head has such a one.

use super::{Heads, HeadsMut};
use chevrons::{Result, prelude::*};
use half::bf16;
use std::array;

const BLOCKS: usize = 16;
const WARPS: usize = 8;

pub fn run<const N: usize>([q, k, v]: [Heads<'_>; 3], out: HeadsMut<'_>) -> Result<()> {
    let [heads, len, _] = out.shape();
    launch!(mend::<N><<<(len.min(BLOCKS), heads), 32 * WARPS>>>(q, k, v, out))
}

/// Works out each NaN again from the keys that its query sees. A warp takes a row, and a lane `N` columns.
#[kernel]
fn mend<const N: usize>(
    q: View<bf16, 3>,
    k: View<bf16, 3>,
    v: View<bf16, 3>,
    out: ViewMut<bf16, 3>,
) {
    let head = block_idx().y;
    let (q, k, v, out) = (q.row(head), k.row(head), v.row(head), out.row(head));
    let columns: [usize; N] = array::from_fn(|index| 32 * index + lane_id());
    let last = out.shape()[0] - 1;
    if warp::all(
        columns
            .iter()
            .all(|&column| out[[last, column]].is_finite()),
    ) {
        return;
    }
    let scale = ((32 * N) as f32).sqrt().recip();
    for query in (WARPS * block_idx().x + warp::index()..last).step_by(WARPS * grid_dim().x) {
        if !warp::any(columns.iter().any(|&column| out[[query, column]].is_nan())) {
            continue;
        }
        let (mut most, mut total, mut sums) = (f32::MIN, 0.0, [0.0; N]);
        for key in 0..=query {
            let term = |&column: &usize| q[[query, column]].to_f32() * k[[key, column]].to_f32();
            let score = warp::sum(columns.iter().map(term).sum::<f32>()) * scale;
            let earlier = most;
            most = most.max(score);
            let (factor, weight) = ((earlier - most).exp(), (score - most).exp());
            total = total * factor + weight;
            for (sum, column) in sums.iter_mut().zip(columns) {
                *sum = *sum * factor + weight * v[[key, column]].to_f32();
            }
        }
        for (sum, column) in sums.into_iter().zip(columns) {
            if out[[query, column]].is_nan() {
                out[[query, column]] = bf16::from_f32(sum / total);
            }
        }
    }
}
