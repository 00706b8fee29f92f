//! Agreement within a number of units in the last place.

/// An output that can be compared with a tolerance: a float, or an array or tuple of them.
pub trait Near {
    /// Whether each float is at most `ulps` steps from the other's, or both are NaN.
    fn near(&self, other: &Self, ulps: u64) -> bool;
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Near for $float {
            fn near(&self, other: &Self, ulps: u64) -> bool {
                let rank = |x: $float| {
                    let steps = i128::from(x.abs().to_bits());
                    if x.is_sign_negative() { -1 - steps } else { steps }
                };
                match (self.is_nan(), other.is_nan()) {
                    (false, false) => rank(*self).abs_diff(rank(*other)) <= ulps.into(),
                    (first, second) => first == second,
                }
            }
        }
    )*};
}
floats!(f32 f64);

impl<T: Near, const N: usize> Near for [T; N] {
    fn near(&self, other: &Self, ulps: u64) -> bool {
        self.iter().zip(other).all(|(a, b)| a.near(b, ulps))
    }
}

impl<A: Near, B: Near> Near for (A, B) {
    fn near(&self, other: &Self, ulps: u64) -> bool {
        self.0.near(&other.0, ulps) && self.1.near(&other.1, ulps)
    }
}

#[cfg(test)]
mod tests {
    use super::Near;

    #[test]
    fn steps_are_counted_across_zero_and_never_to_a_nan() {
        assert!(1f32.near(&1f32.next_up(), 1));
        assert!(!1f32.near(&1f32.next_up().next_up(), 1));
        assert!(0f64.near(&-0.0, 1) && !0f64.near(&-0.0, 0));
        assert!(f32::NAN.near(&-f32::NAN, 0));
        assert!(![f32::INFINITY].near(&[f32::NAN], u64::MAX));
    }
}
