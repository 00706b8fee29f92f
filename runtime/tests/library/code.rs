//! Turns results and calls of closures into numbers that a kernel can return.

use chevrons::prelude::*;
use std::cmp::Ordering;

/// Values that differ get different codes, but for chance.
#[device]
pub trait Code {
    fn code(self) -> i64;
}

#[device]
pub fn mix(first: i64, second: i64) -> i64 {
    (first as i128 * 1009 + second as i128 + 1) as i64
}

macro_rules! by_cast {
    ($($ty:ty)*) => {$(
        #[device]
        impl Code for $ty {
            fn code(self) -> i64 {
                self as i64
            }
        }
    )*};
}
by_cast!(bool char i8 u8 i32 i64 u64 usize Ordering);

#[device]
impl<T: Code + Copy> Code for &T {
    fn code(self) -> i64 {
        (*self).code()
    }
}

#[device]
impl<T: Code + Copy> Code for &mut T {
    fn code(self) -> i64 {
        (*self).code()
    }
}

#[device]
impl<T: Code> Code for Option<T> {
    fn code(self) -> i64 {
        match self {
            Some(value) => mix(1, value.code()),
            None => -1,
        }
    }
}

#[device]
impl<T: Code, E: Code> Code for Result<T, E> {
    fn code(self) -> i64 {
        match self {
            Ok(value) => mix(2, value.code()),
            Err(error) => mix(3, error.code()),
        }
    }
}

#[device]
impl<A: Code, B: Code> Code for (A, B) {
    fn code(self) -> i64 {
        mix(self.0.code(), self.1.code())
    }
}

/// Adds `value` to a log of calls, and passes it through.
#[device]
pub fn note<T: Code + Copy>(log: &mut i64, value: T) -> T {
    *log = mix(*log, value.code());
    value
}

/// Every pair of a value from each list.
pub fn pairs<A: Copy, B: Copy>(
    first: impl IntoIterator<Item = A>,
    second: impl IntoIterator<Item = B> + Clone,
) -> Vec<(A, B)> {
    let with = |a| second.clone().into_iter().map(move |b| (a, b));
    first.into_iter().flat_map(with).collect()
}
