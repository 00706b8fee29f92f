//! A GPU's instructions for 16-bit floats, each of which takes two lanes.

use super::{Lane, Vector, each_lane};
use crate::device::element::Number;
use crate::device::marker::{intrinsic, on_device};

/// What there are instructions for.
#[derive(Clone, Copy)]
pub(super) enum Pairwise {
    Add,
    Sub,
    Mul,
    Fma,
    Min,
    Max,
}

impl Pairwise {
    /// `None` on the CPU, and for other lanes. Only `Fma` uses the third operand.
    #[inline]
    pub fn apply<T: Lane<N>, const N: usize>(
        self,
        operands: [Vector<T, N>; 3],
    ) -> Option<Vector<T, N>> {
        if const { !matches!(T::NUMBER, Number::F16 | Number::Bf16) } || !on_device() {
            return None;
        }
        let [mut a, b, c] = operands;
        each_lane!(|lane| if lane % 2 == 1 {
            // SAFETY: this lane and the one before it are an aligned word, which can have any bits.
            unsafe {
                let pair = |vector: *const Vector<T, N>| vector.cast::<u32>().add(lane / 2).read();
                let result = self.on_pair(T::NUMBER, pair(&a), pair(&b), pair(&c));
                (&raw mut a).cast::<u32>().add(lane / 2).write(result);
            }
        });
        Some(a)
    }

    #[inline(always)]
    fn on_pair(self, number: Number, a: u32, b: u32, c: u32) -> u32 {
        match (number, self) {
            (Number::F16, Self::Add) => intrinsic!(pure "f16x2_add"(a, b) -> u32),
            (Number::F16, Self::Sub) => intrinsic!(pure "f16x2_sub"(a, b) -> u32),
            (Number::F16, Self::Mul) => intrinsic!(pure "f16x2_mul"(a, b) -> u32),
            (Number::F16, Self::Fma) => intrinsic!(pure "f16x2_fma"(a, b, c) -> u32),
            (Number::F16, Self::Min) => intrinsic!(pure "f16x2_min"(a, b) -> u32),
            (Number::F16, Self::Max) => intrinsic!(pure "f16x2_max"(a, b) -> u32),
            (_, Self::Min) => intrinsic!(pure "bf16x2_min"(a, b) -> u32),
            (_, Self::Max) => intrinsic!(pure "bf16x2_max"(a, b) -> u32),
            (_, Self::Add) => intrinsic!(pure "bf16x2_add"(a, b) -> u32),
            (_, Self::Sub) => intrinsic!(pure "bf16x2_sub"(a, b) -> u32),
            (_, Self::Mul) => intrinsic!(pure "bf16x2_mul"(a, b) -> u32),
            (_, Self::Fma) => intrinsic!(pure "bf16x2_fma"(a, b, c) -> u32),
        }
    }
}
