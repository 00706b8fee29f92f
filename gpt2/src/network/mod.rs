//! A model on a device, and the launches that make up one step.

mod prompt;

pub use prompt::PromptRoom;

use std::iter::zip;

use chevrons::Result;
use chevrons::prelude::*;

use crate::kernels::Weight;
use crate::kernels::attention::{self, CacheShape, attend};
use crate::kernels::projection::{self, add_projection, normed_projection, query_key_value};
use crate::kernels::sequence::{CHOOSE_BLOCK, EMBED_BLOCK, advance, choose, embed};
use crate::{Config, Layer, Linear, Norm, Weights};

/// What computes each row of a product of a matrix and a vector. Both work on every device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowSplit {
    /// A warp, whose loads coalesce on a GPU.
    Warp,
    /// One thread, which reads memory in order and never waits, as suits the CPU.
    Thread,
}

impl RowSplit {
    /// The checked device gets what a GPU does, since that is where races could be.
    pub fn for_device(device: Device) -> Self {
        if device == Device::cpu() {
            Self::Thread
        } else {
            Self::Warp
        }
    }
}

/// The part of a model that the host reads and writes.
pub struct State {
    pub config: Config,
    /// The prompt, and then the generated tokens.
    pub text: Buffer<u32>,
    /// One number: the index in `text` of the token that the next step reads.
    pub position: Buffer<u32>,
    pub logits: Buffer<f32>,
}

impl State {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            config: config.clone(),
            text: Buffer::zeroed(config.context)?,
            position: Buffer::zeroed(1)?,
            logits: Buffer::zeroed(config.vocabulary)?,
        })
    }
}

/// The rest, with matrices of `W`.
pub struct Network<W> {
    config: Config,
    token_embeddings: Buffer<f32>,
    position_embeddings: Buffer<f32>,
    layers: Vec<DeviceLayer<W>>,
    output: Projection<W>,
    residual: Buffer<f32>,
    query: Buffer<f32>,
    attended: Buffer<f32>,
    inner: Buffer<f32>,
}

impl<W: Weight> Network<W> {
    pub fn upload(weights: &Weights) -> Result<Self> {
        let config = &weights.config;
        let layer = |layer| DeviceLayer::upload(layer, config);
        let no_bias = vec![0.0; config.vocabulary];
        Ok(Self {
            config: config.clone(),
            token_embeddings: Buffer::from_slice(&weights.token_embeddings)?,
            position_embeddings: Buffer::from_slice(&weights.position_embeddings)?,
            layers: weights.layers.iter().map(layer).collect::<Result<_>>()?,
            output: Projection::after_norm(&weights.final_norm, weights.output(), &no_bias)?,
            residual: Buffer::zeroed(config.width)?,
            query: Buffer::zeroed(config.width)?,
            attended: Buffer::zeroed(config.width)?,
            inner: Buffer::zeroed(config.inner_width)?,
        })
    }

    /// The bytes of matrices and biases that generating one token reads.
    pub fn weight_bytes(&self) -> usize {
        let layers = self.layers.iter().flat_map(|layer| {
            [
                &layer.attention_in,
                &layer.attention_out,
                &layer.feed_forward_in,
                &layer.feed_forward_out,
            ]
        });
        let bytes = layers
            .chain([&self.output])
            .map(|each| each.matrix.len() * size_of::<W>() + each.bias.len() * size_of::<f32>());
        bytes.sum()
    }

    /// Adds the current token to the cache, and moves on to the next token of the prompt.
    pub fn read_token<const LANES: usize>(&mut self, state: &mut State) -> Result<()> {
        self.transform::<LANES>(state)?;
        launch!(advance<<<1, 1>>>(&mut state.position))
    }

    /// Adds the current token to the cache, and moves on to the likeliest next one.
    pub fn generate_token<const LANES: usize>(&mut self, state: &mut State) -> Result<()> {
        self.transform::<LANES>(state)?;
        let (epsilon, logits) = (self.config.epsilon, &mut state.logits);
        self.output
            .normed::<LANES, false>(&self.residual, epsilon, logits)?;
        launch!(choose<<<1, CHOOSE_BLOCK>>>(&state.logits, &mut state.text, &mut state.position))
    }

    fn cache_shape(&self) -> CacheShape {
        CacheShape {
            context: self.config.context,
            columns: self.config.width / 4,
        }
    }

    fn transform<const LANES: usize>(&mut self, state: &mut State) -> Result<()> {
        let shape = self.cache_shape();
        let (config, residual) = (&self.config, &mut self.residual);
        launch!(embed<<<shape.columns.div_ceil(EMBED_BLOCK), EMBED_BLOCK>>>(
            self.token_embeddings.as_vectors::<4>()?,
            self.position_embeddings.as_vectors::<4>()?,
            &state.text,
            &state.position,
            residual.as_vectors_mut::<4>()?,
        ))?;
        for layer in &mut self.layers {
            let blocks = layer.attention_in.blocks::<LANES>();
            launch!(query_key_value::<W, LANES><<<blocks, projection::BLOCK>>>(
                layer.attention_in.matrix.as_vectors::<4>()?,
                &layer.attention_in.bias,
                residual.as_vectors::<4>()?,
                config.epsilon,
                &state.position,
                shape,
                &mut self.query,
                &mut layer.keys,
                &mut layer.values,
            ))?;
            let score_bytes = config.context * size_of::<f32>();
            launch!(attend<<<config.heads, attention::BLOCK, score_bytes>>>(
                self.query.as_vectors::<4>()?,
                layer.keys.as_vectors::<4>()?,
                layer.values.as_vectors::<4>()?,
                &state.position,
                shape,
                config.head_width() / 4,
                &mut self.attended,
            ))?;
            layer.attention_out.add::<LANES>(&self.attended, residual)?;
            let widen = &layer.feed_forward_in;
            widen.normed::<LANES, true>(residual, config.epsilon, &mut self.inner)?;
            layer.feed_forward_out.add::<LANES>(&self.inner, residual)?;
        }
        Ok(())
    }
}

struct DeviceLayer<W> {
    attention_in: Projection<W>,
    attention_out: Projection<W>,
    feed_forward_in: Projection<W>,
    feed_forward_out: Projection<W>,
    keys: Buffer<f32>,
    values: Buffer<f32>,
}

impl<W: Weight> DeviceLayer<W> {
    fn upload(layer: &Layer, config: &Config) -> Result<Self> {
        let plain = |linear: &Linear| Projection::new(&linear.matrix, &linear.bias);
        let normed =
            |norm, linear: &Linear| Projection::after_norm(norm, &linear.matrix, &linear.bias);
        Ok(Self {
            attention_in: normed(&layer.attention_norm, &layer.attention_in)?,
            attention_out: plain(&layer.attention_out)?,
            feed_forward_in: normed(&layer.feed_forward_norm, &layer.feed_forward_in)?,
            feed_forward_out: plain(&layer.feed_forward_out)?,
            keys: Buffer::zeroed(config.context * config.width)?,
            values: Buffer::zeroed(config.context * config.width)?,
        })
    }
}

struct Projection<W> {
    matrix: Buffer<W>,
    bias: Buffer<f32>,
}

impl<W: Weight> Projection<W> {
    fn new(matrix: &[f32], bias: &[f32]) -> Result<Self> {
        Ok(Self {
            matrix: Buffer::from_slice(&Vec::from_iter(matrix.iter().map(|&it| W::narrow(it))))?,
            bias: Buffer::from_slice(bias)?,
        })
    }

    /// Folds in all that is linear in the norm before it. The norm's gain scales the columns, and
    /// its bias goes through the matrix. A row less its own mean then ignores the mean of its input.
    fn after_norm(norm: &Norm, matrix: &[f32], bias: &[f32]) -> Result<Self> {
        let dot = |a: &[f32], b: &[f32]| -> f64 {
            zip(a, b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
        };
        let width = norm.gain.len();
        let (mut folded, mut bias) = (Vec::with_capacity(matrix.len()), bias.to_vec());
        for (row, bias) in zip(matrix.chunks(width), &mut bias) {
            let mean = (dot(row, &norm.gain) / width as f64) as f32;
            folded.extend(zip(row, &norm.gain).map(|(weight, gain)| weight * gain - mean));
            *bias += dot(row, &norm.bias) as f32;
        }
        Self::new(&folded, &bias)
    }

    fn blocks<const LANES: usize>(&self) -> usize {
        (self.bias.len() * LANES).div_ceil(projection::BLOCK)
    }

    fn add<const LANES: usize>(&self, x: &Buffer<f32>, residual: &mut Buffer<f32>) -> Result<()> {
        let (matrix, x) = (self.matrix.as_vectors::<4>()?, x.as_vectors::<4>()?);
        let blocks = self.blocks::<LANES>();
        launch!(add_projection::<W, LANES><<<blocks, projection::BLOCK>>>(
            matrix, &self.bias, x, residual,
        ))
    }

    fn normed<const LANES: usize, const GELU: bool>(
        &self,
        x: &Buffer<f32>,
        epsilon: f32,
        out: &mut Buffer<f32>,
    ) -> Result<()> {
        let (matrix, x) = (self.matrix.as_vectors::<4>()?, x.as_vectors::<4>()?);
        let blocks = self.blocks::<LANES>();
        launch!(normed_projection::<W, LANES, GELU><<<blocks, projection::BLOCK>>>(
            matrix, &self.bias, x, epsilon, out,
        ))
    }
}
