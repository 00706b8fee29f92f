//! Causal flash attention: `softmax(q kᵀ / √size) v` for each head, where a query sees no later key.

pub mod ampere;
pub mod hopper;
mod mend;
mod softmax;

use chevrons::prelude::*;
use chevrons::tensor::{FragmentSize, Size};
use chevrons::{BufferView, BufferViewMut, Result};
use half::bf16;
use std::fmt;

/// Heads, by positions, by the size of a head.
pub type Heads<'a> = BufferView<'a, bf16, 3>;
/// The same, to write.
pub type HeadsMut<'a> = BufferViewMut<'a, bf16, 3>;

/// The sizes of a head that there are kernels for.
pub const HEAD_SIZES: [usize; 2] = [64, 128];

type Launch = fn([Heads<'_>; 3], HeadsMut<'_>) -> Result<()>;

/// One of the kernels, with a shape for its tiles.
#[derive(Clone, Copy)]
pub struct Tiling {
    name: &'static str,
    /// For each of [`HEAD_SIZES`].
    launches: [Launch; 2],
}

/// The tiling that any GPU with tensor cores can run.
pub const AMPERE: [Tiling; 1] = [Tiling {
    name: "Ampere 128x64, 2 stages",
    launches: [on_ampere::<64, 256>, on_ampere::<128, 256>],
}];

/// Those that need `wgmma`, and rows that bulk copies can reach.
pub const HOPPER: [Tiling; 2] = [
    Tiling {
        name: "Hopper 128x128, 2 stages",
        launches: [on_hopper::<64, 128, 2>, on_hopper::<128, 128, 2>],
    },
    Tiling {
        name: "Hopper 128x64, 4 stages",
        launches: [on_hopper::<64, 64, 4>, on_hopper::<128, 64, 4>],
    },
];

impl fmt::Debug for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Tiling {
    /// Those that suit the current device and the arrays. The first is a good choice for long ones.
    pub fn candidates([q, k, v]: [Heads<'_>; 3], out: Heads<'_>) -> Result<&'static [Tiling]> {
        Ok(if crate::suits_hopper(&[q, k, v, out])? {
            &HOPPER
        } else {
            &AMPERE
        })
    }

    /// Launches it on the queries, the keys and the values.
    ///
    /// # Panics
    ///
    /// Unless all four have one shape, whose last number is among [`HEAD_SIZES`].
    pub fn run(self, inputs: [Heads<'_>; 3], mut out: HeadsMut<'_>) -> Result<()> {
        let shape @ [_, _, size] = out.shape();
        assert!(
            inputs.iter().all(|it| it.shape() == shape),
            "{inputs:?} do not all have the shape {shape:?}"
        );
        let Some(position) = HEAD_SIZES.iter().position(|&it| it == size) else {
            panic!("the size of a head is {size}, and not one of {HEAD_SIZES:?}");
        };
        self.launches[position](inputs, out.view_mut())?;
        [mend::run::<2>, mend::run::<4>][position](inputs, out)
    }
}

/// Attends over sequences of any length, with the Hopper kernel if it can.
pub fn attention(inputs: [Heads<'_>; 3], out: HeadsMut<'_>) -> Result<()> {
    Tiling::candidates(inputs, out.view())?[0].run(inputs, out)
}

fn on_ampere<const D: usize, const THREADS: usize>(
    [q, k, v]: [Heads<'_>; 3],
    out: HeadsMut<'_>,
) -> Result<()>
where
    Size<D>: FragmentSize,
{
    let grid = (q.shape()[1].div_ceil(THREADS / 2), q.shape()[0]);
    launch!(ampere::attention::<D, THREADS><<<grid, THREADS>>>(q, k, v, out))
}

fn on_hopper<const D: usize, const KEYS: usize, const STAGES: usize>(
    [q, k, v]: [Heads<'_>; 3],
    out: HeadsMut<'_>,
) -> Result<()>
where
    Size<D>: FragmentSize,
    Size<KEYS>: FragmentSize,
{
    let grid = (q.shape()[1].div_ceil(128), q.shape()[0]);
    let (q, k, v, out) = (
        q.tensor_map()?,
        k.tensor_map()?,
        v.tensor_map()?,
        out.tensor_map_mut()?,
    );
    launch!(hopper::attention::<D, KEYS, STAGES><<<grid, 384>>>(q, k, v, out))
}
