//! What lies between the products and the attention of a whole prompt, which has a row for each token.

use chevrons::prelude::*;
use half::bf16;

use super::attention::CacheShape;
use super::gelu;

pub const NORM_BLOCK: usize = 128;

/// Starts the residual stream.
#[kernel]
pub fn embed(
    token_embeddings: &[f32],
    position_embeddings: &[f32],
    text: &[u32],
    residual: &mut f32,
) {
    let (Dim3 { x, y, .. }, width) = (global_idx(), global_dim().x);
    *residual = token_embeddings[text[y] as usize * width + x] + position_embeddings[y * width + x];
}

/// The layer norm of a block's row, but for the gain and bias that are folded into the next matrix.
#[kernel(max_threads = NORM_BLOCK)]
pub fn standardise(x: View<f32, 2>, epsilon: f32, out: ViewMut<bf16, 2>) {
    let (x, out) = (x.row(block_idx().x), out.row(block_idx().x));
    let own = || (thread_idx().x..x.len()).step_by(NORM_BLOCK);
    let mean_of = |sum: f32| block::reduce(sum, |a, b| a + b) / x.len() as f32;
    let mean = mean_of(own().map(|i| x[i]).sum());
    let variance = mean_of(own().map(|i| (x[i] - mean) * (x[i] - mean)).sum());
    for i in own() {
        out[[i]] = bf16::from_f32((x[i] - mean) * fast::rsqrt(variance + epsilon));
    }
}

/// Adds the bias to the queries, the keys and the values, and puts the last two in the cache.
#[kernel]
pub fn fill_cache(
    product: &mut bf16,
    bias: &[f32],
    shape: CacheShape,
    keys: SliceMut<f32>,
    values: SliceMut<f32>,
) {
    let (Dim3 { x, y, .. }, width) = (global_idx(), 4 * shape.columns);
    let (sum, i) = (product.to_f32() + bias[x], x % width);
    *product = bf16::from_f32(sum);
    match x / width {
        0 => {}
        1 => keys[4 * shape.key(y, i / 4) + i % 4] = sum,
        _ => values[4 * shape.value(y, i / 4) + i % 4] = sum,
    }
}

/// Adds the bias, and applies GELU.
#[kernel]
pub fn activate(product: &mut bf16, bias: &[f32]) {
    *product = bf16::from_f32(gelu(product.to_f32() + bias[global_idx().x]));
}

/// Adds a product and its bias to the residual stream.
#[kernel]
pub fn add_product(product: &bf16, bias: &[f32], residual: &mut f32) {
    *residual += product.to_f32() + bias[global_idx().x];
}
