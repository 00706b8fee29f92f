//! Quotients and remainders of integers. `/` and `%` make their checks in every profile.

use super::kinds::Int;
use chevrons_macros::library;

#[library(extend_numbers)]
impl<T: Int> Division for T {
    fn div_euclid(self, divisor: T) -> T {
        let quotient = self / divisor;
        if self % divisor >= T::ZERO {
            quotient
        } else if divisor > T::ZERO {
            quotient.wrapping_sub(T::ONE)
        } else {
            quotient.wrapping_add(T::ONE)
        }
    }

    fn rem_euclid(self, divisor: T) -> T {
        let rest = self % divisor;
        if rest >= T::ZERO {
            rest
        } else if divisor > T::ZERO {
            rest.wrapping_add(divisor)
        } else {
            rest.wrapping_sub(divisor)
        }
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
fn overflows<T: Int>(dividend: T, divisor: T) -> bool {
    T::IS_SIGNED && dividend == T::MIN && divisor == !T::ZERO
}

#[library(twin)]
fn fails<T: Int>(dividend: T, divisor: T) -> bool {
    divisor == T::ZERO || overflows(dividend, divisor)
}
