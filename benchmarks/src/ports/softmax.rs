//! With `usize`, `step_by` counts its rounds apart from its index, so NVRTC unrolls the three loops in another way.

use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random, unwritten};
use chevrons::prelude::*;

const BLOCK: usize = 256;
const WARPS: usize = BLOCK / WARP_SIZE;

/// Each of `WIDTH` neighbouring lanes gets `op` folded over them all.
#[device]
fn warp_all<const WIDTH: usize>(mut v: f32, op: impl Fn(f32, f32) -> f32) -> f32 {
    let mut distance = WIDTH / 2;
    #[unroll]
    while distance > 0 {
        v = op(v, warp::shuffle_xor(v, distance));
        distance /= 2;
    }
    v
}

/// Every thread gets `op` folded over the whole block.
#[device]
fn block_all(v: f32, partial: SliceMut<f32>, op: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (v, t) = (warp_all::<WARP_SIZE>(v, op), thread_idx().x);
    if t.is_multiple_of(WARP_SIZE) {
        partial[t / WARP_SIZE] = v;
    }
    sync_threads();
    warp_all::<WARPS>(partial[t % WARPS], op)
}

versions! {
    /// The softmax of a row for each block, in three passes. The later two should hit the cache.
    #[kernel(max_threads = BLOCK, fmad)]
    fn softmax(cols: Dim, input: &[f32], output: SliceMut<f32>) {
        #[written_first]
        let maxima = shared![f32; WARPS];
        #[written_first]
        let sums = shared![f32; WARPS];
        let start = block_idx().x * cols as usize;
        let end = start + cols as usize;
        let (x, y) = (&input[start..end], output.slice(start..end));
        let own = || (thread_idx().x as Dim..cols).step_by(BLOCK).map(|c| c as usize);

        let top = own().map(|c| x[c]).fold(f32::MIN, f32::max);
        let top = block_all(top, maxima, f32::max);

        let sum = own().map(|c| (x[c] - top).exp()).sum();
        let sum = block_all(sum, sums, |a, b| a + b);

        let scale = 1.0 / sum;
        for c in own() {
            y[c] = (x[c] - top).exp() * scale;
        }
    }
}

benchmark!(
    Regular,
    "reference/softmax.cu",
    "softmax",
    fn softmax(cols: i32, input: *const f32, output: *mut f32)
);

const ROWS: usize = 16384;
const COLS: usize = 4096;
const FULL: Launch = Launch::new(
    [ROWS, 1],
    [BLOCK, 1],
    &[Integer(COLS), Slice(ROWS * COLS), Slice(ROWS * COLS)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (rows, cols) = size.pick((1, 1), (3, 1301), (8, COLS), (ROWS, COLS));
    let input = random(rows * cols, 1);
    let after = input.chunks(cols).flat_map(|row| {
        let sum: f64 = row.iter().map(|x| f64::from(x.exp())).sum();
        row.iter().map(move |x| x.exp() / sum as f32)
    });
    let output = Output::near(unwritten(rows * cols), after, 1e-5);
    let input = Buffer::from_slice(&input)?;
    output.of(Work::Bytes(8 * rows * cols), move |version, output| {
        launch_version!(version, softmax<<<rows, BLOCK>>>(cols as _, &input, output))
    })
}
