//! The numbers that tiles hold, that tensor cores multiply, and that they sum in.

use crate::device::marker::{intrinsic, on_device};
use crate::{Element, Vector};
use chevrons_compiler::ir;
use half::{bf16, f16};

/// TensorFloat-32: an `f32` that has only 10 bits of fraction, which is what tensor cores multiply.
///
/// ```
/// use chevrons::tensor::Tf32;
///
/// assert_eq!(Tf32::from_f32(1.0 + 0.75 / 1024.0).to_f32(), 1.0 + 1.0 / 1024.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Element)]
#[repr(transparent)]
pub struct Tf32(f32);

impl Tf32 {
    /// The nearest. A tie goes away from zero, as it does in CUDA's `__float_to_tf32`.
    #[inline]
    pub const fn from_f32(x: f32) -> Tf32 {
        let rounded = f32::from_bits(x.to_bits().wrapping_add(0x1000) & !0x1fff);
        Tf32(if x.is_nan() { f32::NAN } else { rounded })
    }

    /// The same number.
    #[inline]
    pub const fn to_f32(self) -> f32 {
        self.0
    }
}

/// A number of up to 32 bits, which a tile can hold.
#[diagnostic::on_unimplemented(
    message = "a tile cannot hold a `{Self}`",
    label = "not an integer or a float of 8, 16 or 32 bits"
)]
pub trait Scalar: Element + sealed::Scalar {}

/// A type that tensor cores multiply: `f16`, `bf16`, [`Tf32`], `i8`, `u8`, and with the feature `float8`
/// that crate's `F8E4M3` and `F8E5M2`.
#[diagnostic::on_unimplemented(
    message = "tensor cores do not multiply `{Self}`",
    label = "not `f16`, `bf16`, `Tf32`, `i8`, `u8` or an 8-bit float",
    note = "round an `f32` with `Tf32::from_f32`, in a buffer or with a fragment's `map`"
)]
pub trait Factor: Scalar + sealed::Factor {
    /// What its products are summed in.
    type Sum: Sum;
}

/// `f16` or `bf16`. Only these can be transposed on their way from shared memory.
#[diagnostic::on_unimplemented(
    message = "only `f16` and `bf16` can be used in this way, and not `{Self}`",
    note = "for any other type, A has to be stored as M by K, and B as N by K and then transposed"
)]
pub trait Half: Factor<Sum = f32> + FromSum<f32> {}

/// Holds if this can be the type of A when `B` is that of B: they are the same, or both have 8 bits and
/// are of one kind.
/// A `wgmma` of an `i8` by a `u8`, or the reverse, needs NVRTC 12.4.
#[diagnostic::on_unimplemented(message = "tensor cores do not multiply `{Self}` by `{B}`")]
pub trait Multiplies<B>: Factor {}

/// `f32` or `i32`.
pub trait Sum: Scalar + sealed::Sum {}

/// A type that sums of type `S` can be stored as. Floats round to the nearest, as their `from_f32` does.
#[diagnostic::on_unimplemented(message = "sums of `{S}` cannot be stored as `{Self}`")]
pub trait FromSum<S>: Scalar + sealed::FromSum<S> {}

pub(in crate::device) mod sealed {
    pub trait Scalar {
        /// A lane's share of 16 by 16 of them.
        type Words: Copy;
    }

    pub trait Factor {
        const KIND: super::ir::Factor;
    }

    pub trait Sum {
        /// Adds the exact sum of some products. An integer wraps.
        fn plus(self, products: f64) -> Self;
    }

    pub trait FromSum<S> {
        /// Two neighbours, aligned to their size.
        type Pair: Copy;

        fn one(sum: S) -> Self;
        fn pair(low: S, high: S) -> Self::Pair;
    }
}

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Scalar for $ty {}

        impl sealed::Scalar for $ty {
            type Words = [u32; 2 * size_of::<$ty>()];
        }
    )*};
}
scalars!(u8, i8, u16, i16, u32, i32, f16, bf16, f32, Tf32);

macro_rules! factors {
    ($($ty:ty: $kind:ident, $sum:ty $(, $other:ty)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Factor for $ty {
            type Sum = $sum;
        }

        impl sealed::Factor for $ty {
            const KIND: ir::Factor = ir::Factor::$kind;
        }

        impl Multiplies<$ty> for $ty {}
        $(impl Multiplies<$other> for $ty {})?
    )*};
}
factors! {
    f16: F16, f32;
    bf16: Bf16, f32;
    Tf32: Tf32, f32;
    i8: S8, i32, u8;
    u8: U8, i32, i8;
}

impl Half for f16 {}
impl Half for bf16 {}
impl Sum for f32 {}
impl Sum for i32 {}

impl sealed::Sum for f32 {
    #[inline]
    fn plus(self, products: f64) -> f32 {
        (f64::from(self) + products) as f32
    }
}

impl sealed::Sum for i32 {
    #[inline]
    fn plus(self, products: f64) -> i32 {
        self.wrapping_add(products as i64 as i32)
    }
}

macro_rules! from_sums {
    ($($ty:ty, $sum:ty: $one:expr, |$low:ident, $high:ident| -> $pair:ty $both:block)*) => {$(
        #[diagnostic::do_not_recommend]
        impl FromSum<$sum> for $ty {}

        impl sealed::FromSum<$sum> for $ty {
            type Pair = $pair;

            #[inline(always)]
            fn one(sum: $sum) -> $ty {
                $one(sum)
            }

            #[inline(always)]
            fn pair($low: $sum, $high: $sum) -> $pair $both
        }
    )*};
}
from_sums! {
    f32, f32: f32::from, |low, high| -> Vector<f32, 2> { Vector::new([low, high]) }
    i32, i32: i32::from, |low, high| -> Vector<i32, 2> { Vector::new([low, high]) }
    Tf32, f32: Tf32::from_f32, |low, high| -> Vector<f32, 2> { Vector::new([Self::one(low).0, Self::one(high).0]) }
    f16, f32: f16::from_f32, |low, high| -> u32 {
        match on_device() {
            true => intrinsic!(pure "f32_to_f16x2"(low, high) -> u32),
            false => u32::from(Self::one(low).to_bits()) | u32::from(Self::one(high).to_bits()) << 16,
        }
    }
    bf16, f32: bf16::from_f32, |low, high| -> u32 {
        match on_device() {
            true => intrinsic!(pure "f32_to_bf16x2"(low, high) -> u32),
            false => u32::from(Self::one(low).to_bits()) | u32::from(Self::one(high).to_bits()) << 16,
        }
    }
}

#[cfg(feature = "float8")]
mod fp8 {
    use super::*;
    use float8::{F8E4M3, F8E5M2};

    scalars!(F8E4M3, F8E5M2);

    factors! {
        F8E4M3: E4m3, f32, F8E5M2;
        F8E5M2: E5m2, f32, F8E4M3;
    }

    from_sums! {
        F8E4M3, f32: F8E4M3::from_f32, |low, high| -> u16 {
            match on_device() {
                true => intrinsic!(pure "f32_to_fp8x2"(4u32, low, high) -> u16),
                false => u16::from_le_bytes([low, high].map(|it| Self::one(it).to_bits())),
            }
        }
        F8E5M2, f32: F8E5M2::from_f32, |low, high| -> u16 {
            match on_device() {
                true => intrinsic!(pure "f32_to_fp8x2"(5u32, low, high) -> u16),
                false => u16::from_le_bytes([low, high].map(|it| Self::one(it).to_bits())),
            }
        }
    }
}
