use super::Version;
use super::stencil::{N, WEIGHTS, data};
use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Problem, Size, Work};
use chevrons::prelude::*;

plain! {
    #[kernel(fmad)]
    pub fn stencil_views(c0: f32, c1: f32, v: View<f32, 2>, out: ViewMut<f32, 2>) {
        let (Dim3 { x, y, .. }, [h, w]) = (global_idx(), v.shape());
        if x < 1 || y < 1 || x >= w - 1 || y >= h - 1 {
            return;
        }
        out[[y, x]] = c0 * v[[y, x]] + c1 * (v[[y, x - 1]] + v[[y, x + 1]] + v[[y - 1, x]] + v[[y + 1, x]]);
    }
}

benchmark!(
    Items,
    "reference/stencil.cu",
    "stencil",
    fn stencil_views(w: i32, h: i32, c0: f32, c1: f32, input: *const f32, output: *mut f32)
);

/// A view is its elements, its shape, its strides and its density.
const FULL: Launch = Launch::new(
    [N / 64, N / 4],
    [64, 4],
    &[
        Float,
        Float,
        Slice(N * N),
        Integers(&[N, N]),
        Integers(&[N, 1]),
        Integer(2),
        Slice(N * N),
        Integers(&[N, N]),
        Integers(&[N, 1]),
        Integer(2),
        Integers(&[N, N, 1]),
    ],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (((w, h), input, output), [c0, c1]) = (data(size)?, WEIGHTS);
    let grid = (w.div_ceil(64), h.div_ceil(4));
    output.of(Work::Bytes(8 * w * h), move |version, output| match version {
        // SAFETY: this keeps to its header.
        Version::Reference => unsafe {
            launch!(reference::stencil_views<<<grid, (64, 4)>>>(w as _, h as _, c0, c1, &input, output))
        },
        Version::General => launch!(general::stencil_views<<<over((w, h))>>>(c0, c1, input.view([h, w])?, output.view_mut([h, w])?)),
        _ => launch!(safe::stencil_views<<<over((w, h))>>>(c0, c1, input.view([h, w])?, output.view_mut([h, w])?)),
    })
}
