//! What generic code has to know about the primitive types.

use crate::describe::{Recorder, type_ref};
use chevrons_codegen::type_name;
use chevrons_macros::library;
use num_traits::{Float, PrimInt};

/// A primitive integer. Unlike `PrimInt` it is no bound of a user's, so a method that only the
/// concrete types have is not found on a type parameter.
pub trait Int: PrimInt {
    type Signed: Int;
    type Unsigned: Int;

    const BITS: u32;
    const IS_SIGNED: bool;
    const MIN: Self;
    const MAX: Self;
    const ZERO: Self;
    const ONE: Self;
}

/// `f32` or `f64`.
pub trait Ieee: Float {
    type Bits: Int;
}

/// A number that converts to and from an array of bytes.
pub trait Encoded {
    type Bits: Int;
    type Bytes;
}

macro_rules! integers {
    ($($signed:ident $unsigned:ident)*) => {$(
        integers!(@ $signed, $signed $unsigned);
        integers!(@ $unsigned, $signed $unsigned);
    )*};
    (@ $ty:ident, $signed:ident $unsigned:ident) => {
        impl Int for $ty {
            type Signed = $signed;
            type Unsigned = $unsigned;

            const BITS: u32 = $ty::BITS;
            const IS_SIGNED: bool = $ty::MIN != 0;
            const MIN: Self = $ty::MIN;
            const MAX: Self = $ty::MAX;
            const ZERO: Self = 0;
            const ONE: Self = 1;
        }

        impl Encoded for $ty {
            type Bits = $unsigned;
            type Bytes = [u8; size_of::<$ty>()];
        }
    };
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);

macro_rules! floats {
    ($($ty:ident $bits:ident)*) => {$(
        impl Ieee for $ty {
            type Bits = $bits;
        }

        impl Encoded for $ty {
            type Bits = $bits;
            type Bytes = [u8; size_of::<$ty>()];
        }
    )*};
}
floats!(f32 u32 f64 u64);

pub fn is<A: ?Sized, B: ?Sized>() -> bool {
    type_ref::<A>().id == type_ref::<B>().id
}

pub fn is_float<T>() -> bool {
    is::<T, f32>() || is::<T, f64>()
}

pub fn are_primitive<A, B>() -> bool {
    is_primitive_name(type_ref::<A>().name) && is_primitive_name(type_ref::<B>().name)
}

/// Every other type's name has a path or punctuation in it.
fn is_primitive_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric())
}

/// Refuses the function being described unless `T` is primitive. Any other type has its own impl
/// of the `num-traits` trait, which the library's version must not stand in for.
pub fn require_primitive<T>(cx: &mut Recorder) {
    fn check(cx: &mut Recorder, name: &str) {
        if !is_primitive_name(name) {
            cx.refuse(&format!(
                "device code has this method for primitive types only, and not for `{}`; \
                 put it in a `#[device]` trait of your own",
                type_name::short(name)
            ));
        }
    }
    check(cx, type_ref::<T>().name);
}

/// `value as To`, for primitives only.
#[library(twin)]
pub fn number<From, To>(value: From) -> To {
    describe!(|cx| {
        require_primitive::<From>(cx);
        require_primitive::<To>(cx)
    });
    intrinsic!(cast(value) -> To)
}

/// Whichever of the two has the type `T`.
#[library(twin)]
pub fn by_width<T>(single: f32, double: f64) -> T {
    if host!(is::<T, f32>()) {
        number(single)
    } else {
        number(double)
    }
}
