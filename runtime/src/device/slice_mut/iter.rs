//! The iterator of a view on the CPU. On a GPU, the library's `Cursor` stands in for it.

use super::SliceMut;
use std::iter::FusedIterator;
use std::ops::Range;

/// Copies of the elements of a [`SliceMut`], from [`SliceMut::iter`].
#[derive(Clone, Debug)]
pub struct SliceMutIter<'a, T> {
    view: SliceMut<'a, T>,
    positions: Range<usize>,
}

impl<'a, T: Copy> IntoIterator for SliceMut<'a, T> {
    type Item = T;
    type IntoIter = SliceMutIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        SliceMutIter {
            view: self,
            positions: 0..self.len(),
        }
    }
}

impl<'a, T: Copy> IntoIterator for &SliceMut<'a, T> {
    type Item = T;
    type IntoIter = SliceMutIter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        (*self).into_iter()
    }
}

impl<T: Copy> Iterator for SliceMutIter<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.view.get(self.positions.next()?)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<T> {
        self.view.get(self.positions.nth(n)?)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl<T: Copy> DoubleEndedIterator for SliceMutIter<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.view.get(self.positions.next_back()?)
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<T> {
        self.view.get(self.positions.nth_back(n)?)
    }
}

impl<T: Copy> ExactSizeIterator for SliceMutIter<'_, T> {}

impl<T: Copy> FusedIterator for SliceMutIter<'_, T> {}
