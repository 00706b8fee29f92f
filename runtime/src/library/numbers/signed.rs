//! The methods that only signed integers have.

use super::kinds::Int;
use super::overflow::{checked, saturated, strict};
use chevrons_macros::library;
use std::ops::Neg;

#[library(extend_numbers)]
impl<T: Int + Neg<Output = T>> SignedInts for T {
    fn is_negative(self) -> bool {
        self < T::ZERO
    }

    fn is_positive(self) -> bool {
        self > T::ZERO
    }

    fn signum(self) -> T {
        intrinsic!(cast((self > T::ZERO) as i8 - (self < T::ZERO) as i8) -> T)
    }

    fn cast_unsigned(self) -> T::Unsigned {
        intrinsic!(cast(self) -> T::Unsigned)
    }

    fn abs(self) -> T {
        if self < T::ZERO { -self } else { self }
    }

    fn wrapping_abs(self) -> T {
        if self < T::ZERO {
            self.wrapping_neg()
        } else {
            self
        }
    }

    fn unsigned_abs(self) -> T::Unsigned {
        intrinsic!(cast(self.wrapping_abs()) -> T::Unsigned)
    }

    fn overflowing_abs(self) -> (T, bool) {
        (self.wrapping_abs(), self == T::MIN)
    }

    fn checked_abs(self) -> Option<T> {
        checked(self.overflowing_abs())
    }

    fn strict_abs(self) -> T {
        strict(self.overflowing_abs(), "negate")
    }

    fn saturating_abs(self) -> T {
        saturated(self.overflowing_abs(), false)
    }

    fn saturating_neg(self) -> T {
        saturated(self.overflowing_neg(), false)
    }

    fn unchecked_neg(self) -> T {
        intrinsic!(raw_neg(self) -> T)
    }

    fn checked_isqrt(self) -> Option<T> {
        if self < T::ZERO {
            None
        } else {
            Some(self.isqrt())
        }
    }

    fn overflowing_add_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let (value, overflows) = self.overflowing_add(intrinsic!(cast(other) -> T));
        (value, overflows != top_bit(other))
    }

    fn wrapping_add_unsigned(self, other: T::Unsigned) -> T {
        self.wrapping_add(intrinsic!(cast(other) -> T))
    }

    fn checked_add_unsigned(self, other: T::Unsigned) -> Option<T> {
        checked(self.overflowing_add_unsigned(other))
    }

    fn strict_add_unsigned(self, other: T::Unsigned) -> T {
        strict(self.overflowing_add_unsigned(other), "add")
    }

    fn saturating_add_unsigned(self, other: T::Unsigned) -> T {
        saturated(self.overflowing_add_unsigned(other), false)
    }

    fn overflowing_sub_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let (value, overflows) = self.overflowing_sub(intrinsic!(cast(other) -> T));
        (value, overflows != top_bit(other))
    }

    fn wrapping_sub_unsigned(self, other: T::Unsigned) -> T {
        self.wrapping_sub(intrinsic!(cast(other) -> T))
    }

    fn checked_sub_unsigned(self, other: T::Unsigned) -> Option<T> {
        checked(self.overflowing_sub_unsigned(other))
    }

    fn strict_sub_unsigned(self, other: T::Unsigned) -> T {
        strict(self.overflowing_sub_unsigned(other), "subtract")
    }

    fn saturating_sub_unsigned(self, other: T::Unsigned) -> T {
        saturated(self.overflowing_sub_unsigned(other), true)
    }
}

/// An operand with this bit set moves by the whole range when it is cast to the other signedness,
/// so that an overflow becomes none, and the reverse.
#[library(twin)]
pub fn top_bit<T: Int>(value: T) -> bool {
    intrinsic!(cast(value) -> T::Signed) < <T::Signed as Int>::ZERO
}
