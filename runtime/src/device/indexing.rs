//! The indices that device code puts in the place of the user's, for a `SliceMut` or a `ViewMut`.
#![allow(missing_docs, reason = "only generated code sees these items")]

use super::access::load_for;
use super::written::Enclose;
use crate::{SliceMut, ViewMut};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Index, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::panic::Location;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be indexed by `{I}`",
    label = "expected a `usize` for each axis, as in `y[i]` or `v[[r, c]]`"
)]
pub trait IndexedBy<I> {
    /// Where the element is. Panics if that is out of bounds.
    fn find(&self, index: I) -> *mut ();
}

#[diagnostic::do_not_recommend]
impl<T> IndexedBy<usize> for SliceMut<'_, T> {
    #[inline(always)]
    #[track_caller]
    fn find(&self, index: usize) -> *mut () {
        self.element(index).cast()
    }
}

#[diagnostic::do_not_recommend]
impl<T, const D: usize> IndexedBy<[usize; D]> for ViewMut<'_, T, D> {
    #[inline(always)]
    #[track_caller]
    fn find(&self, index: [usize; D]) -> *mut () {
        self.element(index).cast()
    }
}

#[diagnostic::do_not_recommend]
impl<T> IndexedBy<usize> for ViewMut<'_, T, 1> {
    #[inline(always)]
    #[track_caller]
    fn find(&self, index: usize) -> *mut () {
        self.element([index]).cast()
    }
}

/// An index that yields the element where it lies, only for working out the address of a part.
pub struct Locate<I>(pub(super) I);

/// An index that yields a copy of the element, in room that lasts until the end of the statement.
pub struct Fetch<'a, T, I>(
    pub(super) I,
    pub(super) &'a mut MaybeUninit<T>,
    pub(super) &'static str,
);

/// [`Locate`], with a result that lasts only until the end of the statement.
pub struct Hold<'a, I>(pub(super) I, pub(super) PhantomData<&'a mut ()>);

#[diagnostic::on_unimplemented(
    message = "a `SliceMut` cannot be indexed by a range",
    label = "write `.slice(a..b)`",
    note = "other threads may be writing, so a part of a `SliceMut` is another `SliceMut`, and not a `[T]`"
)]
pub trait UseSlice {}

macro_rules! indices {
    ($([$($generics:tt)*] $view:ty;)*) => {$(
        impl<'a, I, $($generics)*> Index<Locate<I>> for $view
        where
            Self: IndexedBy<I>,
        {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, Locate(index): Locate<I>) -> &T {
                // SAFETY: the element is in bounds. Generated code reads and writes it only atomically.
                unsafe { &*self.find(index).cast() }
            }
        }

        // The view's lifetime shrinks to the room's, so the result cannot outlive the room.
        impl<'a, I, $($generics)*> Index<Fetch<'a, T, I>> for $view
        where
            Self: IndexedBy<I>,
        {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, Fetch(index, room, path): Fetch<'a, T, I>) -> &T {
                // SAFETY: the element is in bounds.
                room.write(unsafe { load_for(self.find(index).cast(), path, Location::caller()) })
            }
        }

        impl<'a, I, $($generics)*> Index<Hold<'a, I>> for $view
        where
            Self: IndexedBy<I>,
        {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, Hold(index, _): Hold<'a, I>) -> &T {
                &self[Locate(index)]
            }
        }

        impl<'a, I, $($generics)*> Index<Enclose<'_, I>> for $view
        where
            Self: IndexedBy<I>,
        {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, Enclose(index, extent): Enclose<'_, I>) -> &T {
                let element = self.find(index).cast::<T>();
                extent.set(element);
                // SAFETY: the element is in bounds. Generated code only takes the address of a part.
                unsafe { &*element }
            }
        }
    )*};
}
indices! {
    [T] SliceMut<'a, T>;
    [T, const D: usize] ViewMut<'a, T, D>;
}

/// These never apply, and are here for the error that rustc then gives.
macro_rules! ranges {
    ($($range:ty),*) => {$(
        #[doc(hidden)]
        impl<T> Index<$range> for SliceMut<'_, T>
        where
            Self: UseSlice,
        {
            type Output = [T];

            fn index(&self, _: $range) -> &[T] {
                super::access::stop()
            }
        }
    )*};
}
ranges!(
    Range<usize>,
    RangeFrom<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>
);
