use super::reduce::warp_sum;
use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

const BLOCK: usize = 256;
const WARPS: usize = BLOCK / WARP_SIZE;
/// The weights that share a scale.
const GROUP: usize = 128;

plain! {
    /// The product of a matrix of nibbles, eight to a word, and `x`, with a warp for each row.
    #[kernel(max_threads = BLOCK, fmad)]
    pub fn int4_gemv(rows: usize, cols: usize, weights: &[u32], scales: &[f32], x: &[f32], y: SliceMut<f32>) {
        let (row, lane) = (global_idx().x / WARP_SIZE, thread_idx().x % WARP_SIZE);
        if row >= rows {
            return;
        }
        let (words, groups) = (cols / 8, cols / GROUP);
        let mut sum = 0.0;
        for w in (lane..words).step_by(WARP_SIZE) {
            let packed = weights[row * words + w];
            let mut dot = 0.0;
            for j in 0..8 {
                let nibble = (packed >> (4 * j)) & 15;
                dot += (nibble as i32 - 8) as f32 * x[8 * w + j];
            }
            sum += scales[row * groups + w / (GROUP / 8)] * dot;
        }
        let sum = warp_sum::<WARP_SIZE>(sum);
        if lane == 0 {
            y[row] = sum;
        }
    }
}

benchmark!(
    Irregular,
    "reference/int4_gemv.cu",
    "int4_gemv",
    fn int4_gemv(rows: i32, cols: i32, weights: *const u32, scales: *const f32, x: *const f32, y: *mut f32)
);

const ROWS: usize = 32768;
const COLS: usize = 8192;
const FULL: Launch = Launch::new(
    [ROWS / WARPS, 1],
    [BLOCK, 1],
    &[
        Integer(ROWS),
        Integer(COLS),
        Slice(ROWS * COLS / 8),
        Slice(ROWS * COLS / GROUP),
        Slice(COLS),
        Slice(ROWS),
    ],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (rows, cols) = size.pick((1, GROUP), (11, 5 * GROUP), (16, COLS), (ROWS, COLS));
    let mut source = fastrand::Rng::with_seed(3);
    let weights = Vec::from_iter((0..rows * cols / 8).map(|_| source.u32(..)));
    let (scales, x) = (random(rows * cols / GROUP, 1), random(cols, 2));
    let y = Output::sampled(rows, size.pick(1, 1, 1, 31), |row| {
        let term = |col: usize| {
            let at = row * cols + col;
            let nibble = (weights[at / 8] >> (at % 8 * 4)) & 15;
            (f64::from(nibble) - 8.0) * f64::from(scales[at / GROUP]) * f64::from(x[col])
        };
        (0..cols).map(term).sum()
    });
    let work = Work::Bytes(4 * (weights.len() + scales.len() + cols + rows));
    let (weights, scales) = (Buffer::from_slice(&weights)?, Buffer::from_slice(&scales)?);
    let (x, blocks) = (Buffer::from_slice(&x)?, rows.div_ceil(WARPS));
    y.of(work, move |version, y| {
        launch_plain!(version, int4_gemv<<<blocks, BLOCK>>>(rows as _, cols as _, &weights, &scales, &x, y))
    })
}
