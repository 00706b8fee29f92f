//! The methods that only unsigned integers have.

use super::kinds::Int;
use super::overflow::{checked, saturated, strict};
use super::signed::top_bit;
use chevrons_macros::library;
use num_traits::Unsigned;

#[library(extend_numbers)]
impl<T: Int + Unsigned> UnsignedInts for T {
    fn cast_signed(self) -> T::Signed {
        intrinsic!(cast(self) -> T::Signed)
    }

    fn checked_signed_diff(self, other: T) -> Option<T::Signed> {
        let (difference, negative) = self.overflowing_sub(other);
        checked((difference.cast_signed(), negative != top_bit(difference)))
    }

    fn div_ceil(self, divisor: T) -> T {
        let quotient = self / divisor;
        quotient.wrapping_add(intrinsic!(cast(self % divisor != T::ZERO) -> T))
    }

    fn is_multiple_of(self, factor: T) -> bool {
        if factor == T::ZERO {
            self == T::ZERO
        } else {
            self % factor == T::ZERO
        }
    }

    fn next_multiple_of(self, factor: T) -> T {
        self + shortfall(self, factor)
    }

    fn checked_next_multiple_of(self, factor: T) -> Option<T> {
        if factor == T::ZERO {
            None
        } else {
            self.checked_add(shortfall(self, factor))
        }
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    fn next_power_of_two(self) -> T {
        mask_below(self) + T::ONE
    }

    fn checked_next_power_of_two(self) -> Option<T> {
        mask_below(self).checked_add(T::ONE)
    }

    fn carrying_add(self, other: T, carry: bool) -> (T, bool) {
        let (sum, first) = self.overflowing_add(other);
        let (sum, second) = sum.overflowing_add(intrinsic!(cast(carry) -> T));
        (sum, first | second)
    }

    fn borrowing_sub(self, other: T, borrow: bool) -> (T, bool) {
        let (rest, first) = self.overflowing_sub(other);
        let (rest, second) = rest.overflowing_sub(intrinsic!(cast(borrow) -> T));
        (rest, first | second)
    }

    fn carrying_mul(self, other: T, carry: T) -> (T, T) {
        let high = intrinsic!(cpp_mul_high(self, other) -> T);
        add_to_wide((self.wrapping_mul(other), high), carry)
    }

    fn carrying_mul_add(self, other: T, carry: T, addend: T) -> (T, T) {
        add_to_wide(self.carrying_mul(other, carry), addend)
    }

    fn overflowing_add_signed(self, other: T::Signed) -> (T, bool) {
        let (value, overflows) = self.overflowing_add(intrinsic!(cast(other) -> T));
        (value, overflows != top_bit(other))
    }

    fn wrapping_add_signed(self, other: T::Signed) -> T {
        self.wrapping_add(intrinsic!(cast(other) -> T))
    }

    fn checked_add_signed(self, other: T::Signed) -> Option<T> {
        checked(self.overflowing_add_signed(other))
    }

    fn strict_add_signed(self, other: T::Signed) -> T {
        strict(self.overflowing_add_signed(other), "add")
    }

    fn saturating_add_signed(self, other: T::Signed) -> T {
        saturated(self.overflowing_add_signed(other), top_bit(other))
    }

    fn overflowing_sub_signed(self, other: T::Signed) -> (T, bool) {
        let (value, overflows) = self.overflowing_sub(intrinsic!(cast(other) -> T));
        (value, overflows != top_bit(other))
    }

    fn wrapping_sub_signed(self, other: T::Signed) -> T {
        self.wrapping_sub(intrinsic!(cast(other) -> T))
    }

    fn checked_sub_signed(self, other: T::Signed) -> Option<T> {
        checked(self.overflowing_sub_signed(other))
    }

    fn strict_sub_signed(self, other: T::Signed) -> T {
        strict(self.overflowing_sub_signed(other), "subtract")
    }

    fn saturating_sub_signed(self, other: T::Signed) -> T {
        saturated(self.overflowing_sub_signed(other), !top_bit(other))
    }
}

/// How far `value` is below a multiple of `factor`.
#[library(twin)]
fn shortfall<T: Int>(value: T, factor: T) -> T {
    let rest = value % factor;
    if rest == T::ZERO {
        rest
    } else {
        factor.wrapping_sub(rest)
    }
}

/// One less than the least power of two that is not below `value`.
#[library(twin)]
fn mask_below<T: Int>(value: T) -> T {
    T::MAX.unbounded_shr(value.saturating_sub(T::ONE).leading_zeros())
}

#[library(twin)]
fn add_to_wide<T: Int>((low, high): (T, T), addend: T) -> (T, T) {
    let (low, carry) = low.overflowing_add(addend);
    (low, high.wrapping_add(intrinsic!(cast(carry) -> T)))
}
