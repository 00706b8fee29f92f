//! The lesser and the greater of two vectors, lane by lane.

use super::pairwise::Pairwise;
use super::{Lane, Vector, each_lane};
use crate::device::arithmetic::{greater, lesser};
use crate::device::element::Number;
use std::mem::transmute_copy;

macro_rules! extremes {
    ($($method:ident $pairwise:ident $generic:ident $word:literal;)*) => {
        impl<T: Lane<N> + PartialOrd, const N: usize> Vector<T, N> {$(
            #[doc = concat!("The ", $word, " of each two lanes. A number wins over a NaN, and of `0.0` and `-0.0` either may.")]
            #[inline]
            #[must_use]
            pub fn $method(mut self, other: Self) -> Self {
                if let Some(result) = Pairwise::$pairwise.apply([self, other, other]) {
                    return result;
                }
                // SAFETY: the lanes are floats of that size.
                let choose = |a: T, b: T| unsafe {
                    match (T::NUMBER, size_of::<T>()) {
                        (Number::Float, 4) => transmute_copy(&f32::$method(transmute_copy(&a), transmute_copy(&b))),
                        (Number::Float, _) => transmute_copy(&f64::$method(transmute_copy(&a), transmute_copy(&b))),
                        _ => $generic(a, b),
                    }
                };
                each_lane!(|lane| self.0[lane] = choose(self.0[lane], other.0[lane]));
                self
            }
        )*}
    };
}
extremes! {
    min Min lesser "lesser";
    max Max greater "greater";
}
