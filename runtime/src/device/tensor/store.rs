//! Writing an accumulator to a matrix in global memory, or to a tile.

use super::accumulator::{Accumulator, position};
use super::number::{FromSum, Sum};
use super::place::{Place, proxy_fence};
use super::size::{FragmentSize, Size};
use super::tile::TileMut;
use crate::ViewMut;
use crate::device::access::store;
use crate::device::groups::lane;
use crate::device::unrolled::each;

impl<S: Sum, const M: usize, const N: usize> Accumulator<S, M, N>
where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize,
{
    /// Writes it to a matrix from a row and a column on, and leaves out what lies beyond the edges.
    #[inline(always)]
    #[track_caller]
    pub fn store<T: FromSum<S>>(&self, to: ViewMut<'_, T, 2>, at: [usize; 2]) {
        let (lane, shape, [down, across]) = (lane(), to.shape(), to.strides());
        let (rows, columns) = (
            shape[0].saturating_sub(at[0]),
            shape[1].saturating_sub(at[1]),
        );
        let distance = |[row, column]: [usize; 2], across: usize| {
            row.wrapping_mul(down)
                .wrapping_add(column.wrapping_mul(across))
        };
        let corner = to.start().wrapping_add(distance(at, across));
        let own = position(0, N, lane);
        let in_pairs =
            (across == 1) & down.is_multiple_of(2) & corner.cast::<T::Pair>().is_aligned();
        if in_pairs & (rows >= M) & (columns >= N) {
            let first = corner.wrapping_add(distance(own, 1));
            for index in each(Self::LEN / 2) {
                let pair = first.wrapping_add(distance(position(2 * index, N, 0), 1));
                // SAFETY: it is two elements of a view, and aligned.
                unsafe {
                    store(
                        pair.cast(),
                        T::pair(self.sums()[2 * index], self.sums()[2 * index + 1]),
                    )
                };
            }
            return;
        }
        let first = corner.wrapping_add(distance(own, across));
        let (rows, columns) = (
            rows.saturating_sub(own[0]).min(M) as u32,
            columns.saturating_sub(own[1]).min(N) as u32,
        );
        for index in each(Self::LEN) {
            let [row, column] = position(index, N, 0);
            if ((row as u32) < rows) & ((column as u32) < columns) {
                // SAFETY: it is an element of a view.
                unsafe {
                    store(
                        first.wrapping_add(distance([row, column], across)),
                        T::one(self.sums()[index]),
                    )
                };
            }
        }
    }

    /// Writes the pair of sums from an even index on to a tile, whose corner stands for `corner`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn store_pair<T: FromSum<S>>(&self, index: usize, to: Place, corner: [usize; 2]) {
        let ([row, column], size) = (position(index, N, 0), size_of::<T>() as u32);
        let own = [lane() >> 2, ((lane() & 3) << 1).wrapping_mul(size)];
        let offset = to.offset(
            own,
            [(row - corner[0]) as u32, (column - corner[1]) as u32 * size],
        );
        // SAFETY: the caller's tile has that place, which is aligned for a pair.
        unsafe {
            store(
                to.pointer(offset).cast(),
                T::pair(self.sums()[index], self.sums()[index + 1]),
            )
        };
    }
}

impl<T: super::Scalar, const M: usize, const N: usize> TileMut<'_, T, M, N>
where
    Size<M>: FragmentSize,
    Size<N>: FragmentSize,
{
    /// Fills it with a warp's sums. Each lane writes its own.
    #[inline(always)]
    #[track_caller]
    pub fn store<S: Sum>(&mut self, sums: &Accumulator<S, M, N>)
    where
        T: FromSum<S>,
    {
        for index in each(M * N / 64) {
            sums.store_pair::<T>(2 * index, self.0.place, [0, 0]);
        }
        proxy_fence();
    }
}
