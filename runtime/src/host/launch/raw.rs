//! Arguments in the form that both kinds of device take.
//!
//! How many C++ parameters and buffers an argument has can depend on its type. A stub therefore
//! keeps both in trees of arrays, which lie in memory as one array would.
#![allow(missing_docs, reason = "only generated code sees these items")]

use crate::SliceMut;
use crate::device::cursor::Cursor;
use crate::host::memory::{Named, RawSlice};
use crate::host::texture::RawView;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::{ptr, slice};

pub type Pointer = *mut c_void;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Both<A, B>(pub A, pub B);

/// # Safety
///
/// It is nothing but `T`s, which have a size.
pub unsafe trait Flat<T>: Copy {
    #[inline(always)]
    fn flat(&mut self) -> &mut [T] {
        let len = size_of::<Self>() / size_of::<T>();
        // SAFETY: that is what it is.
        unsafe { slice::from_raw_parts_mut(ptr::from_mut(self).cast(), len) }
    }
}

// SAFETY: it is only used for pointers and uses.
unsafe impl<T: Copy, const N: usize> Flat<T> for [T; N] {}
// SAFETY: both have the alignment of a `T`, so there is no padding.
unsafe impl<T, A: Flat<T>, B: Flat<T>> Flat<T> for Both<A, B> {}

/// The uses among some that have a name. One that has none stands for a `None`.
#[derive(Clone, Copy)]
pub struct Present<Tree>(Tree, usize);

impl<'a, Tree: Flat<Named<'a>>> Present<Tree> {
    #[inline(always)]
    pub fn among(mut tree: Tree) -> Self {
        let (all, mut kept) = (tree.flat(), 0);
        for at in 0..all.len() {
            all[kept] = all[at];
            kept += usize::from(!all[at].0.is_empty());
        }
        Present(tree, kept)
    }
}

impl<'a, Tree: Flat<Named<'a>>> AsRef<[Named<'a>]> for Present<Tree> {
    #[inline(always)]
    fn as_ref(&self) -> &[Named<'a>] {
        // SAFETY: the tree has at least so many.
        unsafe { slice::from_raw_parts(ptr::from_ref(&self.0).cast(), self.1) }
    }
}

/// It owns nothing, and may be duplicated.
pub trait Raw: Sync + Sized {
    type Pointers: Flat<Pointer>;

    /// Where each of its C++ parameters is.
    fn pointers(&self) -> Self::Pointers;

    #[inline(always)]
    fn duplicate(&self) -> Self {
        // SAFETY: it owns nothing.
        unsafe { ptr::read(self) }
    }

    /// Lets a thread on the CPU read it.
    #[inline(always)]
    fn read<T>(&self, read: impl FnOnce(&mut Cursor) -> T) -> T {
        read(&mut Cursor::new(self.pointers().flat()))
    }
}

impl Raw for () {
    type Pointers = [Pointer; 0];

    #[inline(always)]
    fn pointers(&self) -> Self::Pointers {
        []
    }
}

impl<A: Raw, B: Raw> Raw for Both<A, B> {
    type Pointers = Both<A::Pointers, B::Pointers>;

    #[inline(always)]
    fn pointers(&self) -> Self::Pointers {
        Both(self.0.pointers(), self.1.pointers())
    }
}

#[inline(always)]
fn pointer_to<T>(value: &T) -> Pointer {
    // C++ has no type of size zero, so the driver reads a byte for one.
    match size_of::<T>() {
        0 => ptr::from_ref(&0u8).cast_mut().cast(),
        _ => ptr::from_ref(value).cast_mut().cast(),
    }
}

/// A by-value argument, for each thread on the CPU to copy.
pub struct ByValue<T>(ManuallyDrop<T>);

// SAFETY: the kernel requires `T: Value`, and so `Sync`. Requiring it here too would report each
// bad parameter twice.
unsafe impl<T> Sync for ByValue<T> {}

impl<T> ByValue<T> {
    /// # Safety
    ///
    /// `T` is `Copy`.
    #[inline(always)]
    pub unsafe fn new(value: &T) -> Self {
        // SAFETY: the value may be duplicated.
        ByValue(ManuallyDrop::new(unsafe { ptr::read(value) }))
    }

    #[inline(always)]
    pub(super) fn of(value: T) -> Self
    where
        T: Copy,
    {
        ByValue(ManuallyDrop::new(value))
    }

    #[inline(always)]
    pub fn copy(&self) -> T {
        // SAFETY: `new` was promised that the value may be duplicated.
        unsafe { ptr::read(&*self.0) }
    }
}

impl<T> Raw for ByValue<T> {
    type Pointers = [Pointer; 1];

    #[inline(always)]
    fn pointers(&self) -> Self::Pointers {
        [pointer_to(&self.0)]
    }
}

impl Raw for RawView {
    type Pointers = [Pointer; 1];

    #[inline(always)]
    fn pointers(&self) -> Self::Pointers {
        [pointer_to(self)]
    }
}

impl Raw for RawSlice {
    type Pointers = [Pointer; 2];

    #[inline(always)]
    fn pointers(&self) -> Self::Pointers {
        [pointer_to(&self.address), pointer_to(&self.len)]
    }
}

impl RawSlice {
    /// For a raw pointer, which has no length.
    #[inline(always)]
    pub fn start(self) -> ByValue<u64> {
        ByValue::of(self.address)
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.address as usize)
    }

    /// # Safety
    ///
    /// It is host memory of `T`s, which nothing writes to for `'a`.
    #[inline(always)]
    pub unsafe fn slice<'a, T>(self) -> &'a [T] {
        // SAFETY: as the caller promises.
        unsafe { slice::from_raw_parts(self.pointer(), self.len as usize) }
    }

    /// # Safety
    ///
    /// It is host memory of `T`s, which only views reach for `'a`.
    #[inline(always)]
    pub unsafe fn slice_mut<'a, T>(self) -> SliceMut<'a, T> {
        // SAFETY: as the caller promises.
        unsafe { SliceMut::from_raw(self.pointer(), self.len as usize) }
    }
}
