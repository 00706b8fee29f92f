//! Stages that one thread fills with bulk loads, and that other warps read.

mod ends;

use super::Accumulator;
use super::number::Sum;
use super::site::{self, on_gpu};
use super::size::{FragmentSize, Size};
use super::stage::sealed::Start;
use super::stage::{Stage, TensorWindows};
use crate::base::type_ref::type_ref_of;
use crate::device::groups::is_unwinding;
use crate::device::marker::{intrinsic, on_device, unroll};
use crate::warpgroup::Products;
use crate::{cluster, thread_idx, warp};
use ends::Ends;
use std::marker::PhantomData;
use std::ops::Range;

/// Some stages of tiles, and the barriers by which a producer hands them to consumers:
/// `pipeline![Tile<bf16, 64, 64>; 4, producer = 128, consumers = 0..128]`.
///
/// The numbers are constants, and count a block's threads. The consumers are whole warps, and there are 1
/// to 16 stages. It gives `(Option<Producer>, Option<Consumer>)`: each thread gets the ends that are its own.
/// It needs [`Feature::Tma`](crate::Feature), and is taken once, like a [`tile!`](crate::tile).
///
/// If one side drops its end, returns or panics, a wait of the other side's that could then never end panics.
///
/// ```
/// use chevrons::{prelude::*, tensor::*};
///
/// #[kernel]
/// fn column_sums(x: TensorMap<f32, 8, 32>, sums: SliceMut<f32>) {
///     let (producer, consumer) = pipeline![Tile<f32, 8, 32>; 2, producer = 32, consumers = 0..32];
///     let steps = x.shape()[0].div_ceil(8);
///     if let Some(mut producer) = producer {
///         (0..steps).for_each(|step| producer.load(x.at([8 * step, 0])));
///     } else if let Some(mut consumer) = consumer {
///         for _ in 0..steps {
///             let stage = consumer.wait();
///             sums[lane_id()] += (0..8).map(|row| stage.tiles().get([row, lane_id()])).sum::<f32>();
///         }
///     }
/// }
///
/// if Device::current()?.supports(Feature::Tma) {
///     let (x, mut sums) = (Buffer::from_slice(&[1.0; 20 * 32])?, Buffer::zeroed(32)?);
///     launch!(column_sums<<<1, 64>>>(x.view([20, 32])?.tensor_map()?, &mut sums))?;
///     assert_eq!(sums.to_vec()?, [20.0; 32]);
/// }
/// # Ok::<(), chevrons::Error>(())
/// ```
#[macro_export]
macro_rules! pipeline {
    ($stage:ty; $stages:expr, producer = $producer:expr, consumers = $consumers:expr $(,)?) => {
        $crate::__private::site::pipeline::<$stage, { $stages }>(
            const { $crate::__private::site::Roles::new($producer, $consumers) },
            || (),
        )
    };
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Roles {
    producer: usize,
    /// The first warp that consumes, and the one after the last.
    first: usize,
    end: usize,
}

impl Roles {
    pub const fn new(producer: usize, Range { start, end }: Range<usize>) -> Roles {
        assert!(
            start < end && (start | end).is_multiple_of(32),
            "the consumers have to be whole warps"
        );
        assert!(
            producer < 1024 && end <= 1024,
            "a block has at most 1024 threads"
        );
        Roles {
            producer,
            first: start / 32,
            end: end / 32,
        }
    }
}

#[doc(hidden)]
#[inline(always)]
#[track_caller]
pub fn pipeline<'a, S: Stage, const STAGES: usize>(
    roles: Roles,
    site: impl Fn(),
) -> (
    Option<Producer<'a, S, STAGES>>,
    Option<Consumer<'a, S, STAGES>>,
) {
    const { assert!(0 < STAGES && STAGES <= 16, "a pipeline has 1 to 16 stages") };
    let (
        header_site,
        Roles {
            producer,
            first,
            end,
        },
    ) = (type_ref_of(&(&site,)), roles);
    let ends = Ends {
        tiles: site::tiles::<false>(const { STAGES * S::BYTES[0] }, &site),
        header: match on_device() {
            true => on_gpu!(
                "pipeline",
                8,
                false,
                header_site,
                (32 * end).wrapping_add(const { 16 * STAGES + 16 }),
                STAGES,
                producer,
                first,
                end,
                const { S::BYTES[2] }
            ),
            false => site::on_cpu(header_site, size_of::<ends::Header>()),
        },
        roles,
        blocks: if S::BYTES[2] > 0 {
            cluster::size() as u32
        } else {
            1
        },
        turn: 0,
    };
    let (is_producer, is_consumer) = (
        thread_idx().x == producer,
        warp::index().wrapping_sub(first) < end - first,
    );
    (
        if is_producer {
            Some(Producer(ends, PhantomData))
        } else {
            None
        },
        if is_consumer {
            Some(Consumer(ends, PhantomData))
        } else {
            None
        },
    )
}

/// The end of a [`pipeline!`](crate::pipeline) that fills its stages.
pub struct Producer<'a, S, const STAGES: usize>(Ends<STAGES>, PhantomData<(&'a (), S)>);

/// The end that reads them. Each lane of each consuming warp has one, and they all read every stage.
pub struct Consumer<'a, S, const STAGES: usize>(Ends<STAGES>, PhantomData<(&'a (), S)>);

/// A stage that has been filled. It is filled again once every consumer has dropped this.
pub struct Full<'a, S, const STAGES: usize> {
    ends: &'a mut Ends<STAGES>,
    stage: PhantomData<S>,
}

impl<S: Stage, const STAGES: usize> Producer<'_, S, STAGES> {
    /// Waits until the consumers have given back the oldest stage, and starts to load the windows into it.
    ///
    /// # Panics
    ///
    /// If a consumer has gone without giving it back.
    #[inline(always)]
    #[track_caller]
    pub fn load<W: TensorWindows<S>>(&mut self, windows: W) {
        W::check();
        assert!(
            self.0.await_room(),
            "a consumer of the pipeline has gone, and will never give back this stage"
        );
        let start = self.0.start::<S>();
        windows.load(start, self.0.fill(S::BYTES[1] as u32));
    }
}

impl<S: Stage, const STAGES: usize> Consumer<'_, S, STAGES> {
    /// Waits until the next stage has been filled.
    ///
    /// # Panics
    ///
    /// If the producer has gone without filling it.
    #[inline(always)]
    #[track_caller]
    pub fn wait(&mut self) -> Full<'_, S, STAGES> {
        self.0.await_stage();
        Full {
            ends: &mut self.0,
            stage: PhantomData,
        }
    }

    /// Adds to `sums` the products that `multiply` starts for each of the next `steps` stages, with `wgmma`.
    ///
    /// Each stage's products go on while the next one's are started, so the tensor cores never pause.
    /// [`warpgroup`](crate::warpgroup) has an example.
    ///
    /// # Panics
    ///
    /// As [`wait`](Self::wait) does, and unless all 128 threads of the warpgroup make this call.
    #[inline(always)]
    #[track_caller]
    pub fn accumulate<'env, T: Sum, const N: usize>(
        &mut self,
        steps: usize,
        sums: Accumulator<T, 16, N>,
        mut multiply: impl for<'stage> FnMut(&mut Products<'stage, 'env, T, N>, S::Tiles<'stage>),
    ) -> Accumulator<T, 16, N>
    where
        Size<N>: FragmentSize,
    {
        const { assert!(STAGES >= 2, "this holds two stages at once") };
        let mut products = Products::new(sums);
        self.0.note_turn(false);
        for step in 0..steps {
            unroll(1);
            self.0.await_stage();
            multiply(&mut products, S::tiles(self.0.start::<S>()));
            products.commit();
            products.wait_for::<1>();
            self.0.previous().release_if(step > 0);
            self.0.advance();
        }
        products.wait_for::<0>();
        self.0.previous().release_if(steps > 0);
        self.0.note_turn(true);
        products.sums()
    }
}

impl<S: Stage, const STAGES: usize> Full<'_, S, STAGES> {
    /// The stage's tiles.
    #[inline(always)]
    pub fn tiles(&self) -> S::Tiles<'_> {
        S::tiles(self.ends.start::<S>())
    }
}

impl<const STAGES: usize> Ends<STAGES> {
    #[inline(always)]
    fn start<S: Stage>(&self) -> Start {
        Start(self.tiles, self.stage().wrapping_mul(S::BYTES[0] as u32))
    }
}

impl<S, const STAGES: usize> Drop for Full<'_, S, STAGES> {
    #[inline(always)]
    fn drop(&mut self) {
        if !is_unwinding() {
            self.ends.release_if(true);
            self.ends.advance();
            self.ends.note_turn(true);
        }
    }
}

impl<S, const STAGES: usize> Drop for Producer<'_, S, STAGES> {
    #[inline(always)]
    fn drop(&mut self) {
        if !is_unwinding() {
            self.0.close();
        }
    }
}

impl<S, const STAGES: usize> Drop for Consumer<'_, S, STAGES> {
    #[inline(always)]
    fn drop(&mut self) {
        if !is_unwinding() {
            self.0.retire();
        }
    }
}
