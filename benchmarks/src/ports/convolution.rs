use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

specialised! {
    /// A weighted sum over the square around each pixel. The input has a border of `radius`.
    #[kernel(max_threads = 256, fmad)]
    pub fn convolution(
        #[specialise] radius: usize,
        w: usize,
        h: usize,
        weights: &[f32],
        input: &[f32],
        output: SliceMut<f32>,
    ) {
        let (x, y) = (global_idx().x, global_idx().y);
        if x >= w || y >= h {
            return;
        }
        let (side, pitch) = (2 * radius + 1, w + 2 * radius);
        let mut sum = 0.0;
        for dy in 0..side {
            for dx in 0..side {
                sum += weights[dy * side + dx] * input[(y + dy) * pitch + x + dx];
            }
        }
        output[y * w + x] = sum;
    }
}

benchmark!(
    Values,
    "reference/convolution.cu",
    "convolution",
    fn convolution(radius: i32, w: i32, h: i32, weights: *const f32, input: *const f32, output: *mut f32)
);

const RADIUS: usize = 3;
const W: usize = 8192;
const H: usize = 4096;
const FULL: Launch = Launch::new(
    [W / 64, H / 4],
    [64, 4],
    &[
        Integer(RADIUS),
        Integer(W),
        Integer(H),
        Slice((2 * RADIUS + 1).pow(2)),
        Slice((W + 2 * RADIUS) * (H + 2 * RADIUS)),
        Slice(W * H),
    ],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (radius, w, h) = size.pick((0, 1, 1), (2, 67, 5), (RADIUS, 128, 32), (RADIUS, W, H));
    let (side, pitch) = (2 * radius + 1, w + 2 * radius);
    let (weights, input) = (random(side * side, 1), random(pitch * (h + 2 * radius), 2));
    let output = Output::sampled(w * h, size.pick(1, 1, 1, 61), |i| {
        let pixel = |k: usize| input[(i / w + k / side) * pitch + i % w + k % side];
        let term = |k| f64::from(weights[k]) * f64::from(pixel(k));
        (0..side * side).map(term).sum()
    });
    let (weights, input) = (Buffer::from_slice(&weights)?, Buffer::from_slice(&input)?);
    let grid = (w.div_ceil(64), h.div_ceil(4));
    output.of(Work::Bytes(4 * (input.len() + w * h)), move |version, output| {
        launch_specialised!(version, convolution<<<grid, (64, 4)>>>(radius as _, w as _, h as _, &weights, &input, output))
    })
}
