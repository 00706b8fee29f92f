//! Stages that the whole block fills with `cp.async`, ahead of reading them.

use super::place::key_of;
use super::stage::sealed::Start;
use super::stage::{Stage, Windows};
use super::{copy, site};
use crate::block_dim;
use crate::device::groups::whole_block;
use crate::device::unrolled::each;
use std::marker::PhantomData;

/// Room for some stages of tiles that a whole block copies and reads, as a [`Ring`](crate::tensor::Ring):
/// `ring![Tile<bf16, 64, 64>; 3, threads = 128]`.
///
/// It needs [`Feature::AsyncCopy`](crate::Feature), and is taken once, like a [`tile!`](crate::tile).
///
/// ```
/// use chevrons::{prelude::*, tensor::*};
///
/// #[kernel]
/// fn column_sums(x: View<f32, 2>, sums: SliceMut<f32>) {
///     let mut ring = ring![Tile<f32, 8, 32>; 2, threads = 32];
///     let mut tiles = ring.prefetch(|step| x.at([8 * step, 0]));
///     for _ in 0..x.shape()[0].div_ceil(8) {
///         let tile = tiles.advance();
///         sums[lane_id()] += (0..8).map(|row| tile.get([row, lane_id()])).sum::<f32>();
///     }
/// }
///
/// if Device::current()?.supports(Feature::AsyncCopy) {
///     let (x, mut sums) = (Buffer::from_slice(&[1.0; 20 * 32])?, Buffer::zeroed(32)?);
///     launch!(column_sums<<<1, 32>>>(x.view([20, 32])?, &mut sums))?;
///     assert_eq!(sums.to_vec()?, [20.0; 32]);
/// }
/// # Ok::<(), chevrons::Error>(())
/// ```
#[macro_export]
macro_rules! ring {
    ($stage:ty; $stages:expr, threads = $threads:expr $(,)?) => {
        $crate::__private::site::ring::<$stage, { $stages }, { $threads }>(|| ())
    };
}

#[doc(hidden)]
#[inline(always)]
#[track_caller]
pub fn ring<'a, S: Stage, const STAGES: usize, const THREADS: usize>(
    site: impl Fn(),
) -> Ring<'a, S, STAGES, THREADS> {
    const { assert!(STAGES >= 2, "a ring needs at least two stages") };
    let threads = block_dim().x;
    assert!(
        threads == THREADS,
        "the ring is for {THREADS} threads, but the block has {threads}"
    );
    Ring {
        base: site::tiles::<false>(const { STAGES * S::BYTES[0] }, &site),
        stages: PhantomData,
    }
}

/// The memory from a [`ring!`](crate::ring), which has an example.
pub struct Ring<'a, S, const STAGES: usize, const THREADS: usize> {
    base: *mut u8,
    stages: PhantomData<(&'a (), S)>,
}

/// A ring that has all but one of its stages on their way.
pub struct Prefetch<'a, S, F, const STAGES: usize, const THREADS: usize> {
    ring: Ring<'a, S, STAGES, THREADS>,
    windows: F,
    /// The next step to copy, and the offset of the stage that it goes to.
    step: usize,
    free: u32,
}

impl<S: Stage, const STAGES: usize, const THREADS: usize> Ring<'_, S, STAGES, THREADS> {
    /// Starts to copy the windows that the function gives for the steps 0, 1 and so on. It is called for
    /// `STAGES - 1` more steps than are read, and should give the same in every thread.
    ///
    /// # Panics
    ///
    /// Unless every thread of the block makes this call, on the same ring. It is a barrier.
    #[inline(always)]
    #[track_caller]
    pub fn prefetch<F: FnMut(usize) -> W, W: Windows<S>>(
        &mut self,
        windows: F,
    ) -> Prefetch<'_, S, F, STAGES, THREADS> {
        // An earlier use may have left copies under way, and readers.
        copy::wait::<0>();
        whole_block(key_of(self.base, 0));
        let ring = Ring {
            base: self.base,
            stages: PhantomData,
        };
        let mut prefetch = Prefetch {
            ring,
            windows,
            step: 0,
            free: 0,
        };
        for _ in each(STAGES - 1) {
            prefetch.copy_next();
        }
        prefetch
    }
}

impl<S: Stage, F: FnMut(usize) -> W, W: Windows<S>, const STAGES: usize, const THREADS: usize>
    Prefetch<'_, S, F, STAGES, THREADS>
{
    /// Waits for the next step's tiles, and starts another copy to the stage that was read last.
    ///
    /// # Panics
    ///
    /// Unless every thread of the block makes this call, on the same ring. It is a barrier.
    #[inline(always)]
    #[track_caller]
    pub fn advance(&mut self) -> S::Tiles<'_> {
        copy::wait_for(const { STAGES - 2 });
        whole_block(key_of(self.ring.base, self.free));
        self.copy_next();
        S::tiles(Start(self.ring.base, self.free))
    }

    #[inline(always)]
    #[track_caller]
    fn copy_next(&mut self) {
        let (windows, to) = ((self.windows)(self.step), Start(self.ring.base, self.free));
        match windows.is_plain() {
            true => windows.copy::<THREADS, true>(to),
            false => windows.copy::<THREADS, false>(to),
        }
        copy::commit();
        let is_last = self.free == const { ((STAGES - 1) * S::BYTES[0]) as u32 };
        self.free = if is_last {
            0
        } else {
            self.free.wrapping_add(S::BYTES[0] as u32)
        };
        self.step = self.step.wrapping_add(1);
    }
}
