//! Powers, logarithms and square roots of integers.

use super::kinds::Int;
use super::overflow::{checked, saturated, strict};
use chevrons_macros::library;

#[library(extend_numbers)]
impl<T: Int> Powers for T {
    fn overflowing_pow(self, mut exponent: u32) -> (T, bool) {
        let (mut base, mut product) = (self, T::ONE);
        let (mut base_overflowed, mut overflowed) = (false, false);
        while exponent != 0 {
            if exponent & 1 != 0 {
                let (next, overflows) = product.overflowing_mul(base);
                product = next;
                overflowed |= overflows | base_overflowed;
            }
            let (square, overflows) = base.overflowing_mul(base);
            base = square;
            base_overflowed |= overflows;
            exponent >>= 1;
        }
        (product, overflowed)
    }

    fn wrapping_pow(self, exponent: u32) -> T {
        self.overflowing_pow(exponent).0
    }

    fn checked_pow(self, exponent: u32) -> Option<T> {
        checked(self.overflowing_pow(exponent))
    }

    fn strict_pow(self, exponent: u32) -> T {
        strict(self.overflowing_pow(exponent), "multiply")
    }

    fn saturating_pow(self, exponent: u32) -> T {
        let negative = self < T::ZERO && exponent & 1 != 0;
        saturated(self.overflowing_pow(exponent), negative)
    }

    fn checked_ilog(self, base: T) -> Option<u32> {
        if self <= T::ZERO || base <= T::ONE {
            return None;
        }
        let (last, mut power, mut log) = (self / base, T::ONE, 0u32);
        while power <= last {
            power = power.wrapping_mul(base);
            log = log.wrapping_add(1);
        }
        Some(log)
    }

    fn checked_ilog2(self) -> Option<u32> {
        checked(((T::BITS - 1) ^ self.leading_zeros(), self <= T::ZERO))
    }

    fn checked_ilog10(self) -> Option<u32> {
        self.checked_ilog(intrinsic!(cast(10u8) -> T))
    }

    fn ilog(self, base: T) -> u32 {
        assert!(
            base > T::ONE,
            "base of integer logarithm must be at least 2"
        );
        logarithm(self.checked_ilog(base))
    }

    fn ilog2(self) -> u32 {
        logarithm(self.checked_ilog2())
    }

    fn ilog10(self) -> u32 {
        logarithm(self.checked_ilog10())
    }

    fn isqrt(self) -> T {
        assert!(
            self >= T::ZERO,
            "argument of integer square root cannot be negative"
        );
        if T::BITS <= 32 {
            intrinsic!(cast(intrinsic!(cast(self) -> f64).sqrt()) -> T)
        } else {
            root_by_digits(self)
        }
    }
}

#[library(twin)]
fn logarithm(checked: Option<u32>) -> u32 {
    match checked {
        Some(log) => log,
        None => panic!("argument of integer logarithm must be positive"),
    }
}

/// Finds one bit of the root for each two of `rest`, from the top.
#[library(twin)]
fn root_by_digits<T: Int>(mut rest: T) -> T {
    let (mut root, mut bit) = (T::ZERO, T::ONE.wrapping_shl(T::BITS - 2));
    while bit != T::ZERO {
        let step = root | bit;
        root = root.wrapping_shr(1);
        if rest >= step {
            rest = rest.wrapping_sub(step);
            root = root | bit;
        }
        bit = bit.wrapping_shr(2);
    }
    root
}
