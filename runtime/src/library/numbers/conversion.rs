//! Conversions that can fail: `TryFrom` and `TryInto`.

use super::kinds::{are_primitive, is, is_float, number};
use crate::describe::{Outline, Recorder};
use chevrons_macros::library;
use std::convert::{self, Infallible};

#[library(extend)]
impl<T: convert::TryFrom<S>, S> TryFrom for T {
    fn try_from(value: S) -> Result<T, <T as convert::TryFrom<S>>::Error> {
        describe!(|cx| cx.ask(<T as convert::TryFrom<S>>::try_from));
        attempt(value)
    }
}

#[library(extend)]
impl<S: convert::TryInto<T>, T> TryInto for S {
    fn try_into(self) -> Result<T, <S as convert::TryInto<T>>::Error> {
        describe!(|cx| cx.ask(<S as convert::TryInto<T>>::try_into));
        attempt(self)
    }
}

macro_rules! errors {
    ($($module:ident $name:ident)*) => {
        $(
            /// Stands in for `core`'s, whose field is private.
            #[library]
            #[derive(Clone, Copy, Debug, PartialEq)]
            struct $name(());

            impl Outline for std::$module::$name {
                fn outline(cx: &mut Recorder) {
                    cx.alias::<Self, $name>();
                }
            }
        )*

        fn outline_errors(cx: &mut Recorder) {
            $(std::$module::$name::outline(cx);)*
            Infallible::outline(cx);
        }
    };
}
errors!(num TryFromIntError char CharTryFromError char TryFromCharError);

#[library(twin)]
fn attempt<S, T, E>(value: S) -> Result<T, E> {
    describe!(|cx| outline_errors(cx));
    if host!(is::<E, Infallible>()) {
        // As a rule this is `core`'s impl for whatever has `From`.
        Ok(dispatch!(<T>::from(value) -> T))
    } else if host!(are_primitive::<S, T>()) {
        let converted = if host!(is::<T, char>()) {
            intrinsic!(same(char::from_u32(number(value))) -> Option<T>)
        } else {
            fitting(value)
        };
        match converted {
            Some(converted) => Ok(converted),
            None => Err(intrinsic!(undefined() -> E)),
        }
    } else {
        dispatch!(<T>::try_from(value) -> Result<T, E>)
    }
}

/// `value as T`, unless that is out of range. A float only loses its fraction.
#[library(twin)]
pub fn fitting<S, T>(value: S) -> Option<T> {
    let converted: T = number(value);
    let fits = if host!(is_float::<T>()) {
        true
    } else if host!(is_float::<S>()) {
        let whole = intrinsic!(cast(intrinsic!(cpp_float_trunc(value) -> S)) -> f64);
        let least: f64 = number(intrinsic!(cpp_least_as() -> T));
        let greatest: f64 = number(intrinsic!(cpp_greatest_as() -> T));
        // Where `greatest` was rounded, it became the next integer already.
        whole >= least && whole < greatest + 1.0
    } else {
        intrinsic!(raw_eq(intrinsic!(cast(converted) -> S), value) -> bool)
            && is_below_zero(converted) == is_below_zero(value)
    };
    if fits { Some(converted) } else { None }
}

#[library(twin)]
pub fn is_below_zero<T>(value: T) -> bool {
    intrinsic!(raw_lt(value, intrinsic!(cast(0u8) -> T)) -> bool)
}
