//! The matrix product `c = a * bᵀ`, summed in `f32`. Both factors have their rows along K, as the weights of
//! a linear layer do.

pub mod ampere;
pub mod hopper;
mod order;

use chevrons::prelude::*;
use chevrons::{BufferView, BufferViewMut, Result};
use half::bf16;
use std::fmt;

/// A factor.
pub type Matrix<'a> = BufferView<'a, bf16, 2>;
/// A product.
pub type MatrixMut<'a> = BufferViewMut<'a, bf16, 2>;

/// One of the kernels, with a shape for its tiles.
#[derive(Clone, Copy)]
pub struct Tiling {
    name: &'static str,
    launch: fn(Matrix<'_>, Matrix<'_>, MatrixMut<'_>) -> Result<()>,
}

/// The tilings that any GPU with tensor cores can run, on any matrices, if it has the shared memory.
pub const AMPERE: [Tiling; 3] = [
    Tiling {
        name: "Ampere 128x128, 3 stages",
        launch: on_ampere::<128, 128, 3, 128>,
    },
    Tiling {
        name: "Ampere 128x256, 3 stages",
        launch: on_ampere::<128, 256, 3, 256>,
    },
    Tiling {
        name: "Ampere 64x128, 4 stages",
        launch: on_ampere::<64, 128, 4, 64>,
    },
];

/// Those that need `wgmma`, and rows that bulk copies can reach.
pub const HOPPER: [Tiling; 4] = [
    Tiling {
        name: "Hopper 128x256, 4 stages",
        launch: on_hopper::<256, 256, 4>,
    },
    Tiling {
        name: "Hopper 128x256, 4 stages, clusters of 2",
        launch: on_hopper::<256, 128, 4>,
    },
    Tiling {
        name: "Hopper 128x192, 4 stages, clusters of 2",
        launch: on_hopper::<192, 96, 4>,
    },
    Tiling {
        name: "Hopper 128x128, 6 stages",
        launch: on_hopper::<128, 128, 6>,
    },
];

impl fmt::Debug for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Tiling {
    /// Those that suit the current device and the matrices. The first is a good choice for large ones.
    pub fn candidates(a: Matrix<'_>, b: Matrix<'_>, c: Matrix<'_>) -> Result<&'static [Tiling]> {
        Ok(if crate::suits_hopper(&[a, b, c])? {
            &HOPPER
        } else {
            &AMPERE
        })
    }

    /// Launches it.
    ///
    /// # Panics
    ///
    /// Unless `a` is `m` by `k`, `b` is `n` by `k`, and `c` is `m` by `n`.
    pub fn run(self, a: Matrix<'_>, b: Matrix<'_>, c: MatrixMut<'_>) -> Result<()> {
        let ([m, k], [n, depth]) = (a.shape(), b.shape());
        assert!(
            k == depth && c.shape() == [m, n],
            "{a:?} times the transpose of {b:?} is not {c:?}"
        );
        (self.launch)(a, b, c)
    }
}

/// Multiplies matrices of any size, with the Hopper kernel if it can.
pub fn gemm(a: Matrix<'_>, b: Matrix<'_>, c: MatrixMut<'_>) -> Result<()> {
    Tiling::candidates(a, b, c.view())?[0].run(a, b, c)
}

/// The tiling that is fastest for matrices of this size, on this kind of device. It may write `c`.
pub fn tuned(a: Matrix<'_>, b: Matrix<'_>, mut c: MatrixMut<'_>) -> Result<Tiling> {
    let candidates = Tiling::candidates(a, b, c.view())?;
    chevrons::tune(("gemm", a, b), candidates, |it| it.run(a, b, c.view_mut())).copied()
}

fn on_ampere<const M: usize, const N: usize, const STAGES: usize, const THREADS: usize>(
    a: Matrix<'_>,
    b: Matrix<'_>,
    c: MatrixMut<'_>,
) -> Result<()> {
    let tiles = c.shape()[0].div_ceil(M) * c.shape()[1].div_ceil(N);
    launch!(ampere::gemm::<M, N, STAGES, THREADS><<<tiles, THREADS>>>(a, b, c))
}

fn on_hopper<const N: usize, const SHARE: usize, const STAGES: usize>(
    a: Matrix<'_>,
    b: Matrix<'_>,
    c: MatrixMut<'_>,
) -> Result<()>
where
    chevrons::tensor::Size<N>: chevrons::tensor::FragmentSize,
{
    let (cluster, [m, n]) = (N / SHARE, c.shape());
    let resident = (Device::current()?.properties()?.multiprocessors / cluster).max(1);
    let blocks = (m.div_ceil(128 * cluster) * n.div_ceil(N)).min(resident) * cluster;
    let (a, b, c) = (a.tensor_map()?, b.tensor_map()?, c.tensor_map_mut()?);
    launch!(hopper::gemm::<N, SHARE, STAGES><<<blocks, 384>>>(a, b, c))
}
