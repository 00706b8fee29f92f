//! Sums, products, negation and shifts of integers, with each way of treating an overflow.

use super::bits::{limit, saturating_product};
use super::kinds::Int;
use chevrons_macros::library;

#[library(extend_numbers)]
impl<T: Int> Overflow for T {
    fn wrapping_add(self, other: T) -> T {
        intrinsic!(raw_add(self, other) -> T)
    }

    fn unchecked_add(self, other: T) -> T {
        intrinsic!(raw_add(self, other) -> T)
    }

    fn overflowing_add(self, other: T) -> (T, bool) {
        let overflows = intrinsic!(cpp_add_overflows(self, other) -> bool);
        (intrinsic!(raw_add(self, other) -> T), overflows)
    }

    fn checked_add(self, other: T) -> Option<T> {
        checked(self.overflowing_add(other))
    }

    fn strict_add(self, other: T) -> T {
        strict(self.overflowing_add(other), "add")
    }

    fn wrapping_sub(self, other: T) -> T {
        intrinsic!(raw_sub(self, other) -> T)
    }

    fn unchecked_sub(self, other: T) -> T {
        intrinsic!(raw_sub(self, other) -> T)
    }

    fn overflowing_sub(self, other: T) -> (T, bool) {
        let overflows = intrinsic!(cpp_sub_overflows(self, other) -> bool);
        (intrinsic!(raw_sub(self, other) -> T), overflows)
    }

    fn checked_sub(self, other: T) -> Option<T> {
        checked(self.overflowing_sub(other))
    }

    fn strict_sub(self, other: T) -> T {
        strict(self.overflowing_sub(other), "subtract")
    }

    fn wrapping_mul(self, other: T) -> T {
        intrinsic!(raw_mul(self, other) -> T)
    }

    fn unchecked_mul(self, other: T) -> T {
        intrinsic!(raw_mul(self, other) -> T)
    }

    fn overflowing_mul(self, other: T) -> (T, bool) {
        let overflows = intrinsic!(cpp_mul_overflows(self, other) -> bool);
        (intrinsic!(raw_mul(self, other) -> T), overflows)
    }

    fn checked_mul(self, other: T) -> Option<T> {
        checked(self.overflowing_mul(other))
    }

    fn strict_mul(self, other: T) -> T {
        strict(self.overflowing_mul(other), "multiply")
    }

    fn saturating_mul(self, other: T) -> T {
        saturating_product(self, other)
    }

    fn wrapping_neg(self) -> T {
        intrinsic!(raw_neg(self) -> T)
    }

    fn overflowing_neg(self) -> (T, bool) {
        T::ZERO.overflowing_sub(self)
    }

    fn checked_neg(self) -> Option<T> {
        T::ZERO.checked_sub(self)
    }

    fn strict_neg(self) -> T {
        strict(T::ZERO.overflowing_sub(self), "negate")
    }

    fn wrapping_shl(self, n: u32) -> T {
        intrinsic!(raw_shl(self, n) -> T)
    }

    fn unchecked_shl(self, n: u32) -> T {
        intrinsic!(raw_shl(self, n) -> T)
    }

    fn overflowing_shl(self, n: u32) -> (T, bool) {
        (intrinsic!(raw_shl(self, n) -> T), n >= T::BITS)
    }

    fn checked_shl(self, n: u32) -> Option<T> {
        checked(self.overflowing_shl(n))
    }

    fn strict_shl(self, n: u32) -> T {
        strict(self.overflowing_shl(n), "shift left")
    }

    fn wrapping_shr(self, n: u32) -> T {
        intrinsic!(raw_shr(self, n) -> T)
    }

    fn unchecked_shr(self, n: u32) -> T {
        intrinsic!(raw_shr(self, n) -> T)
    }

    fn overflowing_shr(self, n: u32) -> (T, bool) {
        (intrinsic!(raw_shr(self, n) -> T), n >= T::BITS)
    }

    fn checked_shr(self, n: u32) -> Option<T> {
        checked(self.overflowing_shr(n))
    }

    fn strict_shr(self, n: u32) -> T {
        strict(self.overflowing_shr(n), "shift right")
    }

    fn unbounded_shl(self, n: u32) -> T {
        if n < T::BITS {
            self.wrapping_shl(n)
        } else {
            T::ZERO
        }
    }

    fn unbounded_shr(self, n: u32) -> T {
        if n < T::BITS {
            self.wrapping_shr(n)
        } else {
            self.wrapping_shr(T::BITS - 1).wrapping_shr(1)
        }
    }

    fn abs_diff(self, other: T) -> T::Unsigned {
        let distance = if self < other {
            other.wrapping_sub(self)
        } else {
            self.wrapping_sub(other)
        };
        intrinsic!(cast(distance) -> T::Unsigned)
    }

    fn midpoint(self, other: T) -> T {
        let floor = (self & other).wrapping_add((self ^ other).wrapping_shr(1));
        // A negative half is rounded towards zero.
        if floor < T::ZERO {
            floor.wrapping_add((self ^ other) & T::ONE)
        } else {
            floor
        }
    }
}

/// In scope only where `Bounded` is not, which has the same functions.
#[library(extend)]
impl<T: Int> IntLimits for T {
    fn min_value() -> T {
        T::MIN
    }

    fn max_value() -> T {
        T::MAX
    }
}

#[library(twin)]
pub fn checked<T>((value, overflows): (T, bool)) -> Option<T> {
    if overflows { None } else { Some(value) }
}

#[library(twin)]
pub fn strict<T>((value, overflows): (T, bool), verb: &'static str) -> T {
    assert!(!overflows, "attempt to {} with overflow", verb);
    value
}

/// `low` says on which side the exact result lies if it does not fit.
#[library(twin)]
pub fn saturated<T>((value, overflows): (T, bool), low: bool) -> T {
    if overflows { limit(low) } else { value }
}
