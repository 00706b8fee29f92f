//! The tiles of one stage of a ring or a pipeline, and what each is filled from.

use super::bulk::{self, Mbarrier};
use super::copy;
use super::map::TensorWindow;
use super::number::Scalar;
use super::place::ALIGNMENT;
use super::tile::Tile;
use super::window::Window;
use crate::cluster;
use std::marker::PhantomData;

/// In the stage of a [`pipeline!`](crate::pipeline), a tile that every block of the cluster gets.
///
/// Each block's producer loads an equal share of its rows, in the order of their ranks, and that share goes
/// to all the blocks. The consumers see a plain [`Tile`].
pub struct Multicast<T>(PhantomData<T>);

/// What one stage holds: a [`Tile`], a [`Multicast`] one, or a tuple of up to four of those.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a `Tile`, or a tuple of up to four")]
pub trait Stage: sealed::Stage {
    /// The tiles as their readers get them.
    type Tiles<'a>: Copy;

    #[doc(hidden)]
    fn tiles<'a>(_: sealed::Start) -> Self::Tiles<'a>;
}

/// A [`Window`] for each tile of the stage `S`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot fill the stage `{S}`",
    label = "expected a `view.at([row, column])` for each tile, of the same type of number"
)]
pub trait Windows<S>: sealed::Windows<S> {}

/// A [`TensorWindow`] for each tile of the stage `S`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot fill the stage `{S}`",
    label = "expected a `map.at([row, column])` for each tile, from a map of the same type and shape"
)]
pub trait TensorWindows<S>: sealed::TensorWindows<S> {}

pub(super) mod sealed {
    /// A site's memory, and the offset of a stage or a tile in it.
    #[derive(Clone, Copy)]
    pub struct Start(pub(in super::super) *mut u8, pub(in super::super) u32);

    pub trait Stage {
        /// The bytes that it takes, that are loaded into it, and that are multicast.
        const BYTES: [usize; 3];
    }

    pub trait Windows<S>: Copy {
        fn is_plain(self) -> bool;
        #[track_caller]
        fn copy<const THREADS: usize, const PLAIN: bool>(self, to: Start);
    }

    pub trait TensorWindows<S>: Copy {
        /// Panics if `load` would be wrong, which itself never does.
        #[track_caller]
        fn check() {}
        #[track_caller]
        fn load(self, to: Start, barrier: super::Mbarrier<'_>);
    }
}
use sealed::Start;

impl Start {
    /// The start of an `S` that is here, with this moved past it.
    #[inline(always)]
    fn take<S: Stage>(&mut self) -> Start {
        let next = Start(self.0, self.1.wrapping_add(S::BYTES[0] as u32));
        std::mem::replace(self, next)
    }
}

impl<T: Scalar, const R: usize, const C: usize> sealed::Stage for Tile<'_, T, R, C> {
    const BYTES: [usize; 3] = [
        (R * C * size_of::<T>()).next_multiple_of(ALIGNMENT),
        R * C * size_of::<T>(),
        0,
    ];
}

impl<T: Scalar, const R: usize, const C: usize> sealed::Stage for Multicast<Tile<'_, T, R, C>> {
    const BYTES: [usize; 3] = {
        let [room, loaded, _] = Tile::<T, R, C>::BYTES;
        [room, loaded, loaded]
    };
}

macro_rules! single_tiles {
    ($($stage:ty),*) => {$(
        impl<T: Scalar, const R: usize, const C: usize> Stage for $stage {
            type Tiles<'a> = Tile<'a, T, R, C>;

            #[inline(always)]
            fn tiles<'a>(Start(base, offset): Start) -> Tile<'a, T, R, C> {
                Tile::at(base, offset)
            }
        }
    )*};
}
single_tiles!(Tile<'_, T, R, C>, Multicast<Tile<'_, T, R, C>>);

impl<T: Scalar, const R: usize, const C: usize> Windows<Tile<'_, T, R, C>> for Window<'_, T> {}

impl<T: Scalar, const R: usize, const C: usize> sealed::Windows<Tile<'_, T, R, C>>
    for Window<'_, T>
{
    #[inline(always)]
    fn is_plain(self) -> bool {
        copy::is_plain::<T, R, C>(self)
    }

    #[inline(always)]
    fn copy<const THREADS: usize, const PLAIN: bool>(self, Start(base, offset): Start) {
        match PLAIN {
            true => copy::plain::<THREADS, T, R, C>(Tile::at(base, offset), self),
            false => copy::ragged::<THREADS, T, R, C>(Tile::at(base, offset), self),
        }
    }
}

impl<T: Scalar, const R: usize, const C: usize, const D: usize> TensorWindows<Tile<'_, T, R, C>>
    for TensorWindow<'_, T, R, C, D>
{
}

impl<T: Scalar, const R: usize, const C: usize, const D: usize>
    sealed::TensorWindows<Tile<'_, T, R, C>> for TensorWindow<'_, T, R, C, D>
{
    #[inline(always)]
    fn load(self, Start(base, offset): Start, barrier: Mbarrier<'_>) {
        bulk::start_load(
            Tile::<T, R, C>::at(base, offset).place,
            self,
            barrier,
            0,
            true,
        );
    }
}

impl<T: Scalar, const R: usize, const SHARE: usize, const C: usize, const D: usize>
    TensorWindows<Multicast<Tile<'_, T, R, C>>> for TensorWindow<'_, T, SHARE, C, D>
{
}

impl<T: Scalar, const R: usize, const SHARE: usize, const C: usize, const D: usize>
    sealed::TensorWindows<Multicast<Tile<'_, T, R, C>>> for TensorWindow<'_, T, SHARE, C, D>
{
    #[inline(always)]
    fn check() {
        let blocks = cluster::size();
        assert!(
            SHARE * blocks == R,
            "the tile has {R} rows, but each of {blocks} blocks loads {SHARE}"
        );
    }

    #[inline(always)]
    fn load(self, Start(base, offset): Start, barrier: Mbarrier<'_>) {
        let place = Tile::<T, R, C>::at(base, offset)
            .place
            .part(cluster::rank().wrapping_mul(SHARE) as u32, 0);
        let everyone = if R == SHARE {
            0
        } else {
            (1 << (R / SHARE)) - 1
        };
        bulk::start_load(place, self, barrier, everyone, true);
    }
}

macro_rules! tuples {
    ($([$($tile:ident $window:ident $index:tt),*])*) => {$(
        impl<$($tile: Stage),*> sealed::Stage for ($($tile,)*) {
            const BYTES: [usize; 3] = [0 $(+ $tile::BYTES[0])*, 0 $(+ $tile::BYTES[1])*, 0 $(+ $tile::BYTES[2])*];
        }

        impl<$($tile: Stage),*> Stage for ($($tile,)*) {
            type Tiles<'a> = ($($tile::Tiles<'a>,)*);

            #[inline(always)]
            fn tiles<'a>(mut start: Start) -> Self::Tiles<'a> {
                ($($tile::tiles(start.take::<$tile>()),)*)
            }
        }

        impl<$($tile: Stage, $window: Windows<$tile>),*> Windows<($($tile,)*)> for ($($window,)*) {}

        impl<$($tile: Stage, $window: Windows<$tile>),*> sealed::Windows<($($tile,)*)> for ($($window,)*) {
            #[inline(always)]
            fn is_plain(self) -> bool {
                $(self.$index.is_plain())&*
            }

            #[inline(always)]
            fn copy<const THREADS: usize, const PLAIN: bool>(self, mut to: Start) {
                $(self.$index.copy::<THREADS, PLAIN>(to.take::<$tile>());)*
            }
        }

        impl<$($tile: Stage, $window: TensorWindows<$tile>),*> TensorWindows<($($tile,)*)> for ($($window,)*) {}

        impl<$($tile: Stage, $window: TensorWindows<$tile>),*> sealed::TensorWindows<($($tile,)*)> for ($($window,)*) {
            #[inline(always)]
            fn check() {
                $($window::check();)*
            }

            #[inline(always)]
            fn load(self, mut to: Start, barrier: Mbarrier<'_>) {
                $(self.$index.load(to.take::<$tile>(), barrier);)*
            }
        }
    )*};
}
tuples!([A W 0, B X 1] [A W 0, B X 1, C Y 2] [A W 0, B X 1, C Y 2, D Z 3]);
