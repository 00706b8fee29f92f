//! The value is loaded only after the index's check, so one load is in flight where the reference has two. To match
//! it would take indices whose type shows them to be in range, and an add that flushes subnormals, unlike Rust's.

use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

const BLOCK: usize = 256;

plain! {
    /// Adds each value to the sum that its index names.
    #[kernel(max_threads = BLOCK)]
    pub fn scatter_add(n: usize, indices: &[u32], values: &[f32], sums: SliceMut<f32>) {
        let i = global_idx().x;
        if i < n {
            sums.atomic(indices[i] as usize).fetch_add(values[i], Relaxed);
        }
    }
}

benchmark!(
    Irregular,
    "reference/scatter_add.cu",
    "scatter_add",
    fn scatter_add(n: u32, indices: *const u32, values: *const f32, sums: *mut f32)
);

const N: usize = 1 << 25;
const PER_SUM: usize = 16;
const FULL: Launch = Launch::new(
    [N / BLOCK, 1],
    [BLOCK, 1],
    &[Integer(N), Slice(N), Slice(N), Slice(N / PER_SUM)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let n: usize = size.pick(1, 1001, 1 << 14, N);
    let (len, mut source) = (n.div_ceil(PER_SUM), fastrand::Rng::with_seed(2));
    let indices = Vec::from_iter((0..n).map(|_| source.u32(..len as u32)));
    let (values, mut sums) = (random(n, 1), vec![0.0; len]);
    for (&index, value) in indices.iter().zip(&values) {
        sums[index as usize] += value;
    }
    let (indices, values) = (Buffer::from_slice(&indices)?, Buffer::from_slice(&values)?);
    Output::near(vec![0.0; len], sums, 1e-5).of(Work::Bytes(8 * (n + len)), move |version, sums| {
        launch_plain!(version, scatter_add<<<n.div_ceil(BLOCK), BLOCK>>>(n as _, &indices, &values, sums))
    })
}
