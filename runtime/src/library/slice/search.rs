//! Searching slices.

use chevrons_macros::library;
use std::cmp::Ordering;

#[library(extend)]
impl<T> SliceSearches for [T] {
    fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| *item == *wanted)
    }

    fn starts_with(&self, part: &[T]) -> bool
    where
        T: PartialEq,
    {
        part.len() <= self.len() && *part == intrinsic!(self[..part.len()])
    }

    fn ends_with(&self, part: &[T]) -> bool
    where
        T: PartialEq,
    {
        part.len() <= self.len() && *part == intrinsic!(self[self.len() - part.len()..])
    }

    // Among equal items, or in a slice that is not sorted, the result depends on which are tried.
    fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(
        &'a self,
        mut compare: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        let (mut low, mut width) = (0, self.len());
        while width > 0 {
            let middle = low + width / 2;
            match compare(&intrinsic!(self[middle])) {
                Ordering::Equal if width == 1 => return Ok(low),
                Ordering::Less if width == 1 => return Err(low + 1),
                Ordering::Greater if width == 1 => break,
                Ordering::Greater => {}
                _ => low = middle,
            }
            width -= width / 2;
        }
        Err(low)
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|item| Ord::cmp(item, wanted))
    }

    fn binary_search_by_key<'a, K: Ord, F: FnMut(&'a T) -> K>(
        &'a self,
        wanted: &K,
        mut key: F,
    ) -> Result<usize, usize>
    where
        T: 'a,
    {
        self.binary_search_by(|item| Ord::cmp(&key(item), wanted))
    }

    fn partition_point<P: FnMut(&T) -> bool>(&self, mut before: P) -> usize {
        let side = |item: &T| {
            if before(item) {
                Ordering::Less
            } else {
                Ordering::Greater
            }
        };
        self.binary_search_by(side).unwrap_or_else(|point| point)
    }

    fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        self.iter().is_sorted()
    }

    fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(&'a self, mut ordered: F) -> bool
    where
        T: 'a,
    {
        self.iter().is_sorted_by(|a, b| ordered(a, b))
    }

    fn is_sorted_by_key<'a, F: FnMut(&'a T) -> K, K: PartialOrd>(&'a self, key: F) -> bool
    where
        T: 'a,
    {
        self.iter().map(key).is_sorted()
    }
}
