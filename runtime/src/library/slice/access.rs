//! The methods that lead to the items of a slice.

use crate::library::iter::cursor::for_start;
use chevrons_macros::library;
use std::slice::{self, SliceIndex};

#[library(extend)]
impl<T> Slices for [T] {
    fn len(&self) -> usize {
        intrinsic!(len(self))
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        if N <= self.len() {
            Some(intrinsic!(retype(self.as_ptr() as *const [T; N])))
        } else {
            None
        }
    }

    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        self.first_chunk()
            .map(|first| (first, &intrinsic!(self[N..])))
    }

    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        intrinsic!(self[self.len().saturating_sub(N)..]).first_chunk()
    }

    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        assert!(N != 0, "chunk size must be non-zero");
        let (start, count) = (self.as_ptr() as *const [T; N], self.len() / N);
        (
            intrinsic!(span(start, count) -> &[[T; N]]),
            &intrinsic!(self[count * N..]),
        )
    }
}

/// The methods that have one form for `&` and another for `&mut`.
macro_rules! borrowing {
    ($name:ident, [$($mut:tt)?], $pointer:ty, $iterator:ident:
     $get:ident $get_unchecked:ident $first:ident $last:ident $split_first:ident $split_last:ident
     $split_at:ident $split_at_checked:ident $iter:ident $as_ptr:ident) => {
        #[library(extend)]
        impl<T> $name for [T] {
            fn $get<I: SliceIndex<[T]>>(&$($mut)? self, index: I) -> Option<&$($mut)? I::Output> {
                if intrinsic!(fits(self, index)) { Some(&$($mut)? intrinsic!(self[index])) } else { None }
            }

            fn $get_unchecked<I: SliceIndex<[T]>>(&$($mut)? self, index: I) -> &$($mut)? I::Output {
                &$($mut)? intrinsic!(self[index])
            }

            fn $first(&$($mut)? self) -> Option<&$($mut)? T> {
                if let [first, ..] = self { Some(first) } else { None }
            }

            fn $last(&$($mut)? self) -> Option<&$($mut)? T> {
                if let [.., last] = self { Some(last) } else { None }
            }

            fn $split_first(&$($mut)? self) -> Option<(&$($mut)? T, &$($mut)? [T])> {
                if let [first, rest @ ..] = self { Some((first, rest)) } else { None }
            }

            fn $split_last(&$($mut)? self) -> Option<(&$($mut)? T, &$($mut)? [T])> {
                if let [rest @ .., last] = self { Some((last, rest)) } else { None }
            }

            fn $split_at(&$($mut)? self, mid: usize) -> (&$($mut)? [T], &$($mut)? [T]) {
                assert!(mid <= self.len(), "mid > len");
                (&$($mut)? intrinsic!(self[..mid]), &$($mut)? intrinsic!(self[mid..]))
            }

            fn $split_at_checked(&$($mut)? self, mid: usize) -> Option<(&$($mut)? [T], &$($mut)? [T])> {
                if mid <= self.len() { Some(self.$split_at(mid)) } else { None }
            }

            fn $iter(&$($mut)? self) -> slice::$iterator<'_, T> {
                for_start(self)
            }

            fn $as_ptr(&$($mut)? self) -> $pointer {
                intrinsic!(address(self))
            }
        }
    };
}
borrowing! {
    SliceRefs, [], *const T, Iter:
    get get_unchecked first last split_first split_last split_at split_at_checked iter as_ptr
}
borrowing! {
    SliceMuts, [mut], *mut T, IterMut:
    get_mut get_unchecked_mut first_mut last_mut split_first_mut split_last_mut
    split_at_mut split_at_mut_checked iter_mut as_mut_ptr
}

#[library(twin)]
pub fn slice_from_ref<T>(item: &T) -> &[T] {
    intrinsic!(span(item, 1usize))
}

#[library(twin)]
pub fn slice_from_mut<T>(item: &mut T) -> &mut [T] {
    intrinsic!(span(item, 1usize))
}

#[library(twin)]
pub fn slice_from_raw_parts<'a, T>(start: *const T, len: usize) -> &'a [T] {
    intrinsic!(span(start, len))
}

#[library(twin)]
pub fn slice_from_raw_parts_mut<'a, T>(start: *mut T, len: usize) -> &'a mut [T] {
    intrinsic!(span(start, len))
}
