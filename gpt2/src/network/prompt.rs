//! Reads a whole prompt at once, on tensor cores.

use chevrons::Result;
use chevrons::prelude::*;
use chevrons_tensor::attention::attention;
use chevrons_tensor::gemm::gemm;
use half::bf16;

use super::{Network, Projection, State};
use crate::Config;
use crate::kernels::prompt::{NORM_BLOCK, activate, add_product, embed, fill_cache, standardise};

/// The activations of so many tokens.
pub struct PromptRoom {
    tokens: usize,
    residual: Buffer<f32>,
    /// Each has a row of the model's width.
    input: Buffer<bf16>,
    output: Buffer<bf16>,
    /// Each token's queries, keys and values.
    all_three: Buffer<bf16>,
    inner: Buffer<bf16>,
}

impl PromptRoom {
    pub fn new(config: &Config, tokens: usize) -> Result<Self> {
        Ok(Self {
            tokens,
            residual: Buffer::zeroed(tokens * config.width)?,
            input: Buffer::zeroed(tokens * config.width)?,
            output: Buffer::zeroed(tokens * config.width)?,
            all_three: Buffer::zeroed(tokens * 3 * config.width)?,
            inner: Buffer::zeroed(tokens * config.inner_width)?,
        })
    }

    fn standardise(&mut self, config: &Config) -> Result<()> {
        let shape = [self.tokens, config.width];
        let (x, out) = (self.residual.view(shape)?, self.input.view_mut(shape)?);
        launch!(standardise<<<self.tokens, NORM_BLOCK>>>(x, config.epsilon, out))
    }

    fn add_output(&mut self, bias: &Buffer<f32>) -> Result<()> {
        launch!(add_product<<<over((bias.len(), self.tokens))>>>(self.output.each(), bias, self.residual.each_mut()))
    }
}

impl Projection<bf16> {
    /// Multiplies each row of `x`, and leaves the bias to the next kernel.
    fn multiply(&self, x: &Buffer<bf16>, out: &mut Buffer<bf16>) -> Result<()> {
        let (outputs, inputs) = (self.bias.len(), self.matrix.len() / self.bias.len());
        let tokens = x.len() / inputs;
        gemm(
            x.view([tokens, inputs])?,
            self.matrix.view([outputs, inputs])?,
            out.view_mut([tokens, outputs])?,
        )
    }
}

impl Network<bf16> {
    /// Adds the first tokens of the text to the cache, as many as `room` is for.
    pub fn read_prompt(&mut self, state: &State, room: &mut PromptRoom) -> Result<()> {
        let (shape, config, tokens) = (self.cache_shape(), &self.config, room.tokens);
        let (width, heads, head_width) = (config.width, config.heads, config.head_width());
        let (words, places) = (&self.token_embeddings, &self.position_embeddings);
        launch!(embed<<<over((width, tokens))>>>(words, places, &state.text, room.residual.each_mut()))?;
        for layer in &mut self.layers {
            room.standardise(config)?;
            layer
                .attention_in
                .multiply(&room.input, &mut room.all_three)?;
            let (product, bias) = (room.all_three.each_mut(), &layer.attention_in.bias);
            launch!(fill_cache<<<over((3 * width, tokens))>>>(product, bias, shape, &mut layer.keys, &mut layer.values))?;

            let parts = room
                .all_three
                .view([tokens, 3, heads, head_width])?
                .permute([1, 2, 0, 3])?;
            let attended = room
                .input
                .view_mut([tokens, heads, head_width])?
                .permute([1, 0, 2])?;
            attention([parts.row(0)?, parts.row(1)?, parts.row(2)?], attended)?;
            layer
                .attention_out
                .multiply(&room.input, &mut room.output)?;
            room.add_output(&layer.attention_out.bias)?;

            room.standardise(config)?;
            layer
                .feed_forward_in
                .multiply(&room.input, &mut room.inner)?;
            launch!(activate<<<over((config.inner_width, tokens))>>>(room.inner.each_mut(), &layer.feed_forward_in.bias))?;
            layer
                .feed_forward_out
                .multiply(&room.inner, &mut room.output)?;
            room.add_output(&layer.feed_forward_out.bias)?;
        }
        Ok(())
    }
}
