//! The machine code of each product's main loop, beside its baseline's.

use super::NAME;
use crate::Result;
use crate::code::MainLoop;
use crate::table::Table;
use chevrons::prelude::*;
use chevrons_tensor::gemm::{AMPERE, HOPPER, Tiling};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct TensorMap {
    opaque: [u64; 16],
}

#[kernel(source = "reference/hgemm_sm80.cu")]
unsafe fn hgemm_sm80(m: i32, n: i32, k: i32, a: *const u16, b: *const u16, c: *mut u16);

#[kernel(source = "reference/hgemm_sm90.cu")]
unsafe fn hgemm_sm90(a: TensorMap, b: TensorMap, c: TensorMap, m: i32, n: i32, k: i32);

/// The variant that matrices of 4096 by 4096 get.
fn variant(tiling: Tiling, architecture: &str) -> Result<MainLoop> {
    let [a, b, c] = [(); 3].map(|()| Buffer::placeholder(4096 * 4096));
    let plan = Plan::of(|| {
        tiling.run(
            a?.view([4096; 2])?,
            b?.view([4096; 2])?,
            c?.view_mut([4096; 2])?,
        )
    })?;
    let compiled = Kernel::__compile_planned(&plan, architecture)?;
    MainLoop::of(&compiled.ok_or("the plan has no launch")?, architecture)
}

/// Prints the figures, and gives those of the Rust kernels by label.
pub fn count() -> Result<Vec<(String, usize)>> {
    let mut table = Table::new([
        "Main loop",
        "a round",
        "products",
        "waits for them",
        "setmaxnreg",
        "registers",
        "stack",
    ]);
    let mut counts = Vec::new();
    for (architecture, tiling, baseline) in [
        ("sm_80", AMPERE[0], kernel_of!(hgemm_sm80)),
        ("sm_90", HOPPER[0], kernel_of!(hgemm_sm90)),
    ] {
        let (ours, theirs) = (
            variant(tiling, architecture)?,
            MainLoop::of(&baseline.compile(architecture)?, architecture)?,
        );
        for (name, it) in [
            (
                format!("hgemm_{}.cu", architecture.replace('_', "")),
                &theirs,
            ),
            (format!("{tiling:?}"), &ours),
        ] {
            let figures = [
                it.round,
                it.products,
                it.waits,
                it.requests,
                it.registers as usize,
                it.stack as usize,
            ];
            table.row(&name, figures.map(|it| it.to_string()));
        }
        if (ours.products, ours.waits, ours.requests)
            != (theirs.products, theirs.waits, theirs.requests)
        {
            return Err(
                format!("`wgmma` is serialised, or `setmaxnreg` left out:\n\n{table}").into(),
            );
        }
        let label = |measure| format!("{NAME}.{architecture}.{measure}");
        counts.extend([
            (label("loop"), ours.round),
            (label("stack"), ours.stack as usize),
        ]);
    }
    println!("A round is of a whole tile that has arrived, without NOPs.\n\n{table}");
    Ok(counts)
}
