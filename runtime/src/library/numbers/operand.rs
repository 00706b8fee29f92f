//! Operands that may be given by value or by reference.

use super::kinds::is;
use chevrons_macros::library;

/// `T` or `&T`.
pub trait Operand<T> {}

impl<T> Operand<T> for T {}

impl<T> Operand<T> for &T {}

/// The `T` that `operand` is, or refers to.
#[library(twin)]
pub fn value<T, R>(operand: R) -> T {
    if host!(is::<T, R>()) {
        intrinsic!(same(operand) -> T)
    } else {
        intrinsic!(read(operand) -> T)
    }
}
