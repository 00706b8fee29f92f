//! One compiled sort for every type.
//!
//! Each use of the standard library's sorts adds about 25 kB of code to a debug build, which every
//! user waits for. These allocate, so they are not for the path of a launch.

use std::cmp::Ordering;

/// Stable sorts, like [`slice::sort_by`] and [`slice::sort_by_key`].
pub trait Sort<T> {
    /// Sorts by a comparison.
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Sorts by a key.
    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let partners = swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        for (position, &partner) in partners.iter().enumerate() {
            self.swap(position, partner);
        }
    }
}

/// The position that each position in turn is to be swapped with.
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut from = Vec::from_iter(0..len);
    from.sort_by(|&a, &b| compare(a, b));
    for position in 0..len {
        // An item that was to the left has been moved by the swap there.
        while from[position] < position {
            from[position] = from[from[position]];
        }
    }
    from
}

#[cfg(test)]
mod tests {
    use super::Sort;

    #[test]
    fn every_short_list_is_sorted_as_the_standard_library_sorts_it() {
        for len in 0..=6 {
            for digits in 0..5usize.pow(len) {
                let item = |position| (digits / 5usize.pow(position) % 5, position);
                let mut ours = Vec::from_iter((0..len).map(item));
                let mut theirs = ours.clone();
                ours.order_by_key(|item| item.0);
                theirs.sort_by_key(|item| item.0);
                assert_eq!(ours, theirs);
            }
        }
    }
}
