//! Keeps a write such as `y[i].at[k] = v` within the element `y[i]`.
//!
//! Generated code finds the part by a shared borrow, which could pass through the user's own `Index`
//! or `Deref`. The first does not compile. The second is checked, which costs nothing where the
//! part is a real field.
#![allow(missing_docs, reason = "only generated code sees these items")]

use super::marker::{intrinsic, on_device};
use crate::{Lane, Vector};
use std::cell::Cell;
use std::ops::Index;

/// The address and the size of the element.
pub struct Extent(Cell<(*const (), usize)>);

impl Default for Extent {
    #[inline(always)]
    fn default() -> Extent {
        Extent(Cell::new((std::ptr::null(), 0)))
    }
}

impl Extent {
    #[inline(always)]
    pub(super) fn set<T>(&self, element: *const T) {
        self.0.set((element.cast(), size_of::<T>()));
    }

    #[inline(always)]
    #[track_caller]
    #[allow(clippy::pointers_in_nomem_asm_block, reason = "it only compares them")]
    pub fn holding<T>(&self, part: *const T) -> *const T {
        let (start, size) = self.0.get();
        // Safe code can get a reference into a view's memory only from the element.
        if on_device() && intrinsic!(pure "same_base"(start, part) -> u32) != 0 {
            return part;
        }
        let is_within = size_of::<T>() <= size
            && part.addr().wrapping_sub(start.addr()) <= size.wrapping_sub(size_of::<T>());
        if !is_within && size_of::<T>() != 0 {
            panic!("this write leaves the `SliceMut`'s element, through a `Deref` of its type");
        }
        part
    }
}

/// An index that yields the element where it lies, and notes its extent.
pub struct Enclose<'a, I>(pub(super) I, pub(super) &'a Extent);

/// An index within an element that is written. rustc shows this name if the type indexed is the
/// user's own.
pub struct IndexOfAnArray<I>(pub(super) I);

impl<T, const N: usize> Index<IndexOfAnArray<usize>> for [T; N] {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, IndexOfAnArray(index): IndexOfAnArray<usize>) -> &T {
        &self[index]
    }
}

impl<T: Lane<N>, const N: usize> Index<IndexOfAnArray<usize>> for Vector<T, N> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, IndexOfAnArray(index): IndexOfAnArray<usize>) -> &T {
        &self[index]
    }
}
