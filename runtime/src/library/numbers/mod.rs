//! The methods of integers, floats, `bool` and `char`, of `num-traits` on them, and of `half`.
//!
//! A twin must apply to exactly the types that have the method. One that applied to more would
//! take the place of a user's method of the same name.

mod bits;
mod bytes;
mod conversion;
mod division;
mod float;
mod float_bits;
mod generic;
mod half;
mod kinds;
mod operand;
mod overflow;
mod powers;
mod signed;
mod text;
mod unsigned;
mod wrappers;

pub mod methods {
    pub use super::bits::{PrimInts as _, PrimIntsFirst as _};
    pub use super::bytes::Bytes as _;
    pub use super::conversion::{TryFrom as _, TryInto as _};
    pub use super::division::{Division as _, DivisionFirst as _};
    pub use super::float::{Floats as _, FloatsFirst as _};
    pub use super::float_bits::{FloatBits as _, FloatBitsFirst as _};
    pub use super::half::Halves as _;
    pub use super::overflow::{Overflow as _, OverflowFirst as _};
    pub use super::powers::{Powers as _, PowersFirst as _};
    pub use super::signed::{SignedInts as _, SignedIntsFirst as _};
    pub use super::text::{AsciiText as _, Bools as _, Chars as _};
    pub use super::unsigned::{UnsignedInts as _, UnsignedIntsFirst as _};
}

pub mod traits {
    pub use super::conversion::{TryFrom, TryInto};
    pub use super::generic::{num_methods, traits::*};
    pub use super::half::Halves;
    pub use super::overflow::IntLimits;
}

pub use generic::functions;
