//! Matrices in shared memory.

use super::number::{Half, Scalar};
use super::place::{Place, check_shape, proxy_fence};
use super::site;
use crate::device::access::{load, store};
use std::marker::PhantomData;

/// A matrix in the block's shared memory, as a [`TileMut`](crate::tensor::TileMut) that starts zeroed:
/// `tile![bf16; 64, 128]` has 64 rows of 128.
///
/// The rows are a multiple of 8, and each has 32 or 64 bytes, or a multiple of 128. Tiles do not count
/// towards the 48 KiB of static shared memory, and a launch gives no size for them. A kernel is refused if
/// a thread can come to the same `tile!` twice.
///
/// ```
/// use chevrons::{prelude::*, tensor::*};
///
/// #[kernel]
/// fn transpose(values: ViewMut<f32, 2>) {
///     let (mut tile, t) = (tile![f32; 8, 8], thread_idx().x);
///     tile.set([t / 8, t % 8], values[[t / 8, t % 8]]);
///     sync_threads();
///     values[[t / 8, t % 8]] = tile.view().get([t % 8, t / 8]);
/// }
///
/// let mut values = Buffer::from_slice(&Vec::from_iter((0..64).map(|i| i as f32)))?;
/// launch!(transpose<<<1, 64>>>(values.view_mut([8, 8])?))?;
/// assert_eq!(values.to_vec()?[..3], [0.0, 8.0, 16.0]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[macro_export]
macro_rules! tile {
    ($element:ty; $rows:expr, $columns:expr $(,)?) => {
        $crate::__private::site::tile::<$element, { $rows }, { $columns }>(|| ())
    };
}

#[doc(hidden)]
#[inline(always)]
#[track_caller]
pub fn tile<'a, T: Scalar, const R: usize, const C: usize>(
    site: impl Fn(),
) -> TileMut<'a, T, R, C> {
    TileMut(Tile::at(
        site::tiles::<true>(const { R * C * size_of::<T>() }, &site),
        0,
    ))
}

/// `R` rows of `C` numbers in shared memory, to read. They are swizzled, so that no use of them by a
/// fragment has a bank conflict.
#[derive(Clone, Copy)]
pub struct Tile<'a, T, const R: usize, const C: usize> {
    pub(in crate::device) place: Place,
    memory: PhantomData<(&'a (), T)>,
}

/// A tile of `C` rows seen as its transpose, which has `R`.
#[derive(Clone, Copy)]
pub struct Transposed<'a, T, const R: usize, const C: usize>(Tile<'a, T, C, R>);

/// A tile that threads write, from [`tile!`](crate::tile).
///
/// Each thread has its own, so threads can race on the memory, as they can on a `SliceMut`. The checked
/// device finds that.
pub struct TileMut<'a, T, const R: usize, const C: usize>(pub(super) Tile<'a, T, R, C>);

impl<'a, T: Scalar, const R: usize, const C: usize> Tile<'a, T, R, C> {
    /// A whole tile at an offset in a site's memory.
    #[inline(always)]
    pub(super) fn at(base: *mut u8, start: u32) -> Self {
        const { check_shape(R, C * size_of::<T>()) };
        let place = Place::new(base, start, R, const { C * size_of::<T>() });
        Tile {
            place,
            memory: PhantomData,
        }
    }

    /// One of the smaller tiles that this one can be cut into: the `i`th from the top and the `j`th from
    /// the left. Their shape, which rustc can often infer, has to divide this one's.
    ///
    /// # Panics
    ///
    /// If there is no such part.
    #[inline(always)]
    #[track_caller]
    pub fn part<const ROWS: usize, const COLUMNS: usize>(
        self,
        [i, j]: [usize; 2],
    ) -> Tile<'a, T, ROWS, COLUMNS> {
        const {
            check_shape(ROWS, COLUMNS * size_of::<T>());
            assert!(
                R.is_multiple_of(ROWS) && C.is_multiple_of(COLUMNS),
                "a part's shape has to divide its tile's"
            );
        };
        let (down, across) = (R / ROWS, C / COLUMNS);
        assert!(
            i < down && j < across,
            "there is no part [{i}, {j}] in a tile of {down} by {across} parts"
        );
        let byte = j.wrapping_mul(const { COLUMNS * size_of::<T>() });
        Tile {
            place: self.place.part(i.wrapping_mul(ROWS) as u32, byte as u32),
            memory: PhantomData,
        }
    }

    /// The same numbers, with rows for columns. Nothing is moved.
    #[inline(always)]
    pub fn transpose(self) -> Transposed<'a, T, C, R> {
        Transposed(self)
    }

    /// The number in a row and a column.
    ///
    /// # Panics
    ///
    /// If either is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: [usize; 2]) -> T {
        // SAFETY: it is in the tile, and any bits are a number.
        unsafe { load(self.element(index)) }
    }

    #[inline(always)]
    #[track_caller]
    fn element(self, [row, column]: [usize; 2]) -> *mut T {
        assert!(
            row < R && column < C,
            "index out of bounds: the tile is {R} by {C} but the index is [{row}, {column}]"
        );
        let byte = column.wrapping_mul(size_of::<T>());
        self.place
            .pointer(self.place.offset_of(row as u32, byte as u32))
            .cast()
    }
}

impl<T: Scalar, const R: usize, const C: usize> TileMut<'_, T, R, C> {
    /// The same numbers, to read or to multiply.
    #[inline(always)]
    pub fn view(&self) -> Tile<'_, T, R, C> {
        self.0
    }

    /// Like [`Tile::part`], to write.
    #[inline(always)]
    #[track_caller]
    pub fn part<const ROWS: usize, const COLUMNS: usize>(
        &mut self,
        index: [usize; 2],
    ) -> TileMut<'_, T, ROWS, COLUMNS> {
        TileMut(self.0.part(index))
    }

    /// Writes the number in a row and a column.
    ///
    /// # Panics
    ///
    /// If either is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn set(&mut self, index: [usize; 2], value: T) {
        // SAFETY: it is in the tile.
        unsafe { store(self.0.element(index), value) };
        proxy_fence();
    }
}

/// A tile that can be the `M` by `K` matrix on the left of a product.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the left side of this product",
    label = "expected a tile of `{T}`, {M} by {K}",
    note = "only a tile of `f16` or `bf16` can be transposed here"
)]
pub trait Left<T, const M: usize, const K: usize>: sealed::Operand {}

/// A tile that can be the `K` by `N` matrix on the right of a product.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the right side of this product",
    label = "expected a tile of `{T}`, {K} by {N}",
    note = "for a tile that is stored as N by K, write `tile.transpose()`; only `f16` and `bf16` can be stored the other way"
)]
pub trait Right<T, const K: usize, const N: usize>: sealed::Operand {}

pub(in crate::device) mod sealed {
    pub trait Operand: Copy {
        const IS_TRANSPOSED: bool;

        fn place(self) -> super::Place;
    }
}

impl<T: Scalar, const R: usize, const C: usize> sealed::Operand for Tile<'_, T, R, C> {
    const IS_TRANSPOSED: bool = false;

    #[inline(always)]
    fn place(self) -> Place {
        self.place
    }
}

impl<T: Scalar, const R: usize, const C: usize> sealed::Operand for Transposed<'_, T, R, C> {
    const IS_TRANSPOSED: bool = true;

    #[inline(always)]
    fn place(self) -> Place {
        self.0.place
    }
}

impl<T: Scalar, const M: usize, const K: usize> Left<T, M, K> for Tile<'_, T, M, K> {}
impl<T: Half, const M: usize, const K: usize> Left<T, M, K> for Transposed<'_, T, M, K> {}
impl<T: Half, const K: usize, const N: usize> Right<T, K, N> for Tile<'_, T, K, N> {}
impl<T: Scalar, const K: usize, const N: usize> Right<T, K, N> for Transposed<'_, T, K, N> {}
