//! Sums that `wgmma`s are adding to.

use crate::backend::cpu::check::{self, Unit};
use crate::device::groups::{lane, whole_warpgroup};
use crate::device::marker::{arrays, intrinsic, on_device};
use crate::device::tensor::fragment::Arrangement;
use crate::device::tensor::native::{self, Operand, Source};
use crate::device::tensor::place::Place;
use crate::device::unrolled::each;
use crate::tensor::{
    Accumulator, Factor, FragmentSize, Half, MatrixA, Multiplies, Right, Scalar, Size, Sum, Tile,
    Transposed,
};
use crate::warp;
use chevrons_compiler::ir::Product;
use std::marker::PhantomData;

/// The 64 by `K` matrix on the left of a warpgroup's product: a tile, or a reference to each warp's
/// [`MatrixA`] of 16 rows.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the left side of this `wgmma`",
    label = "expected a tile of 64 by {K}, or a `&MatrixA` of 16 by {K}",
    note = "only a tile of `f16` or `bf16` can be transposed here"
)]
pub trait Left<T, const K: usize>: sealed::Left {}

pub(super) mod sealed {
    pub enum Source<'a> {
        Registers(&'a [u32]),
        Shared(super::Place),
    }

    pub trait Left: Copy {
        const IS_TRANSPOSED: bool = false;

        fn source(&self) -> Source<'_>;
    }
}

impl<T: Scalar, const K: usize> Left<T, K> for Tile<'_, T, 64, K> {}
impl<T: Half, const K: usize> Left<T, K> for Transposed<'_, T, 64, K> {}
impl<T: Scalar, const K: usize> Left<T, K> for &MatrixA<T, 16, K> where Size<K>: FragmentSize {}

macro_rules! in_shared_memory {
    ($($tile:ident $is_transposed:literal),*) => {$(
        impl<T: Scalar, const K: usize> sealed::Left for $tile<'_, T, 64, K> {
            const IS_TRANSPOSED: bool = $is_transposed;

            #[inline(always)]
            fn source(&self) -> sealed::Source<'_> {
                sealed::Source::Shared(crate::device::tensor::tile::sealed::Operand::place(*self))
            }
        }
    )*};
}
in_shared_memory!(Tile false, Transposed true);

impl<T: Scalar, const K: usize> sealed::Left for &MatrixA<T, 16, K>
where
    Size<K>: FragmentSize,
{
    #[inline(always)]
    fn source(&self) -> sealed::Source<'_> {
        sealed::Source::Registers(self.words())
    }
}

/// Makes NVRTC have the left side's registers at this point, if it is in registers.
#[inline(always)]
pub(super) fn hold(a: &impl sealed::Left) {
    if let (true, sealed::Source::Registers(words)) = (on_device(), a.source()) {
        for group in each(words.len() / 4) {
            let mut copy = [0u32; 4];
            arrays!("hold"(), in[u32; 4] words[4 * group..].as_ptr(), out[u32; 4] copy.as_mut_ptr());
        }
    }
}

/// The descriptors of a tile whose rows run along K or else `across` it, for each 32 bytes along K. Eight
/// rows are a stride apart, and in the second case panels are the leading offset apart.
#[derive(Clone, Copy)]
struct Descriptors {
    place: Place,
    across: bool,
    /// The low word of the first. It is held, so that each of the others costs one sum.
    start: u32,
}

impl Descriptors {
    #[inline(always)]
    fn of(place: Place, across: bool) -> Descriptors {
        let leading = if across { place.panel >> 4 } else { 1 };
        let mut start = ((place.address(0) & 0x3ffff) >> 4 | leading << 16)
            .wrapping_add(place.corner(0, 0) >> 4);
        arrays!("hold"(), inout[u32; 1] &raw mut start);
        Descriptors {
            place,
            across,
            start,
        }
    }

    #[inline(always)]
    fn at(self, step: usize) -> u64 {
        let place = self.place;
        let later = match self.across {
            true => place.corner(16 * step as u32, 0),
            false => place.corner(0, 32 * step as u32),
        };
        let swizzle = 8u32.wrapping_sub(place.width.trailing_zeros());
        u64::from(swizzle << 30 | place.width >> 1) << 32
            | u64::from(
                self.start
                    .wrapping_add(later.wrapping_sub(place.corner(0, 0)) >> 4),
            )
    }
}

/// Sums that products are being added to, which cannot be read meanwhile.
/// [`Consumer::accumulate`](crate::tensor::Consumer::accumulate) lends them for each stage.
///
/// Factors have to last for `'stage`, as the stage's own tiles do, and all that is borrowed for `'env`.
pub struct Products<'stage, 'env: 'stage, S: Sum, const N: usize>
where
    Size<N>: FragmentSize,
{
    sums: Accumulator<S, 16, N>,
    lifetimes: PhantomData<(*mut &'stage (), *mut &'env ())>,
}

impl<'stage, S: Sum, const N: usize> Products<'stage, '_, S, N>
where
    Size<N>: FragmentSize,
{
    /// Starts to add the product of `a` and `b`.
    ///
    /// # Panics
    ///
    /// Unless all 128 threads of the warpgroup make this call, with the same tiles.
    #[inline(always)]
    #[track_caller]
    pub fn mma<A: Multiplies<B, Sum = S>, B: Factor, const K: usize>(
        &mut self,
        a: impl Left<A, K> + 'stage,
        b: impl Right<B, K, N> + 'stage,
    ) {
        self.start::<A, B, K, _, _>(a, b, true);
    }

    #[inline(always)]
    pub(in crate::device) fn new(sums: Accumulator<S, 16, N>) -> Self {
        Products::unheld(Products::unheld(sums).sums())
    }

    /// For a product that replaces the sums.
    #[inline(always)]
    pub(super) fn unheld(sums: Accumulator<S, 16, N>) -> Self {
        Products {
            sums,
            lifetimes: PhantomData,
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn start<A: Factor, B: Factor, const K: usize, L: Left<A, K>, R: Right<B, K, N>>(
        &mut self,
        a: L,
        b: R,
        accumulates: bool,
    ) {
        let arrangements = const {
            [
                Arrangement::new::<A>(16, K, false),
                Arrangement::new::<B>(N, K, true),
            ]
        };
        let (left, right, across) = (a.source(), b.place(), [L::IS_TRANSPOSED, !R::IS_TRANSPOSED]);
        whole_warpgroup(
            right.key() << 22
                | if let sealed::Source::Shared(place) = left {
                    place.key()
                } else {
                    0
                },
        );
        if !on_device() {
            let left = match left {
                sealed::Source::Registers(words) => Source::Registers(words),
                sealed::Source::Shared(place) => {
                    Source::Shared(own_rows(place, across[0]), across[0])
                }
            };
            let operand = |source, kind, arrangement| Operand {
                source,
                kind,
                arrangement,
            };
            let operands = [
                operand(left, A::KIND, arrangements[0]),
                operand(Source::Shared(right, across[1]), B::KIND, arrangements[1]),
            ];
            note_reads(&operands);
            return native::multiply(self.sums.sums_mut(), operands);
        }
        hold(&a);
        let right = Descriptors::of(right, across[1]);
        let described = match left {
            sealed::Source::Shared(place) => Descriptors::of(place, across[0]),
            sealed::Source::Registers(_) => right,
        };
        intrinsic!("wgmma_fence"(0u32));
        for step in each(arrangements[0].bytes / 32) {
            let form = Product {
                factors: [A::KIND, B::KIND],
                transposed: across,
                accumulates: accumulates || step > 0,
            }
            .bits();
            let (right, sums) = (right.at(step), self.sums.sums_mut().as_mut_ptr());
            match left {
                sealed::Source::Shared(_) => {
                    arrays!("wgmma"(form, right, described.at(step)), inout[S; N / 2] sums)
                }
                sealed::Source::Registers(words) => {
                    arrays!("wgmma_from_registers"(form, right), in[u32; 4] words[4 * step..].as_ptr(), inout[S; N / 2] sums);
                }
            }
        }
    }

    /// Makes a group of the warpgroup's products since its last group.
    #[inline(always)]
    #[track_caller]
    pub(in crate::device) fn commit(&mut self) {
        whole_warpgroup(0);
        match on_device() {
            true => intrinsic!("wgmma_commit"(0u32)),
            false => check::commit(Unit::Wgmma),
        }
    }

    /// Waits for all but the latest `PENDING` groups.
    #[inline(always)]
    #[track_caller]
    pub(in crate::device) fn wait_for<const PENDING: usize>(&mut self) {
        whole_warpgroup(0);
        match on_device() {
            true => intrinsic!("wgmma_wait"(PENDING as u32)),
            false => check::finish(Unit::Wgmma, PENDING),
        }
    }

    /// The sums, to which no product is being added.
    #[inline(always)]
    pub(in crate::device) fn sums(&self) -> Accumulator<S, 16, N> {
        let mut sums = self.sums;
        if on_device() {
            arrays!("hold"(), inout[S; N / 2] sums.sums_mut().as_mut_ptr());
        }
        sums
    }
}

/// The 16 rows of A that the calling warp multiplies.
fn own_rows(place: Place, across: bool) -> Place {
    let first = 16 * (warp::index() as u32 % 4);
    if across {
        place.part(0, 2 * first)
    } else {
        place.part(first, 0)
    }
}

#[track_caller]
fn note_reads(operands: &[Operand<'_>; 2]) {
    for Operand {
        source,
        arrangement: it,
        ..
    } in operands.iter().filter(|_| lane() == 0)
    {
        match *source {
            Source::Shared(place, true) => place.note(Unit::Wgmma, it.bytes / 2, 2 * it.lines),
            Source::Shared(place, false) => place.note(Unit::Wgmma, it.lines, it.bytes),
            Source::Registers(_) => {}
        }
    }
}
