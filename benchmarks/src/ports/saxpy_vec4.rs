use super::saxpy::{A, data};
use crate::Result;
use crate::launch::{Argument::*, Launch, MULTIPROCESSORS};
use crate::problem::{Problem, Size, Work};
use chevrons::prelude::*;

versions! {
    /// `y = a * x + y` in 128-bit accesses, for any grid.
    #[kernel(max_threads = 256, fmad)]
    fn saxpy_vec4(n: Dim, a: f32, x: &[f32], y: SliceMut<f32>) {
        let ((x4, _), (y4, _)) = (x.as_vectors::<4>(), y.as_vectors::<4>());
        let (first, stride) = (global_idx().x as Dim, global_dim().x as Dim);
        let mut i = first;
        while i < n / 4 {
            y4[i as usize] += x4[i as usize] * a;
            i += stride;
        }
        if first < n % 4 {
            let i = (n - 1 - first) as usize;
            y[i] += x[i] * a;
        }
    }
}

benchmark!(
    Regular,
    "reference/saxpy_vec4.cu",
    "saxpy_vec4",
    fn saxpy_vec4(n: u32, a: f32, x: *const f32, y: *mut f32)
);

const N: usize = 1 << 26;
const FULL: Launch = Launch::new(
    [32 * MULTIPROCESSORS, 1],
    [256, 1],
    &[Integer(N), Float, Slice(N), Slice(N)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (n, blocks) = (size.pick(1, 7003, 1 << 15, N), size.blocks(32)?);
    let (x, y) = data(n)?;
    y.of(
        Work::Bytes(12 * n),
        move |version, y| launch_version!(version, saxpy_vec4<<<blocks, 256>>>(n as _, A, &x, y)),
    )
}
