//! What four neighbouring warps do together: Hopper's `wgmma`, which reads its factors straight from
//! shared memory and runs in the background.
//!
//! A product has 64 rows, of which each warp's [`Accumulator`](crate::tensor::Accumulator) has 16, in
//! order. It needs [`Feature::Wgmma`](crate::Feature), and a block that is a multiple of 128 threads.
//! Its left factor can also be a [`MatrixA`](crate::tensor::MatrixA) in registers.
//!
//! ```
//! use chevrons::{prelude::*, tensor::*};
//! use half::bf16;
//!
//! /// `c = a * bᵀ`, for matrices of up to 64 rows.
//! #[kernel]
//! fn multiply(a: TensorMap<bf16, 64, 64>, b: TensorMap<bf16, 64, 64>, c: ViewMut<f32, 2>) {
//!     type Stage<'a> = (Tile<'a, bf16, 64, 64>, Tile<'a, bf16, 64, 64>);
//!     let (producer, consumer) = pipeline![Stage; 2, producer = 128, consumers = 0..128];
//!     let steps = a.shape()[1].div_ceil(64);
//!     if let Some(mut producer) = producer {
//!         (0..steps).for_each(|step| producer.load((a.at([0, 64 * step]), b.at([0, 64 * step]))));
//!     } else if let Some(mut consumer) = consumer {
//!         let sums = consumer.accumulate(steps, Accumulator::zero(), |sums, (a, b)| sums.mma(a, b.transpose()));
//!         sums.store(c, [16 * warp::index(), 0]);
//!     }
//! }
//!
//! if Device::current()?.supports(Feature::Wgmma) {
//!     let (x, mut c) = (Buffer::from_slice(&[bf16::ONE; 2 * 200])?, Buffer::zeroed(4)?);
//!     let x = x.view([2, 200])?.tensor_map()?;
//!     launch!(multiply<<<1, 256>>>(&x, &x, c.view_mut([2, 2])?))?;
//!     assert_eq!(c.to_vec()?, [200.0; 4]);
//! }
//! # Ok::<(), chevrons::Error>(())
//! ```

mod pending;
mod products;

pub use pending::{Pending, mma, product};
pub use products::{Left, Products};

use super::groups::whole_warpgroup;
use super::marker::{intrinsic, on_device};
use crate::backend::cpu::meetings;
use crate::warp;

/// Which warpgroup of its block the thread is in: `thread_idx().x / 128`.
#[inline]
#[track_caller]
pub fn index() -> usize {
    warp::index() / 4
}

/// Waits for the other threads of the warpgroup, and makes their writes visible to each other.
///
/// # Panics
///
/// Unless all 128 make this call.
#[inline(always)]
#[track_caller]
pub fn sync() {
    whole_warpgroup(0);
    match on_device() {
        true => intrinsic!("warpgroup_barrier"()),
        false => meetings::named_barrier(8 + index() as u32, 128, true),
    }
}

/// Lets each thread of the warpgroup have `COUNT` registers from here on: `setmaxnreg`.
///
/// A producer needs few, and can so leave more to the consumers. It changes no result, and it is left out
/// unless it is sure to complete: the block has exactly `max_threads`, each warpgroup comes to at most one
/// such call before it waits for anything or can be split by a check, and the counts fit a multiprocessor.
#[inline(always)]
pub fn set_max_registers<const COUNT: u32>() {
    const {
        assert!(
            COUNT.is_multiple_of(8) && 24 <= COUNT && COUNT <= 256,
            "the count is a multiple of 8 from 24 to 256"
        )
    };
    if on_device() {
        intrinsic!("set_registers"(COUNT, COUNT));
    }
}

#[inline(always)]
#[track_caller]
fn check_barrier(id: usize, threads: usize) {
    assert!(
        (1..8).contains(&id),
        "the named barriers are 1 to 7, and not {id}"
    );
    assert!(
        threads > 0 && threads <= 1024 && threads.is_multiple_of(32),
        "a named barrier is for whole warps, and not {threads} threads"
    );
}

/// Waits at the block's named barrier `id` until `threads` have come to it, here or by [`arrive`].
///
/// # Safety
///
/// Exactly so many threads come, in whole warps, and all give the same count. None of them may return or
/// panic first, or a GPU waits for ever. The CPU devices report that as a deadlock.
///
/// # Panics
///
/// Unless `id` is from 1 to 7, and `threads` is a multiple of 32.
#[inline(always)]
#[track_caller]
pub unsafe fn barrier(id: usize, threads: usize) {
    check_barrier(id, threads);
    match on_device() {
        true => intrinsic!("named_barrier"(id as u32, threads as u32)),
        false => meetings::named_barrier(id as u32, threads as u32, true),
    }
}

/// Comes to a named barrier, and goes on without waiting.
///
/// # Safety
///
/// That of [`barrier`]. The thread does not come again until the barrier has let the others go.
#[inline(always)]
#[track_caller]
pub unsafe fn arrive(id: usize, threads: usize) {
    check_barrier(id, threads);
    match on_device() {
        true => intrinsic!("named_arrive"(id as u32, threads as u32)),
        false => meetings::named_barrier(id as u32, threads as u32, false),
    }
}
