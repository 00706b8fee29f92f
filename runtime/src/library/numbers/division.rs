//! Quotients and remainders of integers. `/` and `%` make their checks in every profile.

use super::conversion::is_below_zero;
use super::kinds::{Int, is_float};
use chevrons_macros::library;

#[library(extend_numbers)]
impl<T: Int> Division for T {
    fn div_euclid(self, divisor: T) -> T {
        euclidean_quotient(self, divisor)
    }

    fn rem_euclid(self, divisor: T) -> T {
        euclidean_remainder(self, divisor)
    }

    fn strict_div(self, divisor: T) -> T {
        self / divisor
    }

    fn wrapping_div(self, divisor: T) -> T {
        if overflows(self, divisor) {
            self
        } else {
            self / divisor
        }
    }

    fn overflowing_div(self, divisor: T) -> (T, bool) {
        (self.wrapping_div(divisor), overflows(self, divisor))
    }

    fn checked_div(self, divisor: T) -> Option<T> {
        if fails(self, divisor) {
            None
        } else {
            Some(self / divisor)
        }
    }

    fn strict_rem(self, divisor: T) -> T {
        self % divisor
    }

    fn wrapping_rem(self, divisor: T) -> T {
        if overflows(self, divisor) {
            T::ZERO
        } else {
            self % divisor
        }
    }

    fn overflowing_rem(self, divisor: T) -> (T, bool) {
        (self.wrapping_rem(divisor), overflows(self, divisor))
    }

    fn checked_rem(self, divisor: T) -> Option<T> {
        if fails(self, divisor) {
            None
        } else {
            Some(self % divisor)
        }
    }

    fn strict_div_euclid(self, divisor: T) -> T {
        self.div_euclid(divisor)
    }

    fn wrapping_div_euclid(self, divisor: T) -> T {
        if overflows(self, divisor) {
            self
        } else {
            self.div_euclid(divisor)
        }
    }

    fn overflowing_div_euclid(self, divisor: T) -> (T, bool) {
        (self.wrapping_div_euclid(divisor), overflows(self, divisor))
    }

    fn checked_div_euclid(self, divisor: T) -> Option<T> {
        if fails(self, divisor) {
            None
        } else {
            Some(self.div_euclid(divisor))
        }
    }

    fn strict_rem_euclid(self, divisor: T) -> T {
        self.rem_euclid(divisor)
    }

    fn wrapping_rem_euclid(self, divisor: T) -> T {
        if overflows(self, divisor) {
            T::ZERO
        } else {
            self.rem_euclid(divisor)
        }
    }

    fn overflowing_rem_euclid(self, divisor: T) -> (T, bool) {
        (self.wrapping_rem_euclid(divisor), overflows(self, divisor))
    }

    fn checked_rem_euclid(self, divisor: T) -> Option<T> {
        if fails(self, divisor) {
            None
        } else {
            Some(self.rem_euclid(divisor))
        }
    }

    fn saturating_div(self, divisor: T) -> T {
        if overflows(self, divisor) {
            T::MAX
        } else {
            self / divisor
        }
    }
}

#[library(twin)]
pub fn overflows<T>(dividend: T, divisor: T) -> bool {
    intrinsic!(cpp_div_overflows(dividend, divisor) -> bool)
}

#[library(twin)]
pub fn fails<T>(dividend: T, divisor: T) -> bool {
    intrinsic!(raw_eq(divisor, intrinsic!(cast(0u8) -> T)) -> bool) || overflows(dividend, divisor)
}

/// For integers and floats.
#[library(twin)]
pub fn euclidean_quotient<T>(dividend: T, divisor: T) -> T {
    let mut quotient = dispatch!(<T>::div(dividend, divisor) -> T);
    if host!(is_float::<T>()) {
        quotient = intrinsic!(cpp_float_trunc(quotient) -> T);
    }
    if is_below_zero(intrinsic!(raw_rem(dividend, divisor) -> T)) {
        let step: i8 = if is_below_zero(divisor) { 1 } else { -1 };
        quotient = intrinsic!(raw_add(quotient, intrinsic!(cast(step) -> T)) -> T);
    }
    quotient
}

/// For integers and floats.
#[library(twin)]
pub fn euclidean_remainder<T>(dividend: T, divisor: T) -> T {
    let rest = dispatch!(<T>::rem(dividend, divisor) -> T);
    if !is_below_zero(rest) {
        rest
    } else if is_below_zero(divisor) {
        intrinsic!(raw_sub(rest, divisor) -> T)
    } else {
        intrinsic!(raw_add(rest, divisor) -> T)
    }
}
