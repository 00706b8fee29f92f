//! Where a thread is in its launch.

use super::marker::{intrinsic, on_device};
use crate::backend::cpu;
use crate::{Dim3, WARP_SIZE};

#[inline]
fn dim3([x, y, z]: [u32; 3]) -> Dim3 {
    let (x, y, z) = (x as usize, y as usize, z as usize);
    Dim3 { x, y, z }
}

/// Tells the compiler that a kernel depends on how its threads are cut into blocks.
#[inline]
pub(super) fn asked(number: u32) -> u32 {
    match on_device() {
        true => intrinsic!(pure "asked"(number) -> u32),
        false => number,
    }
}

macro_rules! registers {
    ($($(#[$doc:meta])* $name:ident: $raw:ident, $field:ident, $word:literal;)*) => {$(
        #[inline]
        #[track_caller]
        fn $raw() -> [u32; 3] {
            match on_device() {
                true => [
                    intrinsic!(pure $word(0u32) -> u32),
                    intrinsic!(pure $word(1u32) -> u32),
                    intrinsic!(pure $word(2u32) -> u32),
                ],
                false => cpu::position().$field,
            }
        }

        $(#[$doc])*
        ///
        /// # Panics
        ///
        /// Outside a kernel. A launch [`over`](crate::over) an extent refuses it.
        #[inline]
        #[track_caller]
        pub fn $name() -> Dim3 {
            let [x, y, z] = $raw();
            dim3([asked(x), asked(y), asked(z)])
        }
    )*};
}

registers! {
    /// The thread's position in its block: CUDA's `threadIdx`. [`Dim3`] has an example.
    thread_idx: thread, thread, "thread_index";
    /// The block's position in the grid: CUDA's `blockIdx`. [`Dim3`] has an example.
    block_idx: block, block, "block_index";
    /// The number of threads in a block: CUDA's `blockDim`.
    block_dim: threads, block_dim, "block_size";
    /// The number of blocks in the grid: CUDA's `gridDim`.
    grid_dim: blocks, grid_dim, "grid_size";
}

/// `a * b + c` on numbers of 32 bits, which cannot overflow and so is never checked.
#[inline]
fn scaled(a: usize, b: usize, c: usize) -> usize {
    a.wrapping_mul(b).wrapping_add(c)
}

/// The thread's position in the grid: `blockIdx * blockDim + threadIdx`. [`Dim3`] has an example.
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn global_idx() -> Dim3 {
    let (block, size, thread) = (dim3(block()), dim3(threads()), dim3(thread()));
    Dim3 {
        x: scaled(block.x, size.x, thread.x),
        y: scaled(block.y, size.y, thread.y),
        z: scaled(block.z, size.z, thread.z),
    }
}

/// The number of threads in the grid: `gridDim * blockDim`, or the extent of a launch
/// [`over`](crate::over) one. [`Dim3`] has an example.
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn global_dim() -> Dim3 {
    let [x, y, z] = match on_device() {
        true => [
            intrinsic!(pure "global_size"(0u32) -> u64),
            intrinsic!(pure "global_size"(1u32) -> u64),
            intrinsic!(pure "global_size"(2u32) -> u64),
        ],
        false => cpu::extent(),
    };
    let (x, y, z) = (x as usize, y as usize, z as usize);
    Dim3 { x, y, z }
}

/// The number in its launch, with `x` varying fastest, of a thread that has only just begun.
#[inline(always)]
pub(super) fn item() -> usize {
    if !on_device() {
        return cpu::item();
    }
    let (at, size) = (global_idx(), global_dim());
    scaled(scaled(at.z, size.y, at.y), size.x, at.x)
}

/// The thread's position in its warp. Warps are cut from a block with `x` varying fastest.
///
/// # Panics
///
/// Outside a kernel.
#[inline]
#[track_caller]
pub fn lane_id() -> usize {
    let thread = thread_idx();
    let size = block_dim();
    scaled(scaled(thread.z, size.y, thread.y), size.x, thread.x) % WARP_SIZE
}
