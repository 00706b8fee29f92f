//! The view through which kernels write.

mod bytes;
mod iter;

pub use iter::SliceMutIter;

use super::access::{load, store};
use super::marker::on_device;
use crate::backend::cpu::check;
use std::marker::PhantomData;
use std::slice::SliceIndex;

/// Elements that many threads can write at once: a kernel's output, or shared memory.
///
/// It is `Copy`, and never hands out a reference, since another thread may write at any time.
/// In a `#[kernel]` or `#[device]` function, `y[i]`, `y[i] = v`, `y[i] += v`, `y[i].f = v` and
/// `y[r][c] = v` each touch only the part that they name, and `y[i].method()` works on a copy.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn double_tail(values: SliceMut<u32>) {
///     let tail = values.slice(1..);
///     if thread_idx().x < tail.len() {
///         tail[thread_idx().x] *= 2;
///     }
/// }
///
/// let mut values = Buffer::from_slice(&[1, 2, 3])?;
/// launch!(double_tail<<<1, 32>>>(&mut values))?;
/// assert_eq!(values.to_vec()?, [1, 4, 6]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Where indexing differs from a slice's
///
/// These hold on every device, and for a [`ViewMut`](crate::ViewMut) too.
///
/// - `&y[i]` and a `match` on `y[i]` see a copy, and `y[i] += v` always evaluates `v` first.
/// - A macro of your own gets `y[i]` as a copy, and in other tokens, which its `stringify!` shows.
/// - `y[i][a..b]` is a range of a copy that is made after the bounds, so `y[i][1..][f()]` lacks what `f` writes.
/// - In `y[i][a + b].method()`, the copy may be made before an operator of your own has written to the element.
/// - `y[i].field = v` finds the field through `Deref`, never `DerefMut`, and panics if that leaves the element.
///
/// The macros rewrite the indexing in a `#[kernel]` or `#[device]` function, and rustc refuses these there:
///
/// | What | Instead |
/// |---|---|
/// | `&mut y[i]`, or a `&mut self` method on `y[i]` | Change a copy, and assign it back. |
/// | `y[a..b]` | `y.slice(a..b)` |
/// | `y[i][k] = v` through an `Index` of your own | Name the array: `y[i].items[k] = v`. |
/// | At times, `y[i][f()].method()` through such an `Index` | Write `let j = f();` first. |
/// | `y[i]` in your own macro's definition, or in arguments that are not expressions | `y.get(i)`, or a function |
/// | `items[k].array[i]`, where the items are packed structs | `{ items[k].array }[i]` |
/// | A macro of your own named `println`, `assert`, `matches`, `atomic` or the like | Call it by a path. |
/// | Brackets over 256 deep, or some ten levels of `a[..][..]` in each other's indices | A `let` |
pub struct SliceMut<'a, T> {
    start: *mut T,
    len: usize,
    memory: PhantomData<&'a ()>,
}

impl<T> Clone for SliceMut<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for SliceMut<'_, T> {}

impl<T> std::fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut out = f.debug_struct("SliceMut");
        out.field("len", &self.len).finish_non_exhaustive()
    }
}

impl<T> SliceMut<'_, T> {
    /// # Safety
    ///
    /// `start` points at `len` elements of an [`Element`](crate::Element) type, which only views
    /// reach while this one lives.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(start: *mut T, len: usize) -> Self {
        let memory = PhantomData;
        Self { start, len, memory }
    }

    /// A slice of the same length, for `core` to check indices against with its own messages.
    #[inline(always)]
    fn positions(self) -> &'static [()] {
        // SAFETY: any number of `()` lie at any address.
        unsafe { &*std::ptr::slice_from_raw_parts(std::ptr::dangling(), self.len) }
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn element(self, index: usize) -> *mut T {
        let () = self.positions()[index];
        // SAFETY: the index is in bounds.
        unsafe { self.start.add(index) }
    }

    /// What `self[index]` is in device code.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn load(self, index: usize) -> T {
        // SAFETY: it is an element of a view.
        unsafe { load(self.element(index)) }
    }

    /// What `self[index] = value` is in device code.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn store(self, index: usize, value: T) {
        // SAFETY: it is an element of a view.
        unsafe { store(self.element(index), value) }
    }
}

impl<'a, T> SliceMut<'a, T> {
    /// The number of elements.
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The view of a range of the elements, such as `a..b` or `a..`.
    ///
    /// # Panics
    ///
    /// If the range is out of bounds, as a slice does.
    #[inline]
    #[track_caller]
    pub fn slice<R>(self, range: R) -> Self
    where
        R: SliceIndex<[()], Output = [()]> + std::ops::RangeBounds<usize>,
    {
        let start = match range.start_bound() {
            std::ops::Bound::Included(&start) => start,
            std::ops::Bound::Excluded(&before) => before.wrapping_add(1),
            std::ops::Bound::Unbounded => 0,
        };
        let len = std::ops::Index::index(self.positions(), range).len();
        // SAFETY: the range is in bounds.
        unsafe { Self::from_raw(self.start.add(start), len) }
    }

    /// The views of the elements before `mid`, and of the rest.
    ///
    /// # Panics
    ///
    /// If `mid` is greater than [`len`](Self::len).
    #[inline]
    #[track_caller]
    pub fn split_at(self, mid: usize) -> (Self, Self) {
        assert!(mid <= self.len(), "mid > len");
        (self.slice(..mid), self.slice(mid..))
    }

    /// The elements in arrays of `N`, and the fewer that are left, like a slice's `as_chunks`. A GPU
    /// moves a whole array in as few accesses as its alignment allows.
    #[inline]
    pub fn as_chunks<const N: usize>(self) -> (SliceMut<'a, [T; N]>, Self) {
        const { assert!(N > 0, "a chunk needs at least one element") };
        let count = self.len / N;
        // SAFETY: they are the same elements, and an array of them is one too.
        let chunks = unsafe { SliceMut::from_raw(self.start.cast(), count) };
        (chunks, self.slice(count * N..))
    }

    /// The address of the first element. Other threads may be using the memory.
    #[inline]
    pub fn as_ptr(self) -> *mut T {
        self.start
    }
}

impl<'a, T: Copy> SliceMut<'a, T> {
    /// A copy of the element at `index`, or `None` if that is out of bounds.
    #[inline]
    #[track_caller]
    pub fn get(self, index: usize) -> Option<T> {
        if index < self.len() {
            Some(self.load(index))
        } else {
            None
        }
    }

    /// Exchanges two elements. That is two reads and two writes, and not one atomic step.
    ///
    /// # Panics
    ///
    /// If either index is out of bounds.
    #[inline]
    #[track_caller]
    pub fn swap(self, a: usize, b: usize) {
        let (first, second) = (self.load(a), self.load(b));
        self.store(a, second);
        self.store(b, first);
    }

    /// Writes `value` to every element. The calling thread does all the work.
    #[inline]
    #[track_caller]
    pub fn fill(self, value: T) {
        for index in 0..self.len() {
            self.store(index, value);
        }
    }

    /// Copies of the elements, each read when the iterator gets to it. `for` does the same.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn total_first(values: SliceMut<u32>) {
    ///     let (total, rest) = values.split_at(1);
    ///     total.fill(rest.iter().sum());
    ///     rest.swap(0, 1);
    /// }
    ///
    /// let mut values = Buffer::from_slice(&[0, 1, 2, 3])?;
    /// launch!(total_first<<<1, 1>>>(&mut values))?;
    /// assert_eq!(values.to_vec()?, [6, 2, 1, 3]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn iter(self) -> SliceMutIter<'a, T> {
        self.into_iter()
    }

    /// The element at `index`, with no bounds check.
    ///
    /// # Safety
    ///
    /// `index` is less than [`len`](Self::len).
    #[inline]
    #[track_caller]
    pub unsafe fn get_unchecked(self, index: usize) -> T {
        if !on_device() {
            check::index(self.start, self.len, index);
        }
        // SAFETY: the caller keeps the index in bounds.
        unsafe { load(self.start.add(index)) }
    }

    /// Writes the element at `index`, with no bounds check.
    ///
    /// # Safety
    ///
    /// `index` is less than [`len`](Self::len).
    #[inline]
    #[track_caller]
    pub unsafe fn set_unchecked(self, index: usize, value: T) {
        if !on_device() {
            check::index(self.start, self.len, index);
        }
        // SAFETY: the caller keeps the index in bounds.
        unsafe { store(self.start.add(index), value) }
    }
}
