//! Reads a kernel's arguments from its C++ parameters, one after another.
//!
//! On a GPU each read is a marker. Everything here is inlined into the entry, so the position is
//! a constant by the time that the compiler sees it.
#![allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "only generated code sees these items"
)]

use super::marker::{intrinsic, on_device};
use super::{layout, position};
use crate::SliceMut;
use std::arch::asm;
use std::ffi::c_void;
use std::ptr;

/// Each method requires that the next parameters are what it reads, of the running launch.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// On the CPU, where each parameter is.
    pointers: *const *mut c_void,
    at: usize,
    /// Whether values and lengths are to be compiled into each variant.
    pub specialises: bool,
}

// SAFETY: the arguments are only read, and each is `Sync`.
unsafe impl Sync for Cursor {}

/// The address that the C++ parameter `$at` stands for.
macro_rules! parameter {
    ($at:expr, $passing:literal $(, $number:expr)*) => {{
        let address: *mut u8;
        // SAFETY: it is a comment, and only the compiler gets to it.
        unsafe {
            asm!(
                concat!("/*chevrons parameter p ", $passing, " {} {}*/"),
                $(const $number,)* lateout(reg) address, in(reg) $at,
                options(nomem, nostack, preserves_flags)
            );
        }
        address.cast()
    }};
}

impl Cursor {
    #[inline(always)]
    pub fn new(pointers: &[*mut c_void]) -> Cursor {
        Cursor {
            pointers: pointers.as_ptr(),
            at: 0,
            specialises: false,
        }
    }

    #[inline(always)]
    fn advance(&mut self) -> usize {
        let at = self.at;
        self.at = at.wrapping_add(1);
        at
    }

    /// Where the bytes of the next parameter are.
    #[inline(always)]
    pub(crate) unsafe fn place<T>(&mut self) -> *const T {
        let at = self.advance();
        match (on_device(), size_of::<T>()) {
            (true, _) => parameter!(at, "bytes {} {}", size_of::<T>(), align_of::<T>()),
            (false, 0) => ptr::dangling(),
            // SAFETY: there is such a parameter.
            (false, _) => unsafe { self.pointers.add(at).read().cast() },
        }
    }

    /// A value that needs no look at its type.
    #[inline(always)]
    pub(crate) unsafe fn number<T>(&mut self, specialises: bool) -> T {
        // SAFETY: the launch has put a `T` there.
        unsafe {
            let place = self.place::<T>();
            if on_device() && specialises {
                intrinsic!(@ [, nomem] "specialise"(place));
            }
            place.read()
        }
    }

    #[inline(always)]
    pub unsafe fn value<T>(&mut self, name: &'static str) -> T {
        if on_device() {
            layout::value::<T>(name);
        }
        // SAFETY: the contract is the same.
        unsafe { self.number(self.specialises) }
    }

    #[inline(always)]
    pub unsafe fn pointer<T, const WRITES: bool>(&mut self, name: &'static str) -> *mut T {
        if !on_device() {
            // SAFETY: an address is passed as a `u64`.
            return ptr::with_exposed_provenance_mut(unsafe { self.number::<u64>(false) } as usize);
        }
        layout::buffer::<T>(name);
        let at = self.advance();
        match WRITES {
            true => parameter!(at, "writes"),
            false => parameter!(at, "reads"),
        }
    }

    #[inline(always)]
    unsafe fn elements<T, const WRITES: bool>(
        &mut self,
        name: &'static str,
        specialises: bool,
    ) -> (*mut T, usize) {
        // SAFETY: a slice is passed as these two.
        unsafe {
            let start = self.pointer::<T, WRITES>(name);
            if on_device() {
                intrinsic!(@ [, nomem] "elements"(start, size_of::<T>()));
            }
            (start, self.number(specialises))
        }
    }

    #[inline(always)]
    pub unsafe fn slice<'a, T>(&mut self, name: &'static str) -> &'a [T] {
        // SAFETY: the launch has passed such a buffer.
        unsafe {
            let (start, len) = self.elements::<T, false>(name, self.specialises);
            &*ptr::slice_from_raw_parts(start, len)
        }
    }

    /// It also requires that threads may race on a `T`.
    #[inline(always)]
    pub unsafe fn slice_mut<'a, T>(&mut self, name: &'static str) -> SliceMut<'a, T> {
        if on_device() {
            layout::view::<T>(self.at);
        }
        // SAFETY: the launch has passed such a buffer.
        unsafe {
            let (start, len) = self.elements::<T, true>(name, self.specialises);
            SliceMut::from_raw(start, len)
        }
    }

    /// The thread's own element of a slice.
    #[inline(always)]
    pub(crate) unsafe fn item<T, const WRITES: bool>(&mut self, name: &'static str) -> *mut T {
        // SAFETY: the launch has checked that there is one for each position.
        unsafe { (self.elements::<T, WRITES>(name, false).0).add(position::item()) }
    }

    /// The thread's own chunk of a slice, whose length is the parameter after that.
    #[inline(always)]
    pub(crate) unsafe fn chunk<T>(&mut self, name: &'static str) -> *mut [T] {
        // SAFETY: the launch has checked that there is one for each position.
        unsafe {
            let (start, len) = self.elements::<T, true>(name, false);
            let size: usize = self.number(self.specialises);
            let first = position::item().wrapping_mul(size);
            ptr::slice_from_raw_parts_mut(start.add(first), size.min(len.wrapping_sub(first)))
        }
    }
}
