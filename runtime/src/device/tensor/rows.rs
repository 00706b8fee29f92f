//! A number for each row of an accumulator, as a softmax needs.

use super::accumulator::Accumulator;
use super::number::Sum;
use super::size::{Each, FragmentSize, Size};
use crate::device::groups::{lane, whole_warp};
use crate::device::unrolled::each;
use crate::{ViewMut, warp};
use std::mem::MaybeUninit;
use std::{ptr, slice};

/// A number for each of the `M` rows of an [`Accumulator`]. The four lanes that share a row each have a copy.
///
/// ```
/// use chevrons::{prelude::*, tensor::*};
///
/// #[kernel]
/// fn softmax(x: View<f32, 2>, y: ViewMut<f32, 2>) {
///     let x = Accumulator::<f32, 16, 16>::read(x.at([0, 0]));
///     let powers = x.map_rows(&x.reduce_rows(f32::max), |x, most| (x - most).exp());
///     let totals = powers.reduce_rows(|a, b| a + b);
///     powers.map_rows(&totals, |power, total| power / total).store(y, [0, 0]);
/// }
///
/// let (x, mut y) = (Buffer::from_slice(&[3.0; 256])?, Buffer::zeroed(256)?);
/// launch!(softmax<<<1, 32>>>(x.view([16, 16])?, y.view_mut([16, 16])?))?;
/// assert_eq!(y.to_vec()?, [0.0625; 256]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Rows<S: Sum, const M: usize>(Each<[S; 2], M>)
where
    Size<M>: FragmentSize;

impl<S: Sum, const M: usize> Rows<S, M>
where
    Size<M>: FragmentSize,
{
    /// The same number for every row.
    #[inline(always)]
    pub fn splat(value: S) -> Self {
        Rows::by_index(
            #[inline(always)]
            |_| value,
        )
    }

    /// A function of each row's index.
    #[inline(always)]
    #[track_caller]
    pub fn from_fn(mut f: impl FnMut(usize) -> S) -> Self {
        let first = lane() as usize >> 2;
        Rows::by_index(
            #[inline(always)]
            |index| f((8 * index) | first),
        )
    }

    /// A function of each number.
    #[inline(always)]
    pub fn map<U: Sum>(&self, mut f: impl FnMut(S) -> U) -> Rows<U, M> {
        Rows::by_index(
            #[inline(always)]
            |index| f(self.values()[index]),
        )
    }

    /// A function of each number, and of `other`'s for the same row.
    #[inline(always)]
    pub fn zip_map<T: Sum, U: Sum>(
        &self,
        other: &Rows<T, M>,
        mut f: impl FnMut(S, T) -> U,
    ) -> Rows<U, M> {
        Rows::by_index(
            #[inline(always)]
            |index| f(self.values()[index], other.values()[index]),
        )
    }

    /// Writes it to `to` from the index `first` on, as far as that reaches.
    #[inline(always)]
    #[track_caller]
    pub fn store(&self, to: ViewMut<'_, S, 1>, first: usize) {
        for index in each(M / 8) {
            let row = first.saturating_add((8 * index) | lane() as usize >> 2);
            if lane().is_multiple_of(4) && row < to.len() {
                // SAFETY: it is an element of a view.
                unsafe { crate::device::access::store(to.element([row]), self.values()[index]) };
            }
        }
    }

    #[inline(always)]
    fn by_index(mut f: impl FnMut(usize) -> S) -> Self {
        let mut made = MaybeUninit::<Self>::uninit();
        // SAFETY: it is only so many numbers, and each is written.
        unsafe {
            for index in each(M / 8) {
                made.as_mut_ptr().cast::<S>().add(index).write(f(index));
            }
            made.assume_init()
        }
    }

    #[inline(always)]
    fn values(&self) -> &[S] {
        // SAFETY: it is only so many numbers.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), M / 8) }
    }
}

impl<S: Sum, const M: usize, const N: usize> Accumulator<S, M, N>
where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize,
{
    /// Combines the numbers of each row with an associative and commutative function. The order is the
    /// same on every device.
    ///
    /// # Panics
    ///
    /// Unless all 32 lanes of the warp make this call.
    #[inline(always)]
    #[track_caller]
    pub fn reduce_rows(&self, combine: impl Fn(S, S) -> S) -> Rows<S, M> {
        let mut rows = Rows::<S, M>::by_index(
            #[inline(always)]
            |index| {
                let own = &self.sums()[index / 2 * (N / 2) + index % 2 * 2..];
                let [mut even, mut odd] = [own[0], own[1]];
                for step in each(N / 8 - 1) {
                    [even, odd] = [
                        combine(even, own[4 * step + 4]),
                        combine(odd, own[4 * step + 5]),
                    ];
                }
                combine(even, odd)
            },
        );
        for bits in each(2) {
            whole_warp(0);
            let mut others = rows;
            for index in each(M / 8) {
                let other = warp::whole_shuffle_xor(rows.values()[index], 1 << bits);
                // SAFETY: it has so many numbers.
                unsafe {
                    ptr::from_mut(&mut others)
                        .cast::<S>()
                        .add(index)
                        .write(other)
                };
            }
            rows = rows.zip_map(&others, &combine);
        }
        rows
    }

    /// A function of each number, and of its row's in `rows`.
    #[inline(always)]
    pub fn map_rows<T: Sum, U: Sum>(
        &self,
        rows: &Rows<T, M>,
        mut f: impl FnMut(S, T) -> U,
    ) -> Accumulator<U, M, N> {
        Accumulator::by_index(
            #[inline(always)]
            |index| {
                f(
                    self.sums()[index],
                    rows.values()[index / (N / 2) * 2 + index / 2 % 2],
                )
            },
        )
    }
}
