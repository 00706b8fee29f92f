//! Atomic sums of two 16-bit floats at once.

use super::AtomicRef;
use crate::backend::cpu::{self, Step};
use crate::device::marker::{intrinsic, on_device};
use crate::{Element, Vector};
use half::{bf16, f16};
use std::mem::transmute;
use std::sync::atomic::Ordering;

/// A type that an [`AtomicRef`] can point at: an [`AtomicValue`](super::AtomicValue), or a [`Vector`] of two
/// `f16` or `bf16`, which has only `fetch_add`.
#[diagnostic::on_unimplemented(
    message = "there are no atomics for `{Self}`",
    label = "not an integer of up to 64 bits, a float, or a vector of two 16-bit floats",
    note = "for a part of an element, write `atomic!(y[r][c])` or `atomic!(y[i].field)`; bound a type parameter with `AtomicValue`"
)]
pub trait AtomicElement: Element + Sealed {}

pub trait Sealed {}

macro_rules! pairs {
    ($($ty:ident $word:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl AtomicElement for Vector<$ty, 2> {}
        impl Sealed for Vector<$ty, 2> {}

        impl AtomicRef<'_, Vector<$ty, 2>> {
            /// Adds to both lanes in one instruction, and returns what they were. Each lane's sum is
            /// atomic, but a GPU need not make the two at the same moment.
            /// For `bf16` before sm_90 it is a loop.
            #[inline]
            #[track_caller]
            pub fn fetch_add(self, value: Vector<$ty, 2>, order: Ordering) -> Vector<$ty, 2> {
                // SAFETY: it points at an aligned word of a view, and any word is such a pair.
                unsafe {
                    if on_device() {
                        let (at, word) = (self.address, transmute::<Vector<$ty, 2>, u32>(value));
                        let old = intrinsic!($word(at, word, order as u32, self.scope as u32) -> u32);
                        return transmute::<u32, Vector<$ty, 2>>(old);
                    }
                    let (Ok(old) | Err(old)) = cpu::access(self.address, Step::Modify(&|old| old + value), order, self.scope);
                    old
                }
            }
        }
    )*};
}
pairs!(f16 "atomic_add_f16x2", bf16 "atomic_add_bf16x2");
