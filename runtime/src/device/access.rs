//! How indexing reaches a `SliceMut`.
//!
//! Threads race on its memory, so a real `&mut` to it would be miscompiled: each access is of just
//! the part named, and on the CPU it is a relaxed atomic one.
//!
//! The macros cannot see types, so they send every
//! index through a *mode*, which rustc picks by the type indexed. [`Plain`] changes nothing.
#![allow(missing_docs, reason = "only generated code sees these items")]

use super::indexing::{Fetch, Hold, Locate};
use super::marker::on_device;
use super::written::{Enclose, Extent, IndexOfAnArray};
use crate::backend::cpu::check::{self, Site};
use crate::{Lane, SliceMut, Vector, ViewMut};
use std::cell::OnceCell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut, Index};
use std::panic::Location;
use std::slice::SliceIndex;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

/// Ends code that exists only for its types.
#[inline]
pub fn stop() -> ! {
    unreachable!("code that exists only for its types was run")
}

/// Runs `$body` for each of the widest words that a `$ty` can be cut into.
macro_rules! each_word {
    ($ty:ty, |$index:ident, $word:ident, $atomic:ident| $body:expr) => {
        each_word!(@ $ty, $index $word $atomic $body, 1 u8 AtomicU8, 2 u16 AtomicU16, 4 u32 AtomicU32, _ u64 AtomicU64)
    };
    (@ $ty:ty, $index:ident $word:ident $atomic:ident $body:expr, $($align:tt $w:ident $a:ident),*) => {
        match align_of::<$ty>() {
            $($align => {
                type $word = $w;
                type $atomic = $a;
                for $index in 0..size_of::<$ty>() / size_of::<$w>() {
                    $body
                }
            })*
        }
    };
}

/// # Safety
///
/// `from` points at an element of a view, or at part of one.
#[inline(always)]
#[track_caller]
pub unsafe fn load<T>(from: *const T) -> T {
    // SAFETY: the contract is the same.
    unsafe { load_for(from, "", Location::caller()) }
}

/// [`load`] on behalf of a line that uses only the part at `path`.
#[inline(always)]
pub(super) unsafe fn load_for<T>(from: *const T, path: &'static str, site: Site) -> T {
    if on_device() {
        // SAFETY: the caller vouches for the address.
        return unsafe { from.read() };
    }
    // SAFETY: it is about to be loaded.
    unsafe { check::read_part(from, path, site) };
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: the words are within the `T`, and aligned. No primitive of up to 8 bytes spans two,
    // and any mix of primitives is a valid element.
    unsafe {
        each_word!(T, |i, Word, Atomic| {
            let word = Atomic::from_ptr(from.cast::<Word>().add(i).cast_mut()).load(Relaxed);
            value.as_mut_ptr().cast::<Word>().add(i).write(word);
        });
        value.assume_init()
    }
}

/// # Safety
///
/// `to` points at an element of a view, or at part of one.
#[inline(always)]
#[track_caller]
pub unsafe fn store<T>(to: *const T, value: T) {
    // SAFETY: the contract is the same.
    unsafe { store_for(to, value, Location::caller()) }
}

#[inline(always)]
unsafe fn store_for<T>(to: *const T, value: T, site: Site) {
    if on_device() {
        // SAFETY: the caller vouches for the address.
        return unsafe { to.cast_mut().write(value) };
    }
    check::write(to, site);
    let value = ManuallyDrop::new(value);
    // SAFETY: as in `load`. A volatile read keeps the optimiser from seeing that padding is unset.
    check::same_switch!(unsafe {
        each_word!(T, |i, Word, Atomic| {
            let word = (&raw const value).cast::<Word>().add(i).read_volatile();
            Atomic::from_ptr(to.cast::<Word>().add(i).cast_mut()).store(word, Relaxed);
        });
    });
}

pub trait Mode: Copy {
    const NEW: Self;
}

/// The mode of anything but a view.
#[derive(Clone, Copy)]
pub struct Plain;

/// The mode of a view, and of the parts of its elements.
#[derive(Clone, Copy)]
pub struct InView;

impl Mode for Plain {
    const NEW: Self = Self;
}

impl Mode for InView {
    const NEW: Self = Self;
}

pub trait IsView {}

impl<T> IsView for SliceMut<'_, T> {}
impl<T, const D: usize> IsView for ViewMut<'_, T, D> {}
impl<V: IsView> IsView for &V {}
impl<V: IsView> IsView for &mut V {}

/// `Base(&raw const base).mode()` is the mode for indexing `base`.
pub struct Base<B: ?Sized>(pub *const B);

impl<B: IsView> Base<B> {
    pub fn mode(self) -> InView {
        InView
    }
}

pub trait PlainBase: Sized {
    fn mode(self) -> Plain {
        Plain
    }
}

impl<B: ?Sized> PlainBase for Base<B> {}

// A write has a branch for each mode. The wrong one starts with a call that cannot return, so
// rustc does not borrow-check it.
impl Plain {
    #[inline(always)]
    pub fn or<M>(self, later: M) -> M {
        later
    }

    #[inline(always)]
    pub fn is_view(self) -> bool {
        false
    }

    #[inline(always)]
    pub fn require_plain(self) {}

    pub fn require_view(self) -> ! {
        stop()
    }

    #[inline(always)]
    pub fn locate<I>(self, index: I) -> I {
        index
    }

    #[inline(always)]
    pub fn enclose<I>(self, index: I, _: &Extent) -> I {
        index
    }

    #[inline(always)]
    pub fn to_write<I>(self, index: I) -> I {
        index
    }

    #[inline(always)]
    pub fn fetch<I>(self, index: I, _: &mut (), _: &str) -> I {
        index
    }

    #[inline(always)]
    pub fn hold<I>(self, index: I, _: &mut ()) -> I {
        index
    }

    #[inline(always)]
    pub fn fetch_late<I>(self, index: I, _: &mut (), _: &str) -> I {
        index
    }

    #[inline(always)]
    pub fn within<I>(self, index: I) -> I {
        index
    }

    #[inline(always)]
    pub fn read<T: ?Sized>(self, place: &T) -> &T {
        place
    }
}

impl InView {
    #[inline(always)]
    pub fn or<M>(self, _: M) -> Self {
        self
    }

    #[inline(always)]
    pub fn is_view(self) -> bool {
        true
    }

    pub fn require_plain(self) -> ! {
        stop()
    }

    #[inline(always)]
    pub fn require_view(self) {}

    #[inline(always)]
    pub fn locate<I>(self, index: I) -> Locate<I> {
        Locate(index)
    }

    #[inline(always)]
    pub fn enclose<I>(self, index: I, extent: &Extent) -> Enclose<'_, I> {
        Enclose(index, extent)
    }

    #[inline(always)]
    pub fn to_write<I>(self, index: I) -> IndexOfAnArray<I> {
        IndexOfAnArray(index)
    }

    /// `path` is the rest of the place, for the checked device.
    #[inline(always)]
    pub fn fetch<'a, T, I>(
        self,
        index: I,
        room: &'a mut Room<T>,
        path: &'static str,
    ) -> Fetch<'a, T, I> {
        Fetch(index, &mut room.0, path)
    }

    /// The temporary lasts as long as the room of the `fetch_late` that follows.
    #[inline(always)]
    pub fn hold<I>(self, index: I, _temporary: &mut ()) -> Hold<'_, I> {
        Hold(index, PhantomData)
    }

    #[inline(always)]
    pub fn fetch_late<'a, A, I>(
        self,
        index: I,
        room: &'a mut Room<A>,
        path: &'static str,
    ) -> IndexWithACall<'a, A, I> {
        IndexWithACall(index, &mut room.0, path)
    }

    /// An index into a copy, which stands for the next `[]` in its path.
    #[inline(always)]
    pub fn within<I>(self, index: I) -> I {
        if !on_device() {
            check::index_part(&index);
        }
        index
    }

    #[inline(always)]
    #[track_caller]
    pub fn read<T: Copy>(self, place: &T) -> CopyOfElement<T> {
        // SAFETY: any valid `T` can be loaded.
        CopyOfElement(unsafe { load_for(place, "", Location::caller()) })
    }

    #[inline(always)]
    #[track_caller]
    pub fn read_part<T: Copy>(self, place: &T, path: &'static str) -> CopyOfElement<T> {
        // SAFETY: as above.
        CopyOfElement(unsafe { load_for(place, path, Location::caller()) })
    }

    #[inline(always)]
    #[track_caller]
    pub fn read_late<A: Copy>(self, place: &A) -> CopyOfArray<'_, A> {
        CopyOfArray(place, OnceCell::new(), Location::caller())
    }
}

pub struct Room<T>(MaybeUninit<T>);

impl<T> Default for Room<T> {
    #[inline(always)]
    fn default() -> Self {
        Self(MaybeUninit::uninit())
    }
}

/// An index that copies the array that it goes into, which [`Hold`] has led to. So the copy has what
/// evaluating the index wrote. rustc shows this name if the type indexed is the user's own.
pub struct IndexWithACall<'a, A, I>(I, &'a mut MaybeUninit<A>, &'static str);

impl<A: Copy + Index<I>, I> IndexWithACall<'_, A, I> {
    #[inline(always)]
    #[track_caller]
    fn into_copy_of(self, array: &A) -> &A::Output {
        let IndexWithACall(index, room, path) = self;
        // SAFETY: any valid `A` can be loaded. `Hold` has made the borrow of `array` end with the
        // statement, as the room does.
        let copy: &A = unsafe {
            room.write(load_for(array, path, Location::caller()));
            &*room.as_ptr()
        };
        &copy[InView.within(index)]
    }
}

impl<T: Copy, I: SliceIndex<[T]>, const N: usize> Index<IndexWithACall<'_, Self, I>> for [T; N] {
    type Output = I::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: IndexWithACall<'_, Self, I>) -> &I::Output {
        index.into_copy_of(self)
    }
}

impl<T: Lane<N>, I: SliceIndex<[T]>, const N: usize> Index<IndexWithACall<'_, Self, I>>
    for Vector<T, N>
{
    type Output = I::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: IndexWithACall<'_, Self, I>) -> &I::Output {
        index.into_copy_of(self)
    }
}

pub struct CopyOfElement<T>(T);

impl<T> Deref for CopyOfElement<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// A copy that is made only when it is indexed, and so has what evaluating the index wrote.
pub struct CopyOfArray<'a, A>(&'a A, OnceCell<A>, Site);

impl<A: Copy + Index<I>, I> Index<I> for CopyOfArray<'_, A> {
    type Output = A::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: I) -> &A::Output {
        // SAFETY: any valid `A` can be loaded.
        let copy = (self.1).get_or_init(|| unsafe { load_for(self.0, "[]", self.2) });
        &copy[InView.within(index)]
    }
}

/// The left side of an assignment, which stores the value when the statement ends.
pub struct Store<T>(*const T, MaybeUninit<T>, Site);

impl<T> Store<T> {
    /// # Safety
    ///
    /// As for [`store`]; and the only use of the result is to assign to it.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn new(to: *const T) -> Self {
        Self(to, MaybeUninit::uninit(), Location::caller())
    }
}

impl<T> Deref for Store<T> {
    type Target = T;

    fn deref(&self) -> &T {
        stop()
    }
}

impl<T> DerefMut for Store<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: it is only assigned to, and an element has no destructor to run first.
        unsafe { &mut *self.1.as_mut_ptr() }
    }
}

impl<T> Drop for Store<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: it has been assigned to.
        unsafe { store_for(self.0, self.1.assume_init_read(), self.2) }
    }
}
