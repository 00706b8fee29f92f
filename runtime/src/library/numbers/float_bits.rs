//! The methods of floats that `num_traits::Float` lacks.

use super::division::{euclidean_quotient, euclidean_remainder};
use super::kinds::{Ieee, Int, number};
use chevrons_macros::library;
use std::cmp::Ordering;

#[library(extend_numbers)]
impl<T: Ieee> FloatBits for T {
    fn to_bits(self) -> T::Bits {
        intrinsic!(cpp_bits_as(self) -> T::Bits)
    }

    fn from_bits(bits: T::Bits) -> T {
        intrinsic!(cpp_bits_as(bits) -> T)
    }

    fn to_int_unchecked<I>(self) -> I {
        intrinsic!(cast(self) -> I)
    }

    fn round_ties_even(self) -> T {
        intrinsic!(cpp_float_round_ties_even(self) -> T)
    }

    fn total_cmp(&self, other: &T) -> Ordering {
        total_order((*self).to_bits(), (*other).to_bits())
    }

    fn next_up(self) -> T {
        if self < number(0u8) {
            T::from_bits(self.to_bits().wrapping_sub(<T::Bits as Int>::ONE))
        } else if self.is_finite() {
            T::from_bits(self.abs().to_bits().wrapping_add(<T::Bits as Int>::ONE))
        } else {
            self
        }
    }

    fn next_down(self) -> T {
        -(-self).next_up()
    }

    fn midpoint(self, other: T) -> T {
        let (sum, half) = (self + other, number::<f32, T>(0.5));
        // Halving first would lose the last bit of a subnormal.
        if sum.is_finite() {
            sum * half
        } else {
            self * half + other * half
        }
    }

    fn div_euclid(self, divisor: T) -> T {
        euclidean_quotient(self, divisor)
    }

    fn rem_euclid(self, divisor: T) -> T {
        euclidean_remainder(self, divisor)
    }
}

/// Compares the bits of two floats as a sign and a magnitude.
#[library(twin)]
pub fn total_order<B: Int>(a: B, b: B) -> Ordering {
    if (a | b).leading_zeros() == 0 {
        dispatch!(<B>::cmp(&b, &a) -> Ordering)
    } else {
        dispatch!(<B>::cmp(&a, &b) -> Ordering)
    }
}
