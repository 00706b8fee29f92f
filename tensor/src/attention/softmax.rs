//! A softmax that sees its scores a tile at a time.

use chevrons::{prelude::*, tensor::*};

/// A warp's 16 queries, and what it knows of their scores so far.
pub struct Softmax {
    first_query: usize,
    /// What makes a score a power of two.
    scale: f32,
    most: Rows<f32, 16>,
    total: Rows<f32, 16>,
}

impl Softmax {
    pub fn new(first_query: usize, head_size: usize) -> Softmax {
        Softmax {
            first_query,
            scale: std::f32::consts::LOG2_E / (head_size as f32).sqrt(),
            // It is finite, so that a tile whose scores are all minus infinity makes no NaN.
            most: Rows::splat(f32::MIN),
            total: Rows::splat(0.0),
        }
    }

    /// The weights of some keys, and the factor for the sums that earlier weights have made.
    #[inline(always)]
    pub fn weigh<const KEYS: usize>(
        &mut self,
        mut scores: Accumulator<f32, 16, KEYS>,
        first_key: usize,
    ) -> (Accumulator<f32, 16, KEYS>, Rows<f32, 16>)
    where
        Size<KEYS>: FragmentSize,
    {
        if first_key + KEYS > self.first_query + 1 {
            // A query sees no later key. Both are within a block's tiles of each other.
            let lead = self.first_query.wrapping_sub(first_key) as i32;
            let is_seen = |[row, key]: [usize; 2]| (key as i32).wrapping_sub(row as i32) <= lead;
            scores = scores.map_indexed(|score, at| {
                if is_seen(at) {
                    score
                } else {
                    f32::NEG_INFINITY
                }
            });
        }
        // One fused step would keep the rounding of `most * scale`, which overflows for large scores.
        let weigh = |score: f32, most: f32| fast::exp2((score - most) * self.scale);
        let most = self.most.zip_map(&scores.reduce_rows(f32::max), f32::max);
        let (factor, weights) = (
            self.most.zip_map(&most, weigh),
            scores.map_rows(&most, weigh),
        );
        let earlier = self.total.zip_map(&factor, |total, factor| total * factor);
        self.total = earlier.zip_map(&weights.reduce_rows(|a, b| a + b), |a, b| a + b);
        self.most = most;
        (weights, factor)
    }

    /// Divides the weighted sums by the total of the weights.
    #[inline(always)]
    pub fn finish<const D: usize>(&self, sums: &Accumulator<f32, 16, D>) -> Accumulator<f32, 16, D>
    where
        Size<D>: FragmentSize,
    {
        sums.map_rows(&self.total.map(fast::recip), |sum, share| sum * share)
    }
}
