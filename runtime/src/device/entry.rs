//! Where a kernel starts on a GPU. Only the nested build's copy of this does anything.
#![allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "only generated code sees these items"
)]

use super::layout;
use super::marker::{intrinsic, on_device};
use crate::base::type_ref::type_ref;
use crate::{Element, SliceMut, Storable, Value};
use std::arch::{asm, naked_asm};

/// A marker type that stands for one kernel or instantiation.
pub trait Entry: 'static {
    /// Calls the body with what the functions of this module give.
    ///
    /// # Safety
    ///
    /// It is only for the compiler to read.
    unsafe fn enter();
}

fn enter<K: Entry>() {
    if on_device() {
        let [low, high] = type_ref::<K>().bits();
        intrinsic!("kernel"(low, high));
        // SAFETY: only the compiler gets here.
        unsafe { K::enter() }
    }
}

/// LLVM keeps what a naked function names. So the nested build, which drops all of the host's code,
/// keeps the entry of each instantiation that the host's code mentions.
#[unsafe(naked)]
extern "C" fn root<K: Entry>() {
    naked_asm!("nop /* {} */", sym enter::<K>)
}

/// The id under which the code of `K` is embedded. To mention this is to ask for that code.
pub fn id<K: Entry>() -> u128 {
    if on_device() {
        root::<K>();
    }
    let [low, high] = type_ref::<K>().bits();
    u128::from(high) << 64 | u128::from(low)
}

/// The address that the C++ parameter `$at` stands for.
macro_rules! parameter {
    ($at:expr, $passing:literal $(, $number:expr)*) => {{
        let address: *mut u8;
        // SAFETY: it is a comment, and only the compiler gets to it.
        unsafe {
            asm!(
                concat!("/*chevrons parameter {} p ", $passing, " {}*/"),
                const $at, $(const $number,)* out(reg) address,
                options(nomem, nostack, preserves_flags)
            );
        }
        address.cast()
    }};
}

/// `T: Value`, in a form for which rustc does not suggest borrowing the parameter.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be passed to a kernel",
    label = "not `Copy + Send + Sync + 'static`",
    note = "derive `Clone` and `Copy` for a type of your own",
    note = "put the contents of a `Vec` or `String` in a `Buffer`, and take that as `&[T]`"
)]
pub trait Passes<T> {}

#[diagnostic::do_not_recommend]
impl<T: Value> Passes<T> for () {}

/// Where the bytes of the C++ parameter `AT` are.
#[inline(always)]
pub(crate) fn place<T, const AT: usize>() -> *const T {
    parameter!(AT, "bytes {} {}", size_of::<T>(), align_of::<T>())
}

/// Asks for the value of the C++ parameter `AT` to be compiled into each variant.
#[inline(always)]
pub fn specialise<T, const AT: usize>() {
    intrinsic!(@ [, nomem] "specialise"(place::<T, AT>()));
}

/// # Safety
///
/// That of [`Entry::enter`], here and below.
#[inline(always)]
pub unsafe fn value<T, const AT: usize>(name: &'static str) -> T
where
    (): Passes<T>,
{
    layout::value::<T>(name);
    // SAFETY: the launch has put a `T` there.
    unsafe { place::<T, AT>().read() }
}

#[inline(always)]
pub unsafe fn const_pointer<T, const AT: usize>(name: &'static str) -> *const T {
    layout::buffer::<T>(name);
    parameter!(AT, "reads")
}

#[inline(always)]
pub unsafe fn mut_pointer<T, const AT: usize>(name: &'static str) -> *mut T {
    layout::buffer::<T>(name);
    parameter!(AT, "writes")
}

#[inline(always)]
pub unsafe fn slice<'a, T: Storable, const AT: usize, const LEN: usize>(
    name: &'static str,
) -> &'a [T] {
    // SAFETY: the launch has passed such a buffer.
    unsafe {
        let start = const_pointer::<T, AT>(name);
        intrinsic!(@ [, nomem] "elements"(start, size_of::<T>()));
        &*std::ptr::slice_from_raw_parts(start, *place::<usize, LEN>())
    }
}

#[inline(always)]
pub unsafe fn view<'a, T: Element, const AT: usize, const LEN: usize>(
    name: &'static str,
) -> SliceMut<'a, T> {
    layout::view::<T, AT>();
    // SAFETY: the launch has passed such a buffer.
    unsafe {
        let start = mut_pointer::<T, AT>(name);
        intrinsic!(@ [, nomem] "elements"(start, size_of::<T>()));
        SliceMut::from_raw(start, *place::<usize, LEN>())
    }
}
