//! The conversions of `num-traits`.

use super::super::conversion::fitting;
use super::super::kinds::number;
use crate::describe::{Call, Describer};
use crate::library::traits::From;
use chevrons_macros::library;

macro_rules! conversions {
    ($($ty:ident $to:ident $from:ident,)*) => {
        #[library(extend)]
        impl<T: num_traits::ToPrimitive> ToPrimitive for T {$(
            fn $to(&self) -> Option<$ty> {
                fitting(*self)
            }
        )*}

        #[library(extend)]
        impl<T: num_traits::FromPrimitive> FromPrimitive for T {$(
            fn $from(value: $ty) -> Option<T> {
                fitting(value)
            }
        )*}
    };
}
conversions! {
    u8 to_u8 from_u8, u16 to_u16 from_u16, u32 to_u32 from_u32, u64 to_u64 from_u64,
    i8 to_i8 from_i8, i16 to_i16 from_i16, i32 to_i32 from_i32, i64 to_i64 from_i64,
    u128 to_u128 from_u128, usize to_usize from_usize, f32 to_f32 from_f32,
    i128 to_i128 from_i128, isize to_isize from_isize, f64 to_f64 from_f64,
}

#[library(extend)]
impl<S: num_traits::AsPrimitive<T>, T: Copy + 'static> AsPrimitive for S {
    fn as_(self) -> T {
        number(self)
    }
}

#[library(extend)]
impl<T: num_traits::NumCast> NumCast for T {
    fn from<S: num_traits::ToPrimitive>(value: S) -> Option<T> {
        fitting(value)
    }
}

#[library(twin)]
pub fn num_traits_cast<S: num_traits::NumCast, T: num_traits::NumCast>(value: S) -> Option<T> {
    fitting(value)
}

/// Has the twin of `T::from` for a type parameter `T`. As in the real call, `NumCast` comes before
/// `From` if it is among the bounds.
pub struct Parameter<T>(T);

impl<T: num_traits::NumCast> Parameter<T> {
    pub fn convert<S: num_traits::ToPrimitive>(value: S) -> Call<Option<T>, impl Describer> {
        <T as NumCast>::from_in_device_code(value)
    }
}

pub trait OtherParameter<T> {
    fn convert<S>(value: S) -> Call<T, impl Describer>
    where
        T: std::convert::From<S>,
    {
        <T as From<S>>::from_in_device_code(value)
    }
}

impl<T> OtherParameter<T> for Parameter<T> {}
