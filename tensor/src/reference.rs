//! Random inputs, and the same results in `f64` on the host, to check the kernels by.
//!
//! Each error is a fraction of what is allowed, so a result is right if that is at most one.

use half::bf16;

/// The most that rounding to `bf16` changes a number by, as a part of it.
const ROUNDING: f64 = 1.0 / 256.0;
/// About how many products a check works out. Beyond that it takes only some rows and columns.
const EFFORT: usize = 1 << 24;

/// Numbers from `-size` to `size`, the same for the same seed.
pub fn random(len: usize, size: f32, seed: u64) -> Vec<bf16> {
    let mut numbers = fastrand::Rng::with_seed(seed);
    Vec::from_iter((0..len).map(|_| bf16::from_f32(size * (2.0 * numbers.f32() - 1.0))))
}

/// Some of the indices below `len`, with the last among them, if each costs so many products.
fn sample(len: usize, cost: usize) -> impl Iterator<Item = usize> {
    (0..len)
        .rev()
        .step_by((len.saturating_mul(cost) / EFFORT) | 1)
}

fn wide(x: &[bf16]) -> Vec<f64> {
    x.iter().map(|it| it.to_f64()).collect()
}

/// A NaN is the worst of all.
fn worst(errors: impl Iterator<Item = f64>) -> f64 {
    errors.map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// The error of `c = a * bᵀ`. It may be off by its own rounding, and by `k` times 2<sup>-23</sup> of the sum
/// of its terms' sizes, which is what a sum in `f32` that truncates can lose.
pub fn gemm_error(a: &[bf16], b: &[bf16], c: &[bf16], [m, n, k]: [usize; 3]) -> f64 {
    let (a, b) = (wide(a), wide(b));
    worst(sample(m * n, k).map(|index| {
        let (a, b) = (&a[index / n * k..][..k], &b[index % n * k..][..k]);
        let (exact, size) = (0..k).fold((0.0, 0.0), |(sum, size), i| {
            (sum + a[i] * b[i], size + (a[i] * b[i]).abs())
        });
        let allowed = ROUNDING * f64::abs(exact) + k as f64 * f64::from(f32::EPSILON) * size;
        (c[index].to_f64() - exact) / allowed.max(f64::MIN_POSITIVE)
    }))
}

/// The error of causal attention. Its weights are rounded to `bf16` and so is its result, so it may be
/// off by twice that rounding of the weighted mean of the values' sizes.
pub fn attention_error(inputs: [&[bf16]; 3], out: &[bf16], [heads, len, size]: [usize; 3]) -> f64 {
    let [q, k, v] = inputs.map(wide);
    let errors_of = |query: usize| {
        let keys = query - query % len..=query;
        let score = |key: usize| {
            (0..size)
                .map(|i| q[query * size + i] * k[key * size + i])
                .sum::<f64>()
        };
        let scores = Vec::from_iter(keys.clone().map(|key| score(key) / (size as f64).sqrt()));
        let most = scores.iter().copied().fold(f64::MIN, f64::max);
        let weights = Vec::from_iter(scores.iter().map(|score| (score - most).exp()));
        let total: f64 = weights.iter().sum();
        worst((0..size).map(|i| {
            let terms = keys
                .clone()
                .zip(&weights)
                .map(|(key, weight)| weight / total * v[key * size + i]);
            let (exact, mean) = terms.fold((0.0, 0.0), |(sum, mean), term| {
                (sum + term, mean + term.abs())
            });
            (out[query * size + i].to_f64() - exact)
                / (2.0 * ROUNDING * mean).max(f64::MIN_POSITIVE)
        }))
    };
    worst(sample(heads * len, len * size).map(errors_of))
}
