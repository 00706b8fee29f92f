//! The kernels. Each takes the position of the current token from a buffer, so that one graph
//! serves for every token.

pub mod attention;
pub mod projection;
pub mod prompt;
pub mod sequence;

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use chevrons::prelude::*;
use half::bf16;

/// What one 128-bit load moves.
pub type Float4 = Vector<f32, 4>;

/// A type that the matrices are stored in.
pub trait Weight: Lane<4> {
    fn narrow(number: f32) -> Self;
    fn widen(self) -> f32;
}

impl Weight for f32 {
    fn narrow(number: f32) -> f32 {
        number
    }

    #[inline]
    fn widen(self) -> f32 {
        self
    }
}

impl Weight for bf16 {
    fn narrow(number: f32) -> bf16 {
        bf16::from_f32(number)
    }

    #[inline]
    fn widen(self) -> f32 {
        self.to_f32()
    }
}

fn gelu(x: f32) -> f32 {
    const SQRT_2_OVER_PI: f32 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
    0.5 * x * (1.0 + (SQRT_2_OVER_PI * (x + 0.044715 * x * x * x)).tanh())
}

fn sum_lanes(vector: Float4) -> f32 {
    let [a, b, c, d] = vector.to_array();
    (a + b) + (c + d)
}

/// Zeros past the end. A load that could panic would have to stay behind its check, whereas several
/// of these can be in flight at once.
fn load_or_zero<T: Lane<4>>(vectors: &[Vector<T, 4>], index: usize) -> Vector<T, 4> {
    if index < vectors.len() {
        vectors[index]
    } else {
        Vector::default()
    }
}
