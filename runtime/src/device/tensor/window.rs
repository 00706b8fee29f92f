//! The part of a matrix in global memory that a tile or a fragment is filled from.

use super::number::Scalar;
use crate::View;
use crate::device::marker::{intrinsic, on_device};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// A matrix from some row and column on, with zeros beyond its edges, from [`View::at`]. What it is copied
/// to decides how much of it is read.
#[derive(Clone, Copy)]
pub struct Window<'a, T> {
    /// The matrix's first element, and how many elements further on this starts.
    origin: *const T,
    offset: usize,
    at: [usize; 2],
    shape: [usize; 2],
    pub(super) strides: [usize; 2],
    memory: PhantomData<&'a [T]>,
}

impl<'a, T: Scalar> View<'a, T, 2> {
    /// The window whose first element is in this row and column, which may be out of bounds.
    #[inline(always)]
    pub fn at(self, at: [usize; 2]) -> Window<'a, T> {
        let (shape, strides) = (self.shape(), self.strides());
        let offset = at[0]
            .wrapping_mul(strides[0])
            .wrapping_add(at[1].wrapping_mul(strides[1]));
        Window {
            origin: self.start(),
            offset,
            at,
            shape,
            strides,
            memory: PhantomData,
        }
    }
}

impl<T: Scalar> Window<'_, T> {
    /// The rows or the columns of it that are in the matrix.
    #[inline(always)]
    pub(super) fn extent(&self, axis: usize) -> usize {
        self.shape[axis].saturating_sub(self.at[axis])
    }

    /// Whether so many rows and columns of it are all in the matrix.
    #[inline(always)]
    pub(super) fn holds(&self, size: [usize; 2]) -> bool {
        let holds = |axis: usize| {
            self.at[axis] < self.shape[axis].saturating_sub(size[axis].wrapping_sub(1))
        };
        holds(0) & holds(1)
    }

    /// Whether each of its rows is dense, and starts at a multiple of so many bytes.
    #[inline(always)]
    pub(super) fn is_aligned(&self, bytes: usize) -> bool {
        let steps = (self.strides[0] | self.at[1]).wrapping_mul(size_of::<T>());
        (self.strides[1] == 1) & (steps | self.origin.addr()).is_multiple_of(bytes)
    }

    /// Whether `cp.async` can read it, which takes chunks of 16 bytes from global memory alone.
    #[inline(always)]
    pub(super) fn is_in_chunks(&self) -> bool {
        self.is_aligned(16)
            & (!on_device() || intrinsic!(pure "is_global"(self.origin) -> u32) != 0)
    }

    #[inline(always)]
    pub(super) fn origin(&self) -> *const T {
        self.origin
    }

    /// Where an element is, if it is in the matrix and the rows are dense.
    #[inline(always)]
    pub(super) fn in_dense_row(&self, row: usize, column: usize) -> *const T {
        let within = row.wrapping_mul(self.strides[0]).wrapping_add(column);
        self.origin.wrapping_add(within).wrapping_add(self.offset)
    }

    #[inline(always)]
    pub(super) fn get(&self, row: usize, column: usize) -> T {
        let within = row
            .wrapping_mul(self.strides[0])
            .wrapping_add(column.wrapping_mul(self.strides[1]));
        // SAFETY: only an element of the matrix is read, and zero is a number.
        unsafe {
            match (row < self.extent(0)) & (column < self.extent(1)) {
                true => self.origin.add(self.offset.wrapping_add(within)).read(),
                false => MaybeUninit::zeroed().assume_init(),
            }
        }
    }

    #[inline(always)]
    pub(super) fn transpose(self) -> Self {
        let swap = |[a, b]: [usize; 2]| [b, a];
        Window {
            at: swap(self.at),
            shape: swap(self.shape),
            strides: swap(self.strides),
            ..self
        }
    }
}
