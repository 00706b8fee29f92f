//! The sums of a warp's products.

use super::fragment::{MatrixA, MatrixB};
use super::native::{self, Operand, Source};
use super::number::{Factor, Half, Multiplies, Sum};
use super::size::{Blocks, FragmentSize, Size};
use super::window::Window;
use crate::device::groups::{lane, whole_warp};
use crate::device::marker::{arrays, on_device};
use crate::device::unrolled::each;
use chevrons_compiler::ir::Product;
use std::mem::MaybeUninit;
use std::{ptr, slice};

/// An `M` by `N` matrix of `f32` or `i32`, spread over the registers of a warp.
///
/// Each lane holds some of the numbers, and the methods that take a function call it on those. So all
/// lanes should make the same calls. [The module](super) has an example.
#[derive(Clone, Copy)]
pub struct Accumulator<S: Sum, const M: usize, const N: usize>(Blocks<[S; 8], M, N>)
where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize;

/// The row and the column of a lane's sum. Of each 16 by 8 it has two neighbours, and the two below
/// them by eight rows.
#[inline(always)]
pub(super) fn position(index: usize, columns: usize, lane: u32) -> [usize; 2] {
    let (eights, lane) = (index / 4, lane as usize);
    let row = (eights / (columns / 8) * 16) | ((index & 2) * 4);
    let column = (eights % (columns / 8) * 8) | (index & 1);
    [row | lane >> 2, column | (lane & 3) << 1]
}

impl<S: Sum, const M: usize, const N: usize> Accumulator<S, M, N>
where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize,
{
    /// The numbers that a lane has.
    pub(in crate::device) const LEN: usize = M * N / 32;

    /// All zeros.
    #[inline(always)]
    pub fn zero() -> Self {
        // SAFETY: it is only numbers.
        unsafe { MaybeUninit::zeroed().assume_init() }
    }

    /// A function of each number's row and column.
    #[inline(always)]
    #[track_caller]
    pub fn from_fn(mut f: impl FnMut([usize; 2]) -> S) -> Self {
        Self::zero().map_indexed(
            #[inline(always)]
            |_, at| f(at),
        )
    }

    /// Reads it from global memory.
    #[inline(always)]
    #[track_caller]
    pub fn read(window: Window<'_, S>) -> Self {
        Self::from_fn(
            #[inline(always)]
            |[row, column]| window.get(row, column),
        )
    }

    /// Adds the product of `a` and `b`. Integers wrap.
    ///
    /// A GPU's order and rounding of float sums are unspecified. The CPU sums each call's terms in `f64`, and
    /// rounds once.
    ///
    /// # Panics
    ///
    /// Unless all 32 lanes of the warp make this call.
    #[inline(always)]
    #[track_caller]
    pub fn mma<A, B, const K: usize>(&mut self, a: &MatrixA<A, M, K>, b: &MatrixB<B, K, N>)
    where
        A: Multiplies<B, Sum = S>,
        B: Factor,
        Size<K>: FragmentSize,
    {
        whole_warp(const { (M << 20 | N << 10 | K) as u64 });
        let arrangements = [
            MatrixA::<A, M, K>::ARRANGEMENT,
            MatrixB::<B, K, N>::ARRANGEMENT,
        ];
        if !on_device() {
            let operand = |words, kind, arrangement| Operand {
                source: Source::Registers(words),
                kind,
                arrangement,
            };
            let operands = [
                operand(a.words(), A::KIND, arrangements[0]),
                operand(b.words(), B::KIND, arrangements[1]),
            ];
            return native::multiply(self.sums_mut(), operands);
        }
        let form = const {
            Product {
                factors: [A::KIND, B::KIND],
                transposed: [false; 2],
                accumulates: true,
            }
            .bits()
        };
        let steps = arrangements[0].bytes / 32;
        for step in each(steps) {
            for i in each(M / 16) {
                for j in each(N / 8) {
                    let left = &a.words()[4 * (i * steps + step)];
                    let right = &b.words()[4 * (j / 2 * steps + step) + j % 2 * 2];
                    let sums = self.sums_mut()[4 * (i * (N / 8) + j)..].as_mut_ptr();
                    arrays!("mma"(form), in[u32; 4] ptr::from_ref(left), in[u32; 2] ptr::from_ref(right), inout[S; 4] sums);
                }
            }
        }
    }

    /// A function of each number.
    #[inline(always)]
    pub fn map<U: Sum>(&self, mut f: impl FnMut(S) -> U) -> Accumulator<U, M, N> {
        Accumulator::by_index(
            #[inline(always)]
            |index| f(self.sums()[index]),
        )
    }

    /// A function of each number, and of its row and column.
    #[inline(always)]
    #[track_caller]
    pub fn map_indexed<U: Sum>(
        &self,
        mut f: impl FnMut(S, [usize; 2]) -> U,
    ) -> Accumulator<U, M, N> {
        let lane = lane();
        Accumulator::by_index(
            #[inline(always)]
            |index| f(self.sums()[index], position(index, N, lane)),
        )
    }

    /// A function of each number, and of that in the same place in `other`.
    #[inline(always)]
    pub fn zip_map<T: Sum, U: Sum>(
        &self,
        other: &Accumulator<T, M, N>,
        mut f: impl FnMut(S, T) -> U,
    ) -> Accumulator<U, M, N> {
        Accumulator::by_index(
            #[inline(always)]
            |index| f(self.sums()[index], other.sums()[index]),
        )
    }

    #[inline(always)]
    pub(super) fn by_index(mut f: impl FnMut(usize) -> S) -> Self {
        let mut made = Self::zero();
        for index in each(Self::LEN) {
            made.sums_mut()[index] = f(index);
        }
        made
    }

    #[inline(always)]
    pub(in crate::device) fn sums(&self) -> &[S] {
        // SAFETY: it is only so many numbers.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), Self::LEN) }
    }

    #[inline(always)]
    pub(in crate::device) fn sums_mut(&mut self) -> &mut [S] {
        // SAFETY: as above.
        unsafe { slice::from_raw_parts_mut(ptr::from_mut(self).cast(), Self::LEN) }
    }
}

impl<const M: usize, const N: usize> Accumulator<f32, M, N>
where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize,
{
    /// Rounds it to 16 bits, as the left side of another product. No number changes lanes.
    #[inline(always)]
    pub fn to_matrix_a<T: Half>(&self) -> MatrixA<T, M, N> {
        let mut matrix = MatrixA::zero();
        for index in each(Self::LEN / 2) {
            let pair = T::pair(self.sums()[2 * index], self.sums()[2 * index + 1]);
            // SAFETY: a pair of 16-bit floats is a word.
            matrix.words_mut()[index] = unsafe { std::mem::transmute_copy(&pair) };
        }
        matrix
    }
}
