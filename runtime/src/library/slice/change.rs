//! The methods that move or overwrite the items of a slice.

use crate::library::pointer::ptr_copy;
use crate::library::types::is;
use chevrons_macros::library;
use std::ops::{Range, RangeBounds, RangeInclusive};

#[library(extend)]
impl<T> SliceChanges for [T] {
    fn swap(&mut self, a: usize, b: usize) {
        let (first, second) = (self[a], self[b]);
        intrinsic!(self[a]) = second;
        intrinsic!(self[b]) = first;
    }

    fn reverse(&mut self) {
        let len = self.len();
        for i in 0..len / 2 {
            self.swap(i, len - 1 - i);
        }
    }

    fn rotate_left(&mut self, mid: usize) {
        assert!(mid <= self.len());
        intrinsic!(self[..mid]).reverse();
        intrinsic!(self[mid..]).reverse();
        self.reverse();
    }

    fn rotate_right(&mut self, k: usize) {
        assert!(k <= self.len());
        self.rotate_left(self.len() - k);
    }

    fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        if let [rest @ .., last] = self {
            for i in 0..rest.len() {
                intrinsic!(rest[i]) = value.clone();
            }
            *last = value;
        }
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut f: F) {
        for i in 0..self.len() {
            intrinsic!(self[i]) = f();
        }
    }

    fn copy_from_slice(&mut self, source: &[T]) {
        assert!(
            self.len() == source.len(),
            "copy_from_slice: source slice length ({}) does not match destination slice length ({})",
            source.len(),
            self.len()
        );
        for i in 0..self.len() {
            intrinsic!(self[i]) = intrinsic!(source[i]);
        }
    }

    fn clone_from_slice(&mut self, source: &[T])
    where
        T: Clone,
    {
        assert!(
            self.len() == source.len(),
            "destination and source slices have different lengths"
        );
        for i in 0..self.len() {
            intrinsic!(self[i]) = intrinsic!(source[i]).clone();
        }
    }

    fn swap_with_slice(&mut self, other: &mut [T]) {
        assert!(
            self.len() == other.len(),
            "destination and source slices have different lengths"
        );
        for i in 0..self.len() {
            let item = intrinsic!(self[i]);
            intrinsic!(self[i]) = intrinsic!(other[i]);
            intrinsic!(other[i]) = item;
        }
    }

    fn copy_within<R: RangeBounds<usize>>(&mut self, source: R, to: usize) {
        // Unlike indexing, this reports an end that is out of bounds before such a start.
        if host!(is::<R, Range<usize>>()) {
            &self[..intrinsic!(same(&source) -> &Range<usize>).end];
        } else if host!(is::<R, RangeInclusive<usize>>()) {
            &self[..=*intrinsic!(same(&source) -> &RangeInclusive<usize>).end()];
        }
        let source = intrinsic!(subscript(self, source) -> &[T]);
        assert!(to <= self.len() - source.len(), "dest is out of bounds");
        ptr_copy(source.as_ptr(), self.as_mut_ptr().add(to), source.len());
    }
}
