//! The methods that `num-traits` has by reference, and the numbers themselves by value.
//!
//! Each twin takes a `&T` as `self`. So it comes after the number's own for a value, and a path
//! such as `i32::abs` does not see it. For a reference it comes first, although the real call may
//! be to either method, and so it accepts the second operand of both.

use super::super::bits::{saturating_difference, saturating_product, saturating_sum};
use super::super::conversion::is_below_zero;
use super::super::division::{euclidean_quotient, euclidean_remainder, fails};
use super::super::float::float_signum;
use super::super::kinds::{is_float, number};
use super::super::operand::{Operand, value};
use super::super::overflow::checked;
use chevrons_macros::library;

macro_rules! one_method_each {
    ($($name:ident $method:ident($a:ident $(, $b:ident)? $(; $n:ident)?) -> $result:ty $body:block)*) => {$(
        #[library(extend)]
        impl<'a, T: num_traits::$name> $name for &'a T {
            fn $method(self $(, $b: impl Operand<T>)? $(, $n: u32)?) -> $result {
                let $a: T = number(*self);
                $(let $b: T = value($b);)?
                $body
            }
        }
    )*};
}
one_method_each! {
    WrappingAdd wrapping_add(a, b) -> T { intrinsic!(raw_add(a, b) -> T) }
    WrappingSub wrapping_sub(a, b) -> T { intrinsic!(raw_sub(a, b) -> T) }
    WrappingMul wrapping_mul(a, b) -> T { intrinsic!(raw_mul(a, b) -> T) }
    WrappingNeg wrapping_neg(a) -> T { intrinsic!(raw_neg(a) -> T) }
    WrappingShl wrapping_shl(a; n) -> T { intrinsic!(raw_shl(a, n) -> T) }
    WrappingShr wrapping_shr(a; n) -> T { intrinsic!(raw_shr(a, n) -> T) }
    SaturatingAdd saturating_add(a, b) -> T { saturating_sum(a, b) }
    SaturatingSub saturating_sub(a, b) -> T { saturating_difference(a, b) }
    SaturatingMul saturating_mul(a, b) -> T { saturating_product(a, b) }
    CheckedAdd checked_add(a, b) -> Option<T> {
        checked((intrinsic!(raw_add(a, b) -> T), intrinsic!(cpp_add_overflows(a, b) -> bool)))
    }
    CheckedSub checked_sub(a, b) -> Option<T> {
        checked((intrinsic!(raw_sub(a, b) -> T), intrinsic!(cpp_sub_overflows(a, b) -> bool)))
    }
    CheckedMul checked_mul(a, b) -> Option<T> {
        checked((intrinsic!(raw_mul(a, b) -> T), intrinsic!(cpp_mul_overflows(a, b) -> bool)))
    }
    CheckedDiv checked_div(a, b) -> Option<T> {
        if fails(a, b) { None } else { Some(intrinsic!(raw_div(a, b) -> T)) }
    }
    CheckedRem checked_rem(a, b) -> Option<T> {
        if fails(a, b) { None } else { Some(intrinsic!(raw_rem(a, b) -> T)) }
    }
    CheckedNeg checked_neg(a) -> Option<T> {
        let overflows = intrinsic!(cpp_sub_overflows(number::<u8, T>(0), a) -> bool);
        checked((intrinsic!(raw_neg(a) -> T), overflows))
    }
    CheckedShl checked_shl(a; n) -> Option<T> {
        checked((intrinsic!(raw_shl(a, n) -> T), n >= width::<T>()))
    }
    CheckedShr checked_shr(a; n) -> Option<T> {
        checked((intrinsic!(raw_shr(a, n) -> T), n >= width::<T>()))
    }
}

#[library(extend)]
impl<'a, T: num_traits::Euclid> Euclid for &'a T {
    fn div_euclid(self, divisor: impl Operand<T>) -> T {
        euclidean_quotient(number(*self), value(divisor))
    }

    fn rem_euclid(self, divisor: impl Operand<T>) -> T {
        euclidean_remainder(number(*self), value(divisor))
    }
}

#[library(extend)]
impl<'a, T: num_traits::Signed> Signed for &'a T {
    fn abs(self) -> T {
        num_traits_abs(*self)
    }

    fn signum(self) -> T {
        num_traits_signum(*self)
    }

    fn abs_sub(self, other: impl Operand<T>) -> T {
        let (a, b): (T, T) = (number(*self), value(other));
        if intrinsic!(raw_le(a, b) -> bool) {
            number(0u8)
        } else {
            a - b
        }
    }

    fn is_negative(self) -> bool {
        if host!(is_float::<T>()) {
            intrinsic!(cpp_sign_bit(*self) -> bool)
        } else {
            is_below_zero(number::<T, T>(*self))
        }
    }

    fn is_positive(self) -> bool {
        if host!(is_float::<T>()) {
            !intrinsic!(cpp_sign_bit(*self) -> bool)
        } else {
            intrinsic!(raw_gt(*self, number::<u8, T>(0)) -> bool)
        }
    }
}

#[library(twin)]
pub fn num_traits_abs<T: num_traits::Signed>(value: T) -> T {
    if host!(is_float::<T>()) {
        intrinsic!(cpp_float_abs(value) -> T)
    } else if is_below_zero(number::<T, T>(value)) {
        -value
    } else {
        value
    }
}

#[library(twin)]
pub fn num_traits_signum<T: num_traits::Signed>(value: T) -> T {
    if host!(is_float::<T>()) {
        float_signum(value)
    } else {
        let positive = intrinsic!(raw_gt(value, number::<u8, T>(0)) -> bool);
        number(positive as i8 - is_below_zero(value) as i8)
    }
}

#[library(twin)]
fn width<T>() -> u32 {
    intrinsic!(cpp_leading_zeros(number::<u8, T>(0)) -> u32)
}
