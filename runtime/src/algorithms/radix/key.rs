//! The keys of a radix sort, as bytes whose order is theirs.

use crate::Value;
use half::{bf16, f16};
use std::cmp::Reverse;

/// A key that [`Buffer::sort`](crate::Buffer::sort) takes: an integer, a float in the order of
/// `total_cmp`, a `bool` or a `char`, or a tuple, an array or a [`Reverse`] of keys.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key that a radix sort can take",
    label = "not a number, a `bool` or a `char`, or a tuple, array or `Reverse` of those",
    note = "use `sort_by_key` with a closure that gives such a key, or `sort_by` with a comparison"
)]
pub trait SortKey: Value + Digits {}

#[diagnostic::do_not_recommend]
impl<K: Value + Digits> SortKey for K {}

pub trait Digits: Copy {
    const DIGITS: usize;

    /// The first is the least significant.
    fn digit(self, at: usize) -> u8;
}

macro_rules! numbers {
    ($(|$key:ident| $bits:expr, $($ty:ident $unsigned:ident)*;)*) => {$($(
        impl Digits for $ty {
            const DIGITS: usize = size_of::<$ty>();

            #[inline(always)]
            fn digit(self, at: usize) -> u8 {
                #[allow(dead_code, reason = "not every kind needs both")]
                const SIGN: Unsigned = 1 << (Unsigned::BITS - 1);
                type Unsigned = $unsigned;
                let $key = self;
                Unsigned::wrapping_shr($bits, (at as u32).wrapping_mul(8)) as u8
            }
        }
    )*)*};
}
numbers! {
    |key| key, u8 u8 u16 u16 u32 u32 u64 u64 u128 u128 usize usize;
    |key| key.into(), bool u8 char u32;
    |key| key.cast_unsigned() ^ SIGN, i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize;
    |key| key.to_bits() ^ if key.to_bits() >= SIGN { Unsigned::MAX } else { SIGN }, f16 u16 bf16 u16 f32 u32 f64 u64;
}

impl<K: Digits> Digits for Reverse<K> {
    const DIGITS: usize = K::DIGITS;

    #[inline(always)]
    fn digit(self, at: usize) -> u8 {
        !self.0.digit(at)
    }
}

impl<K: Digits, const N: usize> Digits for [K; N] {
    const DIGITS: usize = N * K::DIGITS;

    #[inline(always)]
    fn digit(self, at: usize) -> u8 {
        let each = K::DIGITS.max(1);
        let key = self.iter().rev().nth(at / each);
        key.map_or(0, |key| key.digit(at % each))
    }
}

impl Digits for () {
    const DIGITS: usize = 0;

    #[inline(always)]
    fn digit(self, _: usize) -> u8 {
        0
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Digits, $($rest: Digits),*> Digits for ($first, $($rest,)*) {
            const DIGITS: usize = $first::DIGITS $(+ $rest::DIGITS)*;

            #[inline(always)]
            #[allow(non_snake_case)]
            fn digit(self, at: usize) -> u8 {
                let ($first, $($rest,)*) = self;
                match at.checked_sub(<($($rest,)*)>::DIGITS) {
                    Some(at) => $first.digit(at),
                    None => ($($rest,)*).digit(at),
                }
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L);
