//! Arrays of several dimensions, as kernels see them.

mod axes;
mod parts;

pub(crate) use axes::{Axes, Misfit};
pub(crate) use parts::parts;

use super::access::{load, store};
use crate::{AtomicElement, AtomicRef, SliceMut};
use axes::or_panic;
use std::marker::PhantomData;
use std::ops::Index;

/// An array of `D` dimensions that a kernel reads: `v[[r, c]]` checks each axis.
///
/// A launch passes [`buffer.view(shape)?`](crate::Buffer::view) for it. It is `Copy`, and its rows,
/// blocks and other parts are views of the same memory.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn multiply(a: View<f32, 2>, b: View<f32, 2>, product: &mut f32) {
///     let (row, column) = (a.row(global_idx().y), b.column(global_idx().x));
///     *product = row.iter().zip(column.iter()).map(|(a, b)| a * b).sum();
/// }
///
/// let (a, mut product) = (Buffer::from_slice(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?, Buffer::zeroed(4)?);
/// let a = a.view([2, 3])?;
/// launch!(multiply<<<over((2, 2))>>>(a, a.transpose(), product.each_mut()))?;
/// assert_eq!(product.to_vec()?, [14.0, 32.0, 32.0, 77.0]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct View<'a, T, const D: usize> {
    /// It dangles if the view is empty.
    start: *const T,
    axes: Axes<D>,
    memory: PhantomData<&'a [T]>,
}

/// An array of `D` dimensions that many threads can write at once, by the rules of [`SliceMut`].
///
/// A launch passes [`buffer.view_mut(shape)?`](crate::Buffer::view_mut) for it.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn number(out: ViewMut<usize, 2>) {
///     let at = global_idx();
///     out[[at.y, at.x]] += 10 * at.y + at.x;
/// }
///
/// let mut image = Buffer::from_slice(&[100; 9])?;
/// let corner = image.view_mut([3, 3])?.slice([1..3, 1..3])?;
/// launch!(number<<<over((2, 2))>>>(corner))?;
/// assert_eq!(image.to_vec()?, [100, 100, 100, 100, 100, 101, 100, 110, 111]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct ViewMut<'a, T, const D: usize> {
    start: *mut T,
    axes: Axes<D>,
    memory: PhantomData<&'a ()>,
}

// It is not `Send`, which would let one on the host reach a kernel within a value or a buffer.
// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync, const D: usize> Sync for View<'_, T, D> {}

type Plain<T> = T;

macro_rules! views {
    ($($view:ident)*) => {$(
        parts!($view, Plain, or_panic, "# Panics");

        impl<T, const D: usize> Clone for $view<'_, T, D> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T, const D: usize> Copy for $view<'_, T, D> {}

        impl<'a, T, const D: usize> $view<'a, T, D> {
            /// # Safety
            ///
            /// Each element that `axes` lead to from `start` is one that this kind of view may have.
            #[inline(always)]
            pub(crate) unsafe fn from_raw(start: *mut T, axes: Axes<D>) -> Self {
                let memory = PhantomData;
                $view { start, axes, memory }
            }

            /// Its first element, unless it is empty.
            #[inline(always)]
            pub(crate) fn start(self) -> *mut T {
                self.start as *mut T
            }

            #[inline(always)]
            fn part<const E: usize>(self, offset: usize, axes: Axes<E>) -> $view<'a, T, E> {
                let (start, memory) = (self.start.wrapping_add(offset), PhantomData);
                $view { start, axes, memory }
            }
        }
    )*};
}
views!(View ViewMut);

impl<'a, T, const D: usize> View<'a, T, D> {
    /// Views a slice in row-major order. This also lets the host call a function that takes a view.
    ///
    /// # Panics
    ///
    /// If the shape does not have exactly that many elements.
    #[inline(always)]
    #[track_caller]
    pub fn new(elements: &'a [T], shape: [usize; D]) -> Self {
        let axes = or_panic(Axes::row_major(shape, elements.len()));
        // SAFETY: they are those of the slice.
        unsafe { View::from_raw(elements.as_ptr().cast_mut(), axes) }
    }

    /// The element at `index`, or `None` if that is out of bounds.
    #[inline(always)]
    pub fn get(self, index: [usize; D]) -> Option<&'a T> {
        // SAFETY: it is in bounds.
        (self.axes.offset(index)).map(|offset| unsafe { &*self.start.add(offset) })
    }

    /// The elements, with the last axis varying fastest.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a T> + Clone {
        // SAFETY: each is in bounds.
        (self.axes.offsets()).map(move |offset| unsafe { &*self.start.add(offset) })
    }
}

impl<T, const D: usize> Index<[usize; D]> for View<'_, T, D> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: [usize; D]) -> &T {
        let offset = self.axes.expect(index);
        // SAFETY: it is in bounds.
        unsafe { &*self.start.add(offset) }
    }
}

impl<T> Index<usize> for View<'_, T, 1> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: usize) -> &T {
        &self[[index]]
    }
}

impl<'a, T, const D: usize> ViewMut<'a, T, D> {
    /// Views a `SliceMut`, such as shared memory, in row-major order.
    ///
    /// # Panics
    ///
    /// If the shape does not have exactly that many elements.
    #[inline(always)]
    #[track_caller]
    pub fn new(elements: SliceMut<'a, T>, shape: [usize; D]) -> Self {
        let axes = or_panic(Axes::row_major(shape, elements.len()));
        // SAFETY: they are those of the slice.
        unsafe { ViewMut::from_raw(elements.as_ptr(), axes) }
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn element(self, index: [usize; D]) -> *mut T {
        let offset = self.axes.expect(index);
        // SAFETY: it is in bounds.
        unsafe { self.start.add(offset) }
    }

    /// Atomic access to the element at `index`, like [`SliceMut::atomic`].
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn atomic(self, index: [usize; D]) -> AtomicRef<'a, T>
    where
        T: AtomicElement,
    {
        // SAFETY: it is an element of a view.
        unsafe { AtomicRef::from_ptr(self.element(index)) }
    }
}

impl<T: Copy, const D: usize> ViewMut<'_, T, D> {
    /// A copy of the element at `index`, or `None` if that is out of bounds.
    #[inline]
    #[track_caller]
    pub fn get(self, index: [usize; D]) -> Option<T> {
        let offset = self.axes.offset(index)?;
        // SAFETY: it is an element of a view.
        Some(unsafe { load(self.start.add(offset)) })
    }

    /// Writes `value` to every element. The calling thread does all the work.
    #[inline]
    #[track_caller]
    pub fn fill(self, value: T) {
        for offset in self.axes.offsets() {
            // SAFETY: it is an element of a view.
            unsafe { store(self.start.add(offset), value) }
        }
    }

    /// Copies of the elements, with the last axis varying fastest. Each is read when the iterator
    /// gets to it.
    #[inline]
    #[track_caller]
    pub fn iter(self) -> impl ExactSizeIterator<Item = T> + Clone {
        let site = std::panic::Location::caller();
        // SAFETY: each is an element of a view.
        let read = move |at| unsafe { super::access::load_for(self.start.add(at), "", site) };
        self.axes.offsets().map(read)
    }
}
