//! `f32` and `f64`.

use crate::table::{Edges, table};
use num_traits::Float;

pub fn edges<T: Float>() -> Edges<T> {
    let number = |x: f64| T::from(x).expect("floats convert");
    let (one, step, least) = (T::one(), T::epsilon(), T::min_positive_value());
    let mut few = vec![
        T::zero(),
        least * step,
        least,
        one + step,
        T::max_value(),
        T::infinity(),
    ];
    few.extend([0.3, 1.0, 2.5, 7.0, 1e20].map(number));

    let mut many =
        Vec::from([0.1, 0.75, 1.5, 3.5, 31.5, 88.5, 300.7, 709.5, 1e-20, 1e-50].map(number));
    many.extend([std::f64::consts::PI, std::f64::consts::FRAC_PI_2].map(number));
    // Where rounding to an integer, or to a type of them, changes its mind.
    for exponent in [
        -1, 0, 7, 8, 15, 16, 22, 23, 24, 31, 32, 51, 52, 53, 63, 64, 100, 127, 128,
    ] {
        let (power, half) = (number(2f64.powi(exponent)), number(0.5));
        many.extend([power, power * (one - step * half), power * (one + step)]);
        many.extend([power - one, power - half, power + half, power + one]);
    }
    let both_signs = |sizes: Vec<T>| Vec::from_iter(sizes.into_iter().flat_map(|x| [x, -x]));
    let mut few = both_signs(few);
    few.push(T::nan());
    Edges {
        few,
        many: both_signs(many),
    }
}

// A tolerance is the bound in CUDA's programming guide for `f32` or `f64`, whichever is larger,
// and one more for the host's own error. Those of a formula add up.
macro_rules! floats {
    ($($name:ident: $ty:ty),*) => {$(
        table! {
            $name: $ty = edges(), |a, b, c|
            a + b, a - b, a * b, a / b, a % b, -a, a * b + c, &a * &b, { a /= b; a }, a / 3.0,
            (a == b, a != b), (a < b, a <= b), (a > b, a >= b), (!(a < b), a != a),
            (a as u8, a as i8), (a as u16, a as i16), (a as u32, a as i32), (a as u64, a as i64),
            (a as u128, a as i128), (a as usize, a as isize), (a as f32, a as f64),
            unsafe { (a.abs() < 1e9).then(|| a.to_int_unchecked::<i32>()) },
            a.floor(), a.ceil(), a.round(), a.round_ties_even(), a.trunc(), a.fract(),
            a.abs(), a.signum(), a.copysign(b), a.abs_sub(b), a.recip(), a.sqrt(), a.mul_add(b, c),
            // Rust leaves open which zero these pick.
            a.min(b) + 0.0, a.max(b) + 0.0,
            a.clamp(b, c), a.midpoint(b), a.div_euclid(b), a.rem_euclid(b),
            a.powi(b as i32), a.to_degrees(), a.to_radians(), a.next_up(), a.next_down(),
            (a.is_nan(), a.is_infinite()), (a.is_finite(), a.classify()),
            (a.is_normal(), a.is_subnormal()), (a.is_sign_positive(), a.is_sign_negative()),
            a.total_cmp(&b), (a.to_bits(), T::from_bits(a.to_bits() >> 1)),
            (a.to_be_bytes(), a.to_le_bytes()),
            (a.to_ne_bytes(), T::from_ne_bytes(bytes(a.to_bits() as u128))),
            T::from_be_bytes(bytes(a.to_bits() as u128)),
            T::from_le_bytes(bytes(a.to_bits() as u128)),
            within(2, a.cbrt()), within(4, a.hypot(b)), within(5, a.powf(b)),
            within(3, a.exp()), within(3, a.exp2()), within(2, a.exp_m1()),
            within(2, a.ln()), within(2, a.ln_1p()), within(2, a.log2()), within(3, a.log10()),
            within(5, a.log(b)), within(3, a.sin()), within(3, a.cos()), within(3, a.sin_cos()),
            within(5, a.tan()), within(3, a.asin()), within(3, a.acos()), within(3, a.atan()),
            within(4, a.atan2(b)), within(4, a.sinh()), within(3, a.cosh()), within(3, a.tanh()),
            within(6, a.asinh()), within(2, a.acosh()), within(2, a.atanh()),
        }
    )*};
}
floats!(single: f32, double: f64);
