//! Tensor maps, as kernels see them.

use super::number::Scalar;
use super::place::Place;
use crate::backend::Descriptor;
use crate::backend::cpu::check::{self, Unit};
use crate::device::unrolled::each;
use crate::device::view::Axes;
use std::marker::PhantomData;

/// The longest that an axis can be. A coordinate beyond that stays out of bounds, with room to add to it.
pub(crate) const LONGEST: usize = (1 << 31) - (1 << 20);

/// An array of `D` dimensions from which the TMA unit loads tiles of `R` by `C`, along its last two axes.
///
/// A launch passes [`view.tensor_map()?`](crate::BufferView::tensor_map) for it. [`pipeline!`](crate::pipeline)
/// has an example.
#[derive(Clone, Copy)]
pub struct TensorMap<'a, T, const R: usize, const C: usize, const D: usize = 2> {
    /// It is used only on a GPU, and `start` only on the CPU.
    descriptor: *const Descriptor,
    start: *mut T,
    axes: Axes<D>,
    memory: PhantomData<&'a [T]>,
}

/// The same to store tiles to, for which a launch passes [`view.tensor_map_mut()?`](crate::BufferViewMut::tensor_map_mut).
#[derive(Clone, Copy)]
pub struct TensorMapMut<'a, T, const R: usize, const C: usize, const D: usize = 2>(
    pub(crate) TensorMap<'a, T, R, C, D>,
);

/// A tile's worth of a [`TensorMap`]. What lies beyond the array's edges reads as zero.
#[derive(Clone, Copy)]
pub struct TensorWindow<'a, T, const R: usize, const C: usize, const D: usize = 2> {
    map: TensorMap<'a, T, R, C, D>,
    at: [u32; D],
}

/// A tile's worth of a [`TensorMapMut`]. What lies beyond the array's edges is not written.
#[derive(Clone, Copy)]
pub struct TensorWindowMut<'a, T, const R: usize, const C: usize, const D: usize = 2>(
    pub(super) TensorWindow<'a, T, R, C, D>,
);

impl<'a, T, const R: usize, const C: usize, const D: usize> TensorMap<'a, T, R, C, D> {
    /// # Safety
    ///
    /// They are the parts of a launch's argument.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(
        start: *mut T,
        axes: Axes<D>,
        descriptor: *const Descriptor,
    ) -> Self {
        TensorMap {
            descriptor,
            start,
            axes,
            memory: PhantomData,
        }
    }

    /// The length along each axis.
    #[inline(always)]
    pub fn shape(&self) -> [usize; D] {
        self.axes.shape
    }

    /// The window whose first element has this index, which may be out of bounds.
    ///
    /// # Panics
    ///
    /// Unless the last coordinate is at a multiple of 16 bytes.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: [usize; D]) -> TensorWindow<'a, T, R, C, D> {
        let (column, step) = (index[D - 1], 16 / size_of::<T>());
        assert!(
            column.is_multiple_of(step),
            "a bulk copy starts at a multiple of {step} columns, and not at {column}"
        );
        let mut at = [0; D];
        for axis in each(D) {
            at[axis] = index[axis].min(LONGEST) as u32;
        }
        TensorWindow { map: self, at }
    }
}

impl<'a, T, const R: usize, const C: usize, const D: usize> TensorMapMut<'a, T, R, C, D> {
    /// The length along each axis.
    #[inline(always)]
    pub fn shape(&self) -> [usize; D] {
        self.0.shape()
    }

    /// Like [`TensorMap::at`].
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: [usize; D]) -> TensorWindowMut<'a, T, R, C, D> {
        TensorWindowMut(self.0.at(index))
    }
}

impl<T: Scalar, const R: usize, const C: usize, const D: usize> TensorWindow<'_, T, R, C, D> {
    pub(super) const ROW_BYTES: usize = C * size_of::<T>();

    /// The window that is so many rows down and columns along.
    #[inline(always)]
    pub(super) fn moved(mut self, rows: usize, columns: usize) -> Self {
        self.at[D - 2] = self.at[D - 2].wrapping_add(rows as u32);
        self.at[D - 1] = self.at[D - 1].wrapping_add(columns as u32);
        self
    }

    /// The map and the coordinates that an instruction takes.
    #[inline(always)]
    pub(super) fn operands(self) -> (*const Descriptor, [u32; 5]) {
        let mut coordinates = [0; 5];
        for axis in each(D) {
            coordinates[axis] = self.at[D - 1 - axis];
        }
        (self.map.descriptor, coordinates)
    }

    /// On the CPU, where a row starts, and how many of its elements are in the array.
    fn row(self, row: usize) -> (*mut T, usize) {
        let index = self.moved(row, 0).at.map(|it| it as usize);
        match self.map.axes.offset(index) {
            Some(offset) => (
                self.map.start.wrapping_add(offset),
                C.min(self.map.axes.shape[D - 1] - index[D - 1]),
            ),
            None => (self.map.start, 0),
        }
    }

    pub(super) fn load_natively(self, to: Place) {
        for (row, byte) in
            (0..R).flat_map(|row| (0..Self::ROW_BYTES).step_by(16).map(move |it| (row, it)))
        {
            let ((from, len), to) = (
                self.row(row),
                to.pointer(to.offset_of(row as u32, byte as u32)),
            );
            let present = (len * size_of::<T>()).saturating_sub(byte).min(16);
            // SAFETY: the chunk is in a tile that only this host thread reaches, and the bytes are in the array.
            unsafe {
                to.write_bytes(0, 16);
                to.copy_from_nonoverlapping(from.cast::<u8>().wrapping_add(byte), present);
            }
        }
    }

    #[track_caller]
    pub(super) fn store_natively(self, from: Place) {
        use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
        from.note(Unit::StoreSource, R, Self::ROW_BYTES);
        for row in 0..R {
            let (to, len) = self.row(row);
            check::in_background(Unit::StoreTarget, to.cast(), len * size_of::<T>());
            for byte in (0..len * size_of::<T>()).step_by(8) {
                // SAFETY: both are aligned words, of a tile and of a row that has a multiple of 16 bytes.
                // Nothing reaches the array during the launch but stores like this one.
                unsafe {
                    let word = from
                        .pointer(from.offset_of(row as u32, byte as u32))
                        .cast::<u64>()
                        .read();
                    AtomicU64::from_ptr(to.byte_add(byte).cast()).store(word, Relaxed);
                }
            }
        }
    }
}
