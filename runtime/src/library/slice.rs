//! Slices, and so arrays.

use chevrons_macros::library;

#[library(extend)]
impl<T> Slices for [T] {
    fn len(&self) -> usize {
        intrinsic!(len(self) -> usize)
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
