//! `Sum` and `Product`.

use crate::library::types::is_primitive;
use chevrons_macros::library;
use std::iter;

#[library(extend)]
impl<S: iter::Sum<A>, A> Sum for S {
    fn sum<I: Iterator<Item = A>>(mut items: I) -> S {
        if host!(is_primitive::<S>()) {
            let mut total = intrinsic!(cast(-0.0f32) -> S);
            loop {
                let item = dispatch!(items.next(true) else break);
                total = dispatch!(<S>::add(total, item) -> S);
            }
            total
        } else {
            dispatch!(<S as iter::Sum<A>>::sum::<I>(items) -> S)
        }
    }
}

#[library(extend)]
impl<P: iter::Product<A>, A> Product for P {
    fn product<I: Iterator<Item = A>>(mut items: I) -> P {
        if host!(is_primitive::<P>()) {
            let mut total = intrinsic!(cast(1) -> P);
            loop {
                let item = dispatch!(items.next(true) else break);
                total = dispatch!(<P>::mul(total, item) -> P);
            }
            total
        } else {
            dispatch!(<P as iter::Product<A>>::product::<I>(items) -> P)
        }
    }
}
