//! The methods that integers have both of their own and through `PrimInt`.

use super::conversion::is_below_zero;
use super::kinds::number;
use chevrons_macros::library;
use num_traits::PrimInt;

// CUDA's hosts and devices are all little-endian.
#[library(extend_numbers)]
impl<T: PrimInt> PrimInts for T {
    fn count_ones(self) -> u32 {
        intrinsic!(cpp_count_ones(self) -> u32)
    }

    fn count_zeros(self) -> u32 {
        intrinsic!(cpp_count_ones(complement(self)) -> u32)
    }

    fn leading_zeros(self) -> u32 {
        intrinsic!(cpp_leading_zeros(self) -> u32)
    }

    fn leading_ones(self) -> u32 {
        intrinsic!(cpp_leading_zeros(complement(self)) -> u32)
    }

    fn trailing_zeros(self) -> u32 {
        intrinsic!(cpp_trailing_zeros(self) -> u32)
    }

    fn trailing_ones(self) -> u32 {
        intrinsic!(cpp_trailing_zeros(complement(self)) -> u32)
    }

    fn rotate_left(self, n: u32) -> T {
        intrinsic!(cpp_rotate_left(self, n) -> T)
    }

    fn rotate_right(self, n: u32) -> T {
        intrinsic!(cpp_rotate_left(self, intrinsic!(raw_neg(n) -> u32)) -> T)
    }

    fn swap_bytes(self) -> T {
        intrinsic!(cpp_swap_bytes(self) -> T)
    }

    fn reverse_bits(self) -> T {
        intrinsic!(cpp_reverse_bits(self) -> T)
    }

    fn to_be(self) -> T {
        intrinsic!(cpp_swap_bytes(self) -> T)
    }

    fn from_be(value: T) -> T {
        intrinsic!(cpp_swap_bytes(value) -> T)
    }

    fn to_le(self) -> T {
        number(self)
    }

    fn from_le(value: T) -> T {
        number(value)
    }

    fn saturating_add(self, other: T) -> T {
        saturating_sum(self, other)
    }

    fn saturating_sub(self, other: T) -> T {
        saturating_difference(self, other)
    }

    fn signed_shl(self, n: u32) -> T {
        dispatch!(<T>::shl(number::<T, T>(self), n) -> T)
    }

    fn unsigned_shl(self, n: u32) -> T {
        dispatch!(<T>::shl(number::<T, T>(self), n) -> T)
    }

    fn signed_shr(self, n: u32) -> T {
        match self.leading_zeros() {
            0 => complement(complement(self).unsigned_shr(n)),
            _ => self.unsigned_shr(n),
        }
    }

    fn unsigned_shr(self, n: u32) -> T {
        let vacated = complement(intrinsic!(raw_shl(number::<i8, T>(-1), n) -> T)).reverse_bits();
        dispatch!(<T>::shr(self, n) -> T) & complement(vacated)
    }

    fn pow(self, exponent: u32) -> T {
        power(self, exponent as u64)
    }
}

#[library(twin)]
pub fn complement<T>(value: T) -> T {
    intrinsic!(raw_bitxor(value, number::<i8, T>(-1)) -> T)
}

#[library(twin)]
pub fn saturating_sum<T>(a: T, b: T) -> T {
    match intrinsic!(cpp_add_overflows(a, b) -> bool) {
        true => limit(is_below_zero(b)),
        false => intrinsic!(raw_add(a, b) -> T),
    }
}

#[library(twin)]
pub fn saturating_difference<T>(a: T, b: T) -> T {
    match intrinsic!(cpp_sub_overflows(a, b) -> bool) {
        true => limit(!is_below_zero(b)),
        false => intrinsic!(raw_sub(a, b) -> T),
    }
}

#[library(twin)]
pub fn saturating_product<T>(a: T, b: T) -> T {
    match intrinsic!(cpp_mul_overflows(a, b) -> bool) {
        true => limit(is_below_zero(a) != is_below_zero(b)),
        false => intrinsic!(raw_mul(a, b) -> T),
    }
}

/// The least integer if `low`, and else the greatest.
#[library(twin)]
pub fn limit<T>(low: bool) -> T {
    if low {
        intrinsic!(cpp_least_as() -> T)
    } else {
        intrinsic!(cpp_greatest_as() -> T)
    }
}

/// Overflows as `*` does, and only if the result does: the last square is left out.
#[library(twin)]
pub fn power<T>(mut base: T, mut exponent: u64) -> T {
    let mut product: T = number(1u8);
    while exponent != 0 {
        if exponent & 1 != 0 {
            product = dispatch!(<T>::mul(product, base) -> T);
        }
        exponent >>= 1;
        if exponent != 0 {
            base = dispatch!(<T>::mul(base, base) -> T);
        }
    }
    product
}
