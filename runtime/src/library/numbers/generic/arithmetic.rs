//! Powers, reciprocals and fused products in `num-traits`.

use super::super::bits::power;
use super::super::float::float_power;
use super::super::kinds::{is_float, number};
use chevrons_macros::library;

#[library(extend)]
impl<T: num_traits::Inv<Output = T>> Inv for T {
    fn inv(self) -> T {
        intrinsic!(raw_div(number::<u8, T>(1), self) -> T)
    }
}

#[library(extend)]
impl<T: num_traits::MulAdd<Output = T>> MulAdd for T {
    fn mul_add(self, factor: T, addend: T) -> T {
        fused(self, factor, addend)
    }
}

#[library(extend)]
impl<'a, T: num_traits::MulAdd<Output = T>> MulAddMethod for &'a T {
    fn mul_add(self, factor: T, addend: T) -> T {
        fused(*self, factor, addend)
    }
}

#[library(extend)]
impl<T: num_traits::MulAddAssign> MulAddAssign for T {
    fn mul_add_assign(&mut self, factor: T, addend: T) {
        *self = fused(*self, factor, addend);
    }
}

#[library(twin)]
fn fused<T>(a: T, b: T, c: T) -> T {
    if host!(is_float::<T>()) {
        intrinsic!(cpp_float_mul_add(a, b, c) -> T)
    } else {
        dispatch!(<T>::add(dispatch!(<T>::mul(number::<T, T>(a), b) -> T), c) -> T)
    }
}

#[library(extend)]
impl<T: num_traits::Pow<E, Output = T>, E> Pow for T {
    fn pow(self, exponent: E) -> T {
        raised(self, exponent)
    }
}

/// For an integer, this would hide its own `pow` from a reference.
#[library(extend)]
impl<'a, T: num_traits::Float + num_traits::Pow<E, Output = T>, E> PowMethod for &'a T {
    fn pow(self, exponent: E) -> T {
        raised(*self, exponent)
    }
}

#[library(twin)]
fn raised<T, E>(base: T, exponent: E) -> T {
    if host!(is_float::<E>()) {
        intrinsic!(cpp_float_powf(base, number::<E, T>(exponent)) -> T)
    } else if host!(is_float::<T>()) {
        float_power(base, number(exponent))
    } else {
        power(base, number(exponent))
    }
}

#[library(twin)]
pub fn num_traits_pow<T>(base: T, exponent: usize) -> T {
    power(base, exponent as u64)
}

#[library(twin)]
pub fn num_traits_clamp<T: PartialOrd>(value: T, min: T, max: T) -> T {
    debug_assert!(min <= max, "min must be less than or equal to max");
    if value < min {
        min
    } else if value > max {
        max
    } else {
        value
    }
}
