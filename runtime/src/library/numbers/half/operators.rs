//! `core`'s traits for the 16-bit floats. Like `half`, they compute in `f32` and round once.

use super::super::operand::value;
use super::format::Format;
use crate::describe::{Probe, Recorder};
use chevrons_macros::library;
use std::cmp::Ordering;

macro_rules! operators {
    ($($op:tt $method:ident $assign:ident),*; $($test:tt $comparison:ident),*) => {
        $(
            #[library(twin)]
            fn $method<H: Format, A, B>(a: A, b: B) -> H {
                H::narrow(value::<H, A>(a).widen() $op value::<H, B>(b).widen())
            }

            #[library(twin)]
            fn $assign<H: Format, B>(a: &mut H, b: B) {
                *a = $method::<H, H, B>(*a, b);
            }
        )*
        $(
            #[library(twin)]
            fn $comparison<H: Format>(a: &H, b: &H) -> bool {
                a.widen() $test b.widen()
            }
        )*

        pub fn implement_operators<H: Format>(cx: &mut Recorder) {
            let (value, reference) = (Probe::<H>::NEW, Probe::<&H>::NEW);
            $(
                cx.implement(stringify!($method), value, $method::__device::<H, H, H>);
                cx.implement(stringify!($method), value, $method::__device::<H, H, &H>);
                cx.implement(stringify!($method), reference, $method::__device::<H, &H, H>);
                cx.implement(stringify!($method), reference, $method::__device::<H, &H, &H>);
                cx.implement(stringify!($assign), value, $assign::__device::<H, H>);
                cx.implement(stringify!($assign), value, $assign::__device::<H, &H>);
            )*
            $(cx.implement(stringify!($comparison), value, $comparison::__device::<H>);)*
            cx.implement("partial_cmp", value, partial_cmp::__device::<H>);
            cx.implement("neg", value, neg::__device::<H, H>);
            cx.implement("neg", reference, neg::__device::<H, &H>);
            // `Sum` and `Product` accumulate in `f32`, and end with this.
            cx.implement("narrow", value, from_number::__device::<H, f32>);
            cx.implement("from", value, from_number::__device::<H, u8>);
            cx.implement("from", value, from_number::__device::<H, i8>);
            cx.implement("from", Probe::<f32>::NEW, into_float::__device::<H, f32>);
            cx.implement("from", Probe::<f64>::NEW, into_float::__device::<H, f64>);
        }
    };
}
operators! {
    + add add_assign, - sub sub_assign, * mul mul_assign, / div div_assign, % rem rem_assign;
    == eq, < lt, <= le, > gt, >= ge
}

#[library(twin)]
fn partial_cmp<H: Format>(a: &H, b: &H) -> Option<Ordering> {
    a.widen().partial_cmp(&b.widen())
}

#[library(twin)]
fn neg<H: Format, A>(operand: A) -> H {
    H::decode(value::<H, A>(operand).encode() ^ 0x8000)
}

#[library(twin)]
fn from_number<H: Format, B>(number: B) -> H {
    H::narrow(intrinsic!(cast(number) -> f32))
}

#[library(twin)]
fn into_float<H: Format, F>(half: H) -> F {
    intrinsic!(cast(half.widen()) -> F)
}
