//! Where a kernel starts on a GPU.
#![allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "only generated code sees these items"
)]

use super::cursor::Cursor;
use super::marker::{intrinsic, on_device};
use crate::base::type_ref::type_ref;
use std::arch::naked_asm;

/// A marker type that stands for one kernel or instantiation.
pub trait Entry: 'static {
    /// Calls the body on what it reads from the C++ parameters.
    ///
    /// # Safety
    ///
    /// They are those of a launch of this kernel, in one of whose threads this is called.
    unsafe fn enter(cursor: Cursor);
}

fn enter<K: Entry>() {
    if on_device() {
        let [low, high] = type_ref::<K>().bits();
        intrinsic!("kernel"(low, high));
        // SAFETY: only the compiler gets here.
        unsafe { K::enter(Cursor::new(&[])) }
    }
}

/// LLVM keeps what a naked function names. So the nested build, which drops all of the host's code,
/// keeps the entry of each instantiation that the host's code mentions. The symbol spells out `P`.
#[unsafe(naked)]
#[allow(clippy::extra_unused_type_parameters, reason = "it is for the symbol")]
extern "C" fn root<K: Entry, P>() {
    naked_asm!("nop /* {} */", sym enter::<K>)
}

/// The id under which the code of `K` is embedded. To mention this is to ask for that code.
/// `P` is a tuple of the parameters' types.
pub fn id<K: Entry, P>() -> u128 {
    if on_device() {
        root::<K, P>();
    }
    let [low, high] = type_ref::<K>().bits();
    u128::from(high) << 64 | u128::from(low)
}

/// Runs one thread on the CPU. The nested build keeps this, and so must find it empty: with the entry
/// as its only caller, LLVM inlines the body there and turns its arguments into scalars.
///
/// # Safety
///
/// That of [`Entry::enter`].
pub unsafe fn run<K: Entry>(cursor: Cursor) {
    if !on_device() {
        // SAFETY: the contract is the same.
        unsafe { K::enter(cursor) }
    }
}
