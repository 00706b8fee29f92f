//! Slices and views of numbers as those of vectors, and back.

use super::{Lane, Vector};
use crate::SliceMut;
use crate::base::seal::Seal;
use crate::device::layout;
use crate::device::marker::{self, on_device};
use std::slice;

#[inline]
#[track_caller]
fn aligned<T: Lane<N>, const N: usize>(start: *const T) -> *mut Vector<T, N> {
    let bytes = const { N * size_of::<T>() };
    let past = start as usize & (bytes - 1);
    if past != 0 {
        marker::bad_index();
        panic!(
            "vectors of {bytes} bytes must start at a multiple of {bytes}, but these start {past} past one"
        );
    }
    if on_device() {
        layout::element::<Vector<T, N>>();
    }
    start.cast_mut().cast()
}

impl<'a, T> SliceMut<'a, T> {
    /// The elements as [`Vector`]s of `N`, and the few that are left over.
    ///
    /// # Panics
    ///
    /// If the view does not start at a multiple of the vector's size. Every buffer does, and so
    /// does shared memory. In an `unchecked` kernel a GPU does not test that.
    #[inline]
    #[track_caller]
    pub fn as_vectors<const N: usize>(self) -> (SliceMut<'a, Vector<T, N>>, Self)
    where
        T: Lane<N>,
    {
        let (start, count) = (aligned::<T, N>(self.as_ptr()), self.len() / N);
        // SAFETY: they are aligned, and have the bytes of the elements that come before the rest.
        let vectors = unsafe { SliceMut::from_raw(start, count) };
        (vectors, self.slice(self.len() & !(N - 1)..))
    }
}

impl<'a, T: Lane<N>, const N: usize> SliceMut<'a, Vector<T, N>> {
    /// The lanes of all the vectors.
    #[inline]
    pub fn as_scalars(self) -> SliceMut<'a, T> {
        // SAFETY: a vector has the bytes of its lanes.
        unsafe { SliceMut::from_raw(self.as_ptr().cast(), self.len().wrapping_mul(N)) }
    }
}

/// Gives a `&[T]` the `as_vectors` that a [`SliceMut`] has. [`Vector`] has an example.
pub trait AsVectors<'a, T> {
    #[doc(hidden)]
    const SEALED: Seal;

    /// The elements as [`Vector`]s of `N`, and the few that are left over.
    ///
    /// # Panics
    ///
    /// If the slice does not start at a multiple of the vector's size. Every buffer does. In an `unchecked`
    /// kernel a GPU does not test that.
    #[allow(clippy::wrong_self_convention, reason = "`Self` is a reference")]
    #[track_caller]
    fn as_vectors<const N: usize>(self) -> (&'a [Vector<T, N>], &'a [T])
    where
        T: Lane<N>;
}

impl<'a, T> AsVectors<'a, T> for &'a [T] {
    const SEALED: Seal = Seal;

    #[inline]
    fn as_vectors<const N: usize>(self) -> (&'a [Vector<T, N>], &'a [T])
    where
        T: Lane<N>,
    {
        let (start, count) = (aligned::<T, N>(self.as_ptr()), self.len() / N);
        // SAFETY: they are aligned, and have the bytes of the elements that come before the rest.
        let vectors = unsafe { slice::from_raw_parts(start, count) };
        (vectors, &self[self.len() & !(N - 1)..])
    }
}

/// Gives a slice of [`Vector`]s the `as_scalars` that a [`SliceMut`] has.
pub trait AsScalars<'a, T> {
    #[doc(hidden)]
    const SEALED: Seal;

    /// The lanes of all the vectors.
    #[allow(clippy::wrong_self_convention, reason = "`Self` is a reference")]
    fn as_scalars(self) -> &'a [T];
}

impl<'a, T: Lane<N>, const N: usize> AsScalars<'a, T> for &'a [Vector<T, N>] {
    const SEALED: Seal = Seal;

    #[inline]
    fn as_scalars(self) -> &'a [T] {
        // SAFETY: a vector has the bytes of its lanes.
        unsafe { slice::from_raw_parts(self.as_ptr().cast(), self.len().wrapping_mul(N)) }
    }
}
