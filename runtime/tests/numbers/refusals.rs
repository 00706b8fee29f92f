//! A type with its own impl of a `num-traits` trait never gets the primitives' version.

use chevrons::ErrorKind;
use chevrons::prelude::*;
use num_traits::{Bounded, ToPrimitive, Zero};
use std::ops::Add;

#[device]
#[derive(Clone, Copy, Element)]
struct Cost(u32);

#[device]
impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost(self.0.min(other.0))
    }
}

impl Zero for Cost {
    fn zero() -> Cost {
        Cost(u32::MAX)
    }

    fn is_zero(&self) -> bool {
        self.0 == u32::MAX
    }
}

impl Bounded for Cost {
    fn min_value() -> Cost {
        Cost(1)
    }

    fn max_value() -> Cost {
        Cost(9)
    }
}

impl ToPrimitive for Cost {
    fn to_i64(&self) -> Option<i64> {
        None
    }

    fn to_u64(&self) -> Option<u64> {
        None
    }
}

#[kernel]
fn zero<T: Element + Zero>(out: SliceMut<T>) {
    out[0] = T::zero();
}

#[kernel]
fn is_zero(cost: Cost, out: SliceMut<bool>) {
    out[0] = cost.is_zero();
}

#[kernel]
fn greatest(out: SliceMut<Cost>) {
    out[0] = Bounded::max_value();
}

#[kernel]
fn converts(cost: Cost, out: SliceMut<bool>) {
    out[0] = cost.to_f32().is_some();
}

#[test]
fn a_users_type_is_refused_at_the_call() {
    let (unmarked, never) = (
        "for `Cost` is not device code",
        "primitive types only, and not for `Cost`",
    );
    for (kernel, call, reason) in [
        (kernel_of!(zero::<Cost>), "T::zero()", unmarked),
        (kernel_of!(is_zero), "cost.is_zero()", unmarked),
        (kernel_of!(greatest), "Bounded::max_value()", never),
        (kernel_of!(converts), "cost.to_f32()", never),
    ] {
        let error = kernel.cuda_source().expect_err(call);
        let line = include_str!("refusals.rs")
            .lines()
            .position(|line| line.contains(call));
        let (text, place) = (
            error.to_string(),
            format!("{}:{}", file!(), line.unwrap() + 1),
        );
        assert_eq!(error.kind(), ErrorKind::Refused);
        assert!(text.contains(&place), "{text}");
        assert!(text.contains(reason), "{text}");
    }
}
