//! Sorting slices.

use crate::describe::Recorder;
use chevrons_macros::library;
use std::any::type_name;
use std::cmp::Ordering;

/// Up to this many items, `core` sorts by insertion too.
const SHORT: usize = 20;

/// Whether equal values are the same: `T` is made of primitives, arrays and tuples.
fn has_no_ties<T>() -> bool {
    !type_name::<T>().contains([':', '&'])
}

fn require_determined(cx: &mut Recorder, determined: bool) {
    if !determined {
        cx.refuse(&format!(
            "an unstable sort could put equal items in another order than the host does; \
             remove `_unstable`, which costs nothing on a GPU, or sort an array of up to {SHORT}"
        ));
    }
}

#[library(extend)]
impl<T> SliceSorts for [T] {
    fn sort(&mut self)
    where
        T: Ord,
    {
        insertion_sort(self, |a, b| *a < *b)
    }

    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        insertion_sort(self, |a, b| compare(a, b).is_lt())
    }

    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        insertion_sort(self, |a, b| key(a) < key(b))
    }
}

macro_rules! unstable {
    ($name:ident [$($generics:tt)*] $ty:ty, $short:expr) => {
        #[library(extend)]
        impl<$($generics)*> $name for $ty {
            fn sort_unstable(&mut self) where T: Ord {
                describe!(|cx| require_determined(cx, $short || has_no_ties::<T>()));
                self.sort()
            }

            fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, compare: F) {
                describe!(|cx| require_determined(cx, $short));
                self.sort_by(compare)
            }

            fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, key: F) {
                describe!(|cx| require_determined(cx, $short));
                self.sort_by_key(key)
            }
        }
    };
}
unstable!(UnstableSliceSorts[T][T], false);
unstable!(UnstableArraySorts [T, const N: usize] [T; N], N <= SHORT);

/// It is stable, and needs no memory.
#[library(twin)]
fn insertion_sort<T>(items: &mut [T], mut is_less: impl FnMut(&T, &T) -> bool) {
    for next in 1..items.len() {
        let (item, mut gap) = (intrinsic!(items[next]), next);
        while gap > 0 && is_less(&item, &intrinsic!(items[gap - 1])) {
            intrinsic!(items[gap]) = intrinsic!(items[gap - 1]);
            gap -= 1;
        }
        intrinsic!(items[gap]) = item;
    }
}
