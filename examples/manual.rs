//! Makes the code in the manual into tests.

use chevrons::prelude::*;
use chevrons::{BufferView, BufferViewMut, Result};
use half::bf16;

type Factor<'a> = BufferView<'a, bf16, 2>;

/// Panics unless `multiply` makes `c = a * bᵀ`. It runs on the CPU if the current device lacks the feature.
pub fn check(
    feature: Feature,
    multiply: impl FnOnce([usize; 2], Factor, Factor, BufferViewMut<f32, 2>) -> Result<()>,
) {
    // Sums of small whole numbers are exact on every device.
    let number = |index: usize| (index * index % 7) as f32 - 3.0;
    let [m, n, k] = [70, 35, 72];
    let product = || {
        if !Device::current()?.supports(feature) {
            Device::cpu().make_current();
        }
        let numbers = Vec::from_iter((0..(m + n) * k).map(number).map(bf16::from_f32));
        let (a, b) = numbers.split_at(m * k);
        let (a, b) = (Buffer::from_slice(a)?, Buffer::from_slice(b)?);
        let mut c = Buffer::zeroed(m * n)?;
        multiply(
            [m, n],
            a.view([m, k])?,
            b.view([n, k])?,
            c.view_mut([m, n])?,
        )?;
        c.to_vec()
    };
    for (at, found) in product().unwrap().into_iter().enumerate() {
        let terms = (0..k).map(|i| number(at / n * k + i) * number((m + at % n) * k + i));
        assert_eq!(found, terms.sum::<f32>(), "at {at}");
    }
}

#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;

    #[doc = include_str!("../docs/arguments.md")]
    struct Arguments;

    #[doc = include_str!("../docs/algorithms.md")]
    struct Algorithms;

    #[doc = include_str!("../docs/foreign.md")]
    struct Foreign;

    #[doc = include_str!("../docs/numbers.md")]
    struct Numbers;

    #[doc = include_str!("../docs/cooperation.md")]
    struct Cooperation;

    #[doc = include_str!("../docs/tensor-cores.md")]
    struct TensorCores;

    #[doc = include_str!("../docs/variables.md")]
    struct Variables;

    #[doc = include_str!("../docs/textures.md")]
    struct Textures;

    #[doc = include_str!("../docs/streams.md")]
    struct Streams;

    #[doc = include_str!("../docs/graphs.md")]
    struct Graphs;

    #[doc = include_str!("../docs/deployment.md")]
    struct Deployment;

    #[doc = include_str!("../docs/debugging.md")]
    struct Debugging;

    #[doc = include_str!("../docs/speed-tools.md")]
    struct SpeedTools;

    #[doc = include_str!("../docs/printing.md")]
    struct Printing;
}
