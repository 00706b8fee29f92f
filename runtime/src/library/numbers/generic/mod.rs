//! The traits of `num-traits`, on primitives. Any other type behind them is refused, except
//! that it can mark its `Zero` and `One`.
//!
//! `Float` and `PrimInt` mostly repeat the numbers' own methods, and share their twins.

mod arithmetic;
mod by_reference;
mod casts;
mod constants;

macro_rules! twin_traits {
    ($($module:ident { $($name:ident)* })*) => {
        /// Imported only where `num-traits` may be meant, since users' traits like the same names.
        pub mod num_methods {
            pub use super::arithmetic::{MulAddMethod as _, PowMethod as _};
            pub use super::casts::OtherParameter as _;
            $(pub use super::$module::{$($name as _),*};)*
        }

        pub mod traits {
            pub use super::super::{bits::PrimInts as PrimInt, float::Floats as Float};
            pub use super::arithmetic::{MulAdd, Pow};
            pub use super::casts::{NumCast, Parameter};
            $(pub use super::$module::{$($name),*};)*
        }
    };
}
twin_traits! {
    arithmetic { Inv MulAddAssign }
    by_reference { CheckedAdd CheckedSub CheckedMul CheckedDiv CheckedRem CheckedNeg CheckedShl }
    by_reference { CheckedShr SaturatingAdd SaturatingSub SaturatingMul Euclid Signed }
    by_reference { WrappingAdd WrappingSub WrappingMul WrappingNeg WrappingShl WrappingShr }
    casts { AsPrimitive FromPrimitive ToPrimitive }
    constants { Bounded FloatConst FloatLimits One Zero }
}

pub mod functions {
    pub use super::arithmetic::{num_traits_clamp, num_traits_pow};
    pub use super::by_reference::{num_traits_abs, num_traits_signum};
    pub use super::casts::num_traits_cast;
    pub use super::constants::{num_traits_one, num_traits_zero};
}
