//! `num-traits`, through the bounds of generic code.

use crate::table::table;
use crate::{floats, integers};
use num_traits::*;

table! {
    float: [Float + FloatConst] for [single: f32 = floats::edges(), double: f64 = floats::edges()],
    |a, b, c|
    (T::zero(), T::one()), (T::nan(), T::neg_zero()), (T::infinity(), T::neg_infinity()),
    (T::min_value(), T::max_value()), (T::min_positive_value(), T::epsilon()),
    (T::E(), T::PI()), (T::TAU(), T::SQRT_2()), (T::LN_2(), T::LN_10()), (T::LOG2_E(), T::LOG2_10()),
    (T::LOG10_E(), T::LOG10_2()), (T::FRAC_1_PI(), T::FRAC_2_PI()), (T::FRAC_PI_2(), T::FRAC_PI_3()),
    (T::FRAC_1_SQRT_2(), T::FRAC_2_SQRT_PI()), (T::FRAC_PI_4(), T::FRAC_PI_6()), T::FRAC_PI_8(),
    a.mul_add(b, a).abs().sqrt(), (&a).floor(), a.max(b) + T::zero(), a.clamp(b, T::one()),
    (Float::sqrt(a), <T as Float>::abs(a)), (T::ceil(a), <T as Float>::epsilon()),
    Some(a).map(T::recip), Some(a).map(Float::signum), a * T::from(0.1).unwrap(),
    (a.is_zero(), a.is_one()), (a.integer_decode().0, a.integer_decode().1), a.integer_decode().2,
}

table! {
    prim_int: [PrimInt] for [narrow: i8 = integers::edges(), wide: u128 = integers::edges()],
    |a, b, c|
    (T::min_value(), T::max_value()), (a.leading_zeros(), PrimInt::count_ones(a)),
    a.pow(b.count_ones()), a.saturating_add(b), a.saturating_sub(b), (&a).swap_bytes(),
    a.checked_add(&b), a.checked_sub(&b), a.checked_mul(&b), a.checked_div(&b),
    a.signed_shl(b.count_ones()), a.signed_shr(b.count_ones()),
    a.unsigned_shl(b.count_ones()), a.unsigned_shr(b.count_ones()),
}

table! {
    checked: [
        Copy + AsPrimitive<u32> + Pow<u8, Output = T> + CheckedRem + CheckedNeg + CheckedShl
            + CheckedShr + SaturatingAdd + SaturatingSub + SaturatingMul + WrappingAdd + WrappingSub
            + WrappingMul + WrappingNeg + WrappingShl + WrappingShr
    ] for [signed: i16 = integers::edges(), unsigned: u64 = integers::edges()],
    |a, b, c|
    a.checked_rem(&b), a.checked_neg(), a.checked_shl(b.as_()), a.checked_shr(b.as_()),
    a.saturating_add(&b), a.saturating_sub(&b), a.saturating_mul(&b), Pow::pow(a, b.as_() as u8),
    a.wrapping_add(&b), a.wrapping_sub(&b), WrappingMul::wrapping_mul(&a, &b), a.wrapping_neg(),
    a.wrapping_shl(b.as_()), a.wrapping_shr(b.as_()),
}

table! {
    signed: [Copy + PartialOrd + Signed + Bounded + Euclid + MulAdd<Output = T> + MulAddAssign]
    for [integer: i32 = integers::edges(), float: f32 = floats::edges()],
    |a, b, c|
    a.abs(), a.signum(), a.abs_sub(&b), (a.is_positive(), a.is_negative()), Signed::abs(&a),
    (T::min_value(), <T as Bounded>::max_value()), a.div_euclid(&b), a.rem_euclid(&b),
    a.mul_add(a, b), MulAdd::mul_add(a, b, b), { a.mul_add_assign(b, b); a },
    { a.set_zero(); a }, { a.set_one(); a }, (zero::<T>(), one::<T>()),
    abs(a), signum(a), num_traits::pow(a, 5), clamp(a, b, One::one()),
}

table! {
    casts: [Copy + NumCast + FromPrimitive + AsPrimitive<i8> + AsPrimitive<f32>] for [
        unsigned: u8 = integers::edges(), signed: i128 = integers::edges(),
        single: f32 = floats::edges(), double: f64 = floats::edges()
    ],
    |a, b, c|
    (a.to_u8(), a.to_i8()), (a.to_u16(), a.to_i16()), (a.to_u32(), a.to_i32()),
    (a.to_u64(), a.to_i64()), (a.to_u128(), a.to_i128()), (a.to_usize(), a.to_isize()),
    (a.to_f32(), a.to_f64()), (AsPrimitive::<i8>::as_(a), AsPrimitive::<f32>::as_(a)),
    (T::from_u8(255), T::from_i8(a.as_())),
    (T::from_u16(300), T::from_i16(-300)), (T::from_u32(!0), T::from_i32(-1)),
    (T::from_u64(!0), T::from_i64(255)), (T::from_u128(!0), T::from_i128(i128::MIN)),
    (T::from_usize(256), T::from_isize(7)), (T::from_f32(a.as_()), T::from_f64(-0.9)),
    (T::from(a), T::from(255.9)), (<u16 as NumCast>::from(a), num_traits::cast::<T, i64>(a)),
}

table! {
    concrete: f64 = floats::edges(), |a, b, c|
    a.inv(), a.pow(b as i8), within(5, a.pow(b as f32)), (f64::zero(), f64::PI()), a.is_zero(),
    a.to_u8(), (&a).abs(), (&a).rem_euclid(&b), (&a).mul_add(b, b), Some(a).map(f64::abs),
}
