//! `Sum` and `Product`.

use crate::library::types::{is, is_primitive};
use chevrons_macros::library;
use half::{bf16, f16};
use std::any::type_name;
use std::iter;

/// A user can give a number an impl for any other kind of item.
fn is_own<T, Item>() -> bool {
    is::<Item, T>() || is::<Item, &T>()
}

fn is_fallible<T>() -> bool {
    let paths = ["core::option::Option<", "core::result::Result<"];
    paths.iter().any(|path| type_name::<T>().starts_with(path))
}

macro_rules! total {
    ($name:ident $method:ident, $start:literal, $op:ident $accumulate:ident) => {
        #[library(extend)]
        impl<T: iter::$name<A>, A> $name for T {
            fn $method<I: Iterator<Item = A>>(mut items: I) -> T {
                if host!(is_primitive::<T>() && is_own::<T, A>()) {
                    let mut total = intrinsic!(cast($start) -> T);
                    loop {
                        let item = dispatch!(items.next(true) else break);
                        total = dispatch!(<T>::$op(total, item) -> T);
                    }
                    total
                } else if host!((is::<T, f16>() || is::<T, bf16>()) && is_own::<T, A>()) {
                    // `half` works in `f32`, and rounds once.
                    let mut total = $start;
                    loop {
                        let item = dispatch!(items.next(true) else break);
                        let item = *intrinsic!(same(&item) -> &T);
                        total = dispatch!(<f32>::$op(total, dispatch!(<f32>::from(item) -> f32)) -> f32);
                    }
                    dispatch!(<T>::narrow(total) -> T)
                } else if host!(is_fallible::<T>() && is_fallible::<A>()) {
                    let mut total = intrinsic!(succeed($start) -> T);
                    loop {
                        let item = dispatch!(items.next(false) else break);
                        if !intrinsic!($accumulate(&mut total, item) -> bool) {
                            break;
                        }
                    }
                    total
                } else {
                    dispatch!(<T as iter::$name<A>>::$method::<I>(items) -> T)
                }
            }
        }
    };
}
total!(Sum sum, -0.0f32, add accumulate_add);
total!(Product product, 1.0f32, mul accumulate_mul);
