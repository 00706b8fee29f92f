use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random, unwritten};
use chevrons::prelude::*;

const BLOCK: usize = 256;

specialised! {
    /// Scales each row of a matrix, and adds a bias to each column.
    #[kernel(max_threads = BLOCK, fmad)]
    pub fn divide(
        #[specialise] width: usize,
        n: usize,
        scales: &[f32],
        biases: &[f32],
        input: &[f32],
        output: SliceMut<f32>,
    ) {
        let i = global_idx().x;
        if i < n {
            output[i] = input[i] * scales[i / width] + biases[i % width];
        }
    }
}

benchmark!(
    Values,
    "reference/divide.cu",
    "divide",
    fn divide(width: u32, n: u32, scales: *const f32, biases: *const f32, input: *const f32, output: *mut f32)
);

const ROWS: usize = 1 << 16;
/// Not a power of two, which would be only a shift.
const WIDTH: usize = 1000;
const N: usize = ROWS * WIDTH;
const FULL: Launch = Launch::new(
    [N / BLOCK, 1],
    [BLOCK, 1],
    &[
        Integer(WIDTH),
        Integer(N),
        Slice(ROWS),
        Slice(WIDTH),
        Slice(N),
        Slice(N),
    ],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (rows, width): (usize, usize) = size.pick((1, 1), (9, 37), (32, WIDTH), (ROWS, WIDTH));
    let n = rows * width;
    let (scales, biases, input) = (random(rows, 1), random(width, 2), random(n, 3));
    let after = (0..n).map(|i| input[i] * scales[i / width] + biases[i % width]);
    let output = Output::near(unwritten(n), after, 1e-6);
    let (scales, biases) = (Buffer::from_slice(&scales)?, Buffer::from_slice(&biases)?);
    let (input, blocks) = (Buffer::from_slice(&input)?, n.div_ceil(BLOCK));
    output.of(Work::Bytes(8 * n), move |version, output| {
        launch_specialised!(version, divide<<<blocks, BLOCK>>>(width as _, n as _, &scales, &biases, &input, output))
    })
}
