//! The values that `num-traits` has names for.

use super::super::bits::limit;
use super::super::kinds::{by_width, is, is_float, number};
use crate::library::types::is_primitive;
use chevrons_macros::library;

#[library(extend)]
impl<T: num_traits::Zero> Zero for T {
    fn zero() -> T {
        num_traits_zero()
    }

    fn is_zero(&self) -> bool {
        if host!(is_primitive::<T>()) {
            intrinsic!(raw_eq(*self, number::<u8, T>(0)) -> bool)
        } else {
            dispatch!(<T as num_traits::Zero>::is_zero(self) -> bool)
        }
    }

    fn set_zero(&mut self) {
        *self = num_traits_zero();
    }
}

#[library(extend)]
impl<T: num_traits::One> One for T {
    fn one() -> T {
        num_traits_one()
    }

    fn is_one(&self) -> bool
    where
        T: PartialEq,
    {
        *self == num_traits_one::<T>()
    }

    fn set_one(&mut self) {
        *self = num_traits_one();
    }
}

#[library(twin)]
pub fn num_traits_zero<T: num_traits::Zero>() -> T {
    if host!(is_primitive::<T>()) {
        number(0u8)
    } else {
        dispatch!(<T as num_traits::Zero>::zero() -> T)
    }
}

#[library(twin)]
pub fn num_traits_one<T: num_traits::One>() -> T {
    if host!(is_primitive::<T>()) {
        number(1u8)
    } else {
        dispatch!(<T as num_traits::One>::one() -> T)
    }
}

#[library(extend)]
impl<T: num_traits::Bounded> Bounded for T {
    fn min_value() -> T {
        if host!(is_float::<T>()) {
            by_width(f32::MIN, f64::MIN)
        } else {
            limit(true)
        }
    }

    fn max_value() -> T {
        if host!(is_float::<T>()) {
            by_width(f32::MAX, f64::MAX)
        } else {
            limit(false)
        }
    }
}

/// What `Float` has and `f32` itself has not.
#[library(extend)]
impl<T: num_traits::Float> FloatLimits for T {
    fn nan() -> T {
        number(f32::NAN)
    }

    fn infinity() -> T {
        number(f32::INFINITY)
    }

    fn neg_infinity() -> T {
        number(f32::NEG_INFINITY)
    }

    fn neg_zero() -> T {
        number(-0.0f32)
    }

    fn min_value() -> T {
        by_width(f32::MIN, f64::MIN)
    }

    fn max_value() -> T {
        by_width(f32::MAX, f64::MAX)
    }

    fn min_positive_value() -> T {
        by_width(f32::MIN_POSITIVE, f64::MIN_POSITIVE)
    }

    fn epsilon() -> T {
        by_width(f32::EPSILON, f64::EPSILON)
    }

    fn integer_decode(self) -> (u64, i16, i8) {
        let (bits, width, bias) = if host!(is::<T, f32>()) {
            (number::<T, f32>(self.abs()).to_bits() as u64, 23, 127)
        } else {
            (number::<T, f64>(self.abs()).to_bits(), 52, 1023)
        };
        let (exponent, fraction) = (bits >> width, bits % (1 << width));
        let digits = if exponent == 0 {
            fraction * 2
        } else {
            fraction | 1 << width
        };
        let sign = if self.is_sign_negative() { -1 } else { 1 };
        (digits, exponent as i16 - bias - width, sign)
    }
}

macro_rules! float_constants {
    ($($name:ident)*) => {
        #[library(extend)]
        impl<T: num_traits::FloatConst> FloatConst for T {$(
            fn $name() -> T {
                by_width(std::f32::consts::$name, std::f64::consts::$name)
            }
        )*}
    };
}
float_constants! {
    E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2
    FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
}
