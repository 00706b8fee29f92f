//! The blocks of a launch `over` an extent. Those of a GPU would leave a short launch to one core.

use super::{Cpu, pool};
use crate::backend::{Launch, Shape};

/// The threads of any launch, along each axis.
pub(super) fn of(launch: &Launch<'_>) -> [u64; 3] {
    let Shape { grid, block, .. } = *launch.shape;
    match (launch.function.kernel.is_over(), &*launch.parameters) {
        // SAFETY: it is the last parameter of such a kernel.
        (true, [.., extent, _]) => unsafe { extent.cast::<[u64; 3]>().read() },
        _ => [0, 1, 2].map(|axis| u64::from(grid[axis]) * u64::from(block[axis])),
    }
}

/// Blocks of whole rows, or of part of one, so that positions are taken in order.
pub(super) fn shape(cpu: Cpu, launch: &Launch<'_>) -> Shape {
    const BLOCKS_PER_CORE: u64 = 16;
    let extent = of(launch);
    let most = match (cpu, launch.function.kernel.program.needs.waits) {
        // No two threads can count on being in one block, so the checks give each its own.
        (Cpu::Checked, _) => 1,
        (Cpu::Plain, true) => 256,
        (Cpu::Plain, false) => 1024,
    };
    let even = extent.iter().product::<u64>() / (pool::cores() as u64 * BLOCKS_PER_CORE);
    let mut left = even.clamp(1, most);
    let block = extent.map(|length| {
        let size = left.min(length);
        left /= size;
        size.max(length.div_ceil(u32::MAX.into()))
    });
    Shape {
        grid: [0, 1, 2].map(|axis| extent[axis].div_ceil(block[axis]) as u32),
        block: block.map(|size| size as u32),
        shared_bytes: 0,
    }
}
