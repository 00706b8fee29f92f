//! `Wrapping` and `Saturating`, with their operators.

use super::bits::{complement, limit, saturating_difference, saturating_product, saturating_sum};
use super::division::overflows;
use super::kinds::{is, number};
use super::operand::value;
use crate::describe::{Probe, Recorder};
use chevrons_macros::library;
use std::num::{Saturating, Wrapping};

/// Declares, in `$module`, the operators of `$name` from what they do to the integers inside.
macro_rules! wrapper {
    (
        $name:ident in $module:ident, |$a:ident, $b:ident|
        unary { $($unary:ident: $changed:expr,)* }
        binary { $($binary:ident $assign:ident: $combined:expr,)* }
        shifts { $($shift:ident $shift_assign:ident: $shifted:expr,)* }
    ) => {
        // Their `Debug` is not what a derive would print.
        #[library(remote(|cx| $module::implement::<T>(cx)))]
        #[derive(Clone, Copy, Default, PartialEq, PartialOrd, Ord)]
        struct $name<T>(T);

        // SAFETY: it is a transparent `T`.
        unsafe impl<T: crate::Storable> crate::Storable for $name<T> {}

        // SAFETY: it is a transparent `T`.
        unsafe impl<T: crate::Element> crate::Element for $name<T> {
            const ZERO_IS_VALID: bool = T::ZERO_IS_VALID;
        }

        mod $module {
            use super::*;

            /// The integer in a wrapper or a bare `T`, or in what a reference to either points at.
            #[library(twin)]
            fn inner<T, A>(operand: A) -> T {
                if host!(is::<A, T>() || is::<A, &T>()) {
                    value(operand)
                } else {
                    value::<$name<T>, A>(operand).0
                }
            }

            $(
                #[library(twin)]
                fn $unary<T, A>(operand: A) -> $name<T> {
                    let $a: T = inner(operand);
                    $name($changed)
                }
            )*
            $(wrapper!(@ $name $binary $assign, |$a, $b: T = inner| $combined);)*
            $(wrapper!(@ $name $shift $shift_assign, |$a, $b: usize = value| $shifted);)*

            pub fn implement<T>(cx: &mut Recorder) {
                type W<T> = $name<T>;
                let (this, reference) = (Probe::<W<T>>::NEW, Probe::<&W<T>>::NEW);
                $(
                    cx.implement(stringify!($unary), this, $unary::__device::<T, W<T>>);
                    cx.implement(stringify!($unary), reference, $unary::__device::<T, &W<T>>);
                )*
                $(
                    cx.implement(stringify!($binary), this, $binary::__device::<T, W<T>, W<T>>);
                    cx.implement(stringify!($binary), this, $binary::__device::<T, W<T>, &W<T>>);
                    cx.implement(stringify!($binary), reference, $binary::__device::<T, &W<T>, W<T>>);
                    cx.implement(stringify!($binary), reference, $binary::__device::<T, &W<T>, &W<T>>);
                    cx.implement(stringify!($assign), this, $assign::__device::<T, W<T>>);
                    cx.implement(stringify!($assign), this, $assign::__device::<T, &W<T>>);
                    cx.implement(stringify!($assign), this, $assign::__device::<T, T>);
                )*
                $(
                    cx.implement(stringify!($shift), this, $shift::__device::<T, W<T>, usize>);
                    cx.implement(stringify!($shift), reference, $shift::__device::<T, &W<T>, usize>);
                    cx.implement(stringify!($shift_assign), this, $shift_assign::__device::<T, usize>);
                )*
            }
        }
    };
    (@ $name:ident $method:ident $assign:ident, |$a:ident, $b:ident: $ty:ty = $get:ident| $result:expr) => {
        #[library(twin)]
        fn $method<T, A, B>(left: A, right: B) -> $name<T> {
            let $a: T = inner(left);
            let $b: $ty = $get(right);
            $name($result)
        }

        #[library(twin)]
        fn $assign<T, B>(left: &mut $name<T>, right: B) {
            *left = $method::<T, $name<T>, B>(*left, right);
        }
    };
}

wrapper! {
    Wrapping in wrapping, |a, b|
    unary {
        neg: intrinsic!(raw_neg(a) -> T),
        not: complement(a),
    }
    binary {
        add add_assign: intrinsic!(raw_add(a, b) -> T),
        sub sub_assign: intrinsic!(raw_sub(a, b) -> T),
        mul mul_assign: intrinsic!(raw_mul(a, b) -> T),
        div div_assign: if overflows(a, b) { a } else { dispatch!(<T>::div(a, b) -> T) },
        rem rem_assign: if overflows(a, b) { number(0u8) } else { dispatch!(<T>::rem(a, b) -> T) },
        bitand bitand_assign: intrinsic!(raw_bitand(a, b) -> T),
        bitor bitor_assign: intrinsic!(raw_bitor(a, b) -> T),
        bitxor bitxor_assign: intrinsic!(raw_bitxor(a, b) -> T),
    }
    shifts {
        shl shl_assign: intrinsic!(raw_shl(a, b) -> T),
        shr shr_assign: intrinsic!(raw_shr(a, b) -> T),
    }
}

wrapper! {
    Saturating in saturating, |a, b|
    unary {
        neg: saturating_difference(number(0u8), a),
        not: complement(a),
    }
    binary {
        add add_assign: saturating_sum(a, b),
        sub sub_assign: saturating_difference(a, b),
        mul mul_assign: saturating_product(a, b),
        div div_assign: if overflows(a, b) { limit(false) } else { dispatch!(<T>::div(a, b) -> T) },
        rem rem_assign: dispatch!(<T>::rem(a, b) -> T),
        bitand bitand_assign: intrinsic!(raw_bitand(a, b) -> T),
        bitor bitor_assign: intrinsic!(raw_bitor(a, b) -> T),
        bitxor bitxor_assign: intrinsic!(raw_bitxor(a, b) -> T),
    }
    shifts {}
}
