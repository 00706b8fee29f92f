use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

versions! {
    /// A five-point stencil, which leaves the border alone. Neighbours meet in the L1 cache.
    #[kernel(max_threads = 256, fmad)]
    fn stencil(w: Dim, h: Dim, c0: f32, c1: f32, input: &[f32], output: SliceMut<f32>) {
        let (x, y) = (global_idx().x as Dim, global_idx().y as Dim);
        if x < 1 || y < 1 || x >= w - 1 || y >= h - 1 {
            return;
        }
        let (i, w) = ((y * w + x) as usize, w as usize);
        output[i] = c0 * input[i] + c1 * (input[i - 1] + input[i + 1] + input[i - w] + input[i + w]);
    }
}

benchmark!(
    Regular,
    "reference/stencil.cu",
    "stencil",
    fn stencil(w: i32, h: i32, c0: f32, c1: f32, input: *const f32, output: *mut f32)
);

pub const N: usize = 8192;
const FULL: Launch = Launch::new(
    [N / 64, N / 4],
    [64, 4],
    &[
        Integer(N),
        Integer(N),
        Float,
        Float,
        Slice(N * N),
        Slice(N * N),
    ],
);

pub const WEIGHTS: [f32; 2] = [0.5, 0.125];

/// The width and the height, the input, and the output before and after.
type Data = ((usize, usize), Buffer<f32>, Output<f32>);

pub fn data(size: Size) -> Result<Data> {
    const BORDER: f32 = 2.0;
    let ((w, h), [c0, c1]) = (size.pick((1, 1), (67, 9), (512, 64), (N, N)), WEIGHTS);
    let (v, mut after) = (random(w * h, 1), vec![BORDER; w * h]);
    for i in (1..h - 1).flat_map(|y| y * w + 1..(y + 1) * w - 1) {
        after[i] = c0 * v[i] + c1 * (v[i - 1] + v[i + 1] + v[i - w] + v[i + w]);
    }
    let output = Output::near(vec![BORDER; w * h], after, 1e-6);
    Ok(((w, h), Buffer::from_slice(&v)?, output))
}

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (((w, h), input, output), [c0, c1]) = (data(size)?, WEIGHTS);
    let grid = (w.div_ceil(64), h.div_ceil(4));
    output.of(Work::Bytes(8 * w * h), move |version, output| {
        launch_version!(version, stencil<<<grid, (64, 4)>>>(w as _, h as _, c0, c1, &input, output))
    })
}
