use super::Version;
use super::saxpy::{A, data};
use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Problem, Size, Work};
use chevrons::prelude::*;

plain! {
    #[kernel(fmad)]
    pub fn saxpy_over(a: f32, x: &f32, y: &mut f32) {
        *y += a * x;
    }
}

benchmark!(Items, "reference/saxpy.cu", "saxpy", fn saxpy_over(n: u32, a: f32, x: *const f32, y: *mut f32));

const N: usize = 1 << 26;
const FULL: Launch = Launch::new(
    [N / 256, 1],
    [256, 1],
    &[Float, Slice(N), Slice(N), Integers(&[N, 1, 1])],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let n: usize = size.pick(1, 1001, 1 << 14, N);
    let (x, y) = data(n)?;
    y.of(Work::Bytes(12 * n), move |version, y| match version {
        // SAFETY: this keeps to its header.
        Version::Reference => unsafe {
            launch!(reference::saxpy_over<<<n.div_ceil(256), 256>>>(n as _, A, &x, y))
        },
        Version::General => launch!(general::saxpy_over<<<over(n)>>>(A, x.each(), y.each_mut())),
        _ => launch!(safe::saxpy_over<<<over(n)>>>(A, x.each(), y.each_mut())),
    })
}
