//! Approximate maths on `f32`, in one or two of the GPU's instructions each.
//!
//! Subnormal arguments and results count as zero. The CPU does the same with Rust's own
//! functions, so the devices agree within the stated errors.
//!
//! The bounds are from NVIDIA's programming guide, except those of `recip`, `sqrt` and `log10`, which are estimates.
//!
//! ```
//! use chevrons::prelude::*;
//!
//! #[kernel]
//! fn sigmoid(values: SliceMut<f32>) {
//!     let i = thread_idx().x;
//!     values[i] = fast::recip(1.0 + fast::exp(-values[i]));
//! }
//!
//! let mut values = Buffer::from_slice(&[0.0])?;
//! launch!(sigmoid<<<1, 1>>>(&mut values))?;
//! assert!((values.to_vec()?[0] - 0.5).abs() < 1e-6);
//! # Ok::<(), chevrons::Error>(())
//! ```

use super::marker::{intrinsic, on_device};
use std::f32::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};

#[inline]
fn flush(x: f32) -> f32 {
    if x.is_subnormal() { 0.0 * x } else { x }
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident = $word:literal, |$x:ident| $exact:expr;)*) => {$(
        $(#[$doc])*

        #[inline]
        pub fn $name($x: f32) -> f32 {
if on_device() {
return intrinsic!(pure $word($x) -> f32);
}
            let $x = flush($x);
            flush($exact)
        }
    )*};
}
instructions! {
    /// `1 / x`, within 1 ulp.
    recip = "fast_recip", |x| x.recip();
    /// The square root, within 2 ulp.
    sqrt = "fast_sqrt", |x| x.sqrt();
    /// One over the square root, within 2 ulp: CUDA's `rsqrtf`.
    rsqrt = "fast_rsqrt", |x| f64::from(x).sqrt().recip() as f32;
    /// `2^x`, within 2 ulp.
    exp2 = "fast_exp2", |x| x.exp2();
    /// The binary logarithm, within 2<sup>-22</sup> from 0.5 to 2 and 2 ulp elsewhere: `__log2f`.
    log2 = "fast_log2", |x| x.log2();
    /// The sine, within 2<sup>-21.41</sup> from -π to π and worse beyond: `__sinf`.
    sin = "fast_sin", |x| x.sin();
    /// The cosine, within 2<sup>-21.19</sup> from -π to π and worse beyond: `__cosf`.
    cos = "fast_cos", |x| x.cos();
}

/// The hyperbolic tangent, with a relative error of 2<sup>-11</sup>: `__tanhf`. It alone keeps
/// subnormals.
#[inline]
pub fn tanh(x: f32) -> f32 {
    if on_device() {
        return intrinsic!(pure "fast_tanh"(x) -> f32);
    }
    x.tanh()
}

/// `a / b`, within 2 ulp: `__fdividef`. The result is zero if `|b|` is over 2<sup>126</sup>.
#[inline]
pub fn div(a: f32, b: f32) -> f32 {
    if on_device() {
        return intrinsic!(pure "fast_div"(a, b) -> f32);
    }
    flush(flush(a) * recip(b))
}

/// `e^x`, within `2 + 1.173 |x|` ulp: `__expf`.
#[inline]
pub fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

/// `10^x`, within `2 + 2.97 |x|` ulp: `__exp10f`.
#[inline]
pub fn exp10(x: f32) -> f32 {
    exp2(x * LOG2_10)
}

/// The natural logarithm, within 2<sup>-21.41</sup> from 0.5 to 2 and 3 ulp elsewhere: `__logf`.
#[inline]
pub fn ln(x: f32) -> f32 {
    log2(x) * LN_2
}

/// The common logarithm, within 2<sup>-23</sup> from 0.5 to 2 and 3 ulp elsewhere: `__log10f`.
#[inline]
pub fn log10(x: f32) -> f32 {
    log2(x) * LOG10_2
}

/// The tangent, as [`sin`] over [`cos`]: `__tanf`.
#[inline]
pub fn tan(x: f32) -> f32 {
    div(sin(x), cos(x))
}

/// `x^y`, as `exp2(y * log2(x))`: `__powf`. It is NaN for a negative `x`, and for `0^0`.
#[inline]
pub fn powf(x: f32, y: f32) -> f32 {
    exp2(y * log2(x))
}
