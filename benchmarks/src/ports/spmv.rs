//! Each column is checked against `x`. To avoid that would take indices whose type shows them to be in range.

use super::reduce::warp_sum;
use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use crate::sparse::Pattern;
use chevrons::prelude::*;

const BLOCK: usize = 256;
const WARPS: usize = BLOCK / WARP_SIZE;

plain! {
    /// The product of a matrix in CSR form and `x`, with a warp for each row.
    #[kernel(max_threads = BLOCK, fmad)]
    pub fn spmv(rows: usize, offsets: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: SliceMut<f32>) {
        let (row, lane) = (global_idx().x / WARP_SIZE, thread_idx().x % WARP_SIZE);
        if row >= rows {
            return;
        }
        let (start, end) = (offsets[row] as usize, offsets[row + 1] as usize);
        let mut sum = 0.0;
        for k in (start + lane..end).step_by(WARP_SIZE) {
            sum += values[k] * x[columns[k] as usize];
        }
        let sum = warp_sum::<WARP_SIZE>(sum);
        if lane == 0 {
            y[row] = sum;
        }
    }
}

benchmark!(
    Irregular,
    "reference/spmv.cu",
    "spmv",
    fn spmv(rows: i32, offsets: *const u32, columns: *const u32, values: *const f32, x: *const f32, y: *mut f32)
);

const ROWS: usize = 1 << 17;
const MEAN: usize = 256;
const FULL: Launch = Launch::new(
    [ROWS / WARPS, 1],
    [BLOCK, 1],
    &[
        Integer(ROWS),
        Slice(ROWS + 1),
        Slice(ROWS * MEAN),
        Slice(ROWS * MEAN),
        Slice(ROWS),
        Slice(ROWS),
    ],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (rows, mean) = size.pick((1, 1), (19, 40), (256, MEAN), (ROWS, MEAN));
    let pattern = Pattern::random(rows, mean);
    let (values, x) = (random(rows * mean, 1), random(rows, 2));
    let y = Output::sampled(rows, 1, |row| {
        let term = |k: usize| f64::from(values[k]) * f64::from(x[pattern.columns[k] as usize]);
        pattern.entries(row).map(term).sum()
    });
    let (offsets, columns) = (
        Buffer::from_slice(&pattern.offsets)?,
        Buffer::from_slice(&pattern.columns)?,
    );
    let (values, x) = (Buffer::from_slice(&values)?, Buffer::from_slice(&x)?);
    let blocks = rows.div_ceil(WARPS);
    y.of(Work::Bytes(rows * (8 * mean + 12)), move |version, y| {
        launch_plain!(version, spmv<<<blocks, BLOCK>>>(rows as _, &offsets, &columns, &values, &x, y))
    })
}
