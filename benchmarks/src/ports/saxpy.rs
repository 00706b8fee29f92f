//! The general version executes more than the variant, because its PTX reads both copies' parameters first.

use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

versions! {
    /// `y = a * x + y`, with a thread for each element.
    #[kernel(fmad)]
    fn saxpy(n: Dim, a: f32, x: &[f32], y: SliceMut<f32>) {
        let i = global_idx().x as Dim;
        if i < n {
            let i = i as usize;
            y[i] = a * x[i] + y[i];
        }
    }
}

benchmark!(Regular, "reference/saxpy.cu", "saxpy", fn saxpy(n: u32, a: f32, x: *const f32, y: *mut f32));

pub const A: f32 = 0.75;

/// `x`, and `y` before and after.
pub fn data(n: usize) -> Result<(Buffer<f32>, Output<f32>)> {
    let (x, y) = (random(n, 1), random(n, 2));
    let after = Vec::from_iter(x.iter().zip(&y).map(|(x, y)| A * x + y));
    Ok((Buffer::from_slice(&x)?, Output::near(y, after, 1e-6)))
}

const N: usize = 1 << 26;
const FULL: Launch = Launch::new(
    [N / 256, 1],
    [256, 1],
    &[Integer(N), Float, Slice(N), Slice(N)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let n: usize = size.pick(1, 1001, 1 << 14, N);
    let (x, y) = data(n)?;
    y.of(Work::Bytes(12 * n), move |version, y| {
        launch_version!(version, saxpy<<<n.div_ceil(256), 256>>>(n as _, A, &x, y))
    })
}
