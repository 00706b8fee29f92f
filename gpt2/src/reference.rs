//! GPT-2 in plain Rust and `f64`, which shares no code with the kernels.

use std::f64::consts::PI;
use std::iter::zip;

use crate::{Generator, Linear, Norm, Precision, Result, Weights};

/// How far a device's logit may be from the host's, as a fraction of the step's largest logit.
pub fn tolerance(precision: Precision) -> f64 {
    match precision {
        Precision::F32 => 1e-4,
        Precision::Bf16 => 2e-2,
    }
}

/// Generates `steps` tokens after `prompt`, and gives the largest error in any logit, measured as
/// [`tolerance`] is. It fails beyond that, or if a token is not the first with the highest logit.
pub fn check(
    generator: &mut Generator,
    weights: &Weights,
    prompt: &[u32],
    steps: usize,
) -> Result<f64> {
    generator.read_prompt(prompt)?;
    let mut reference = Reference::new(weights);
    prompt.iter().for_each(|&token| reference.push(token));
    let mut worst = 0.0f64;
    for step in 1..=steps {
        let chosen = generator.generate(1)?[0];
        let (found, expected) = (generator.logits()?, reference.logits());
        let largest = expected
            .iter()
            .fold(f64::MIN_POSITIVE, |top, x| top.max(x.abs()));
        for (token, (&found, expected)) in zip(&found, expected).enumerate() {
            let error = (f64::from(found) - expected).abs() / largest;
            if error.is_nan() || error > tolerance(generator.precision()) {
                return Err(format!(
                    "in step {step}, token {token} has logit {found} on {} and {expected} on the host",
                    generator.device()
                )
                .into());
            }
            worst = worst.max(error);
        }
        let best =
            (0..found.len()).fold(0, |best, i| if found[i] > found[best] { i } else { best });
        if chosen as usize != best {
            return Err(
                format!("step {step} chose token {chosen}, but {best} is likeliest").into(),
            );
        }
        reference.push(chosen);
    }
    Ok(worst)
}

struct Reference<'a> {
    weights: &'a Weights,
    /// For each layer, each position's query, key and value.
    history: Vec<Vec<Vec<f64>>>,
    position: usize,
    residual: Vec<f64>,
}

impl<'a> Reference<'a> {
    fn new(weights: &'a Weights) -> Self {
        Self {
            weights,
            history: vec![Vec::new(); weights.layers.len()],
            position: 0,
            residual: Vec::new(),
        }
    }

    fn push(&mut self, token: u32) {
        let (weights, config) = (self.weights, &self.weights.config);
        let row = |table: &[f32], row: usize| widen(&table[row * config.width..][..config.width]);
        let mut x = add(
            row(&weights.token_embeddings, token as usize),
            row(&weights.position_embeddings, self.position),
        );
        for (layer, history) in zip(&weights.layers, &mut self.history) {
            let normed = normalise(&layer.attention_norm, config.epsilon, &x);
            history.push(apply(&layer.attention_in, &normed));
            let attended = attend(history, config.width, config.head_width());
            x = add(x, apply(&layer.attention_out, &attended));

            let normed = normalise(&layer.feed_forward_norm, config.epsilon, &x);
            let inner = apply(&layer.feed_forward_in, &normed);
            let inner: Vec<_> = inner.into_iter().map(gelu).collect();
            x = add(x, apply(&layer.feed_forward_out, &inner));
        }
        self.residual = x;
        self.position += 1;
    }

    fn logits(&self) -> Vec<f64> {
        let weights = self.weights;
        let normed = normalise(&weights.final_norm, weights.config.epsilon, &self.residual);
        multiply(weights.output(), &normed)
    }
}

fn attend(history: &[Vec<f64>], width: usize, head_width: usize) -> Vec<f64> {
    let latest = &history[history.len() - 1];
    let mut attended = Vec::new();
    for start in (0..width).step_by(head_width) {
        let head = start..start + head_width;
        let score = |past: &Vec<f64>| {
            let dot: f64 = head.clone().map(|i| latest[i] * past[width + i]).sum();
            dot / (head_width as f64).sqrt()
        };
        let top = history.iter().map(score).fold(f64::MIN, f64::max);
        let shares: Vec<_> = history
            .iter()
            .map(|past| (score(past) - top).exp())
            .collect();
        let total: f64 = shares.iter().sum();
        attended.extend(head.map(|i| {
            let terms = zip(&shares, history).map(|(share, past)| share * past[2 * width + i]);
            terms.sum::<f64>() / total
        }));
    }
    attended
}

fn normalise(norm: &Norm, epsilon: f32, x: &[f64]) -> Vec<f64> {
    let mean = x.iter().sum::<f64>() / x.len() as f64;
    let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / x.len() as f64;
    let deviation = (variance + f64::from(epsilon)).sqrt();
    let scaled = zip(x, &norm.gain).map(|(x, &gain)| (x - mean) / deviation * f64::from(gain));
    add(scaled.collect(), widen(&norm.bias))
}

fn gelu(x: f64) -> f64 {
    0.5 * x * (1.0 + ((2.0 / PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
}

fn apply(linear: &Linear, x: &[f64]) -> Vec<f64> {
    add(multiply(&linear.matrix, x), widen(&linear.bias))
}

fn multiply(matrix: &[f32], x: &[f64]) -> Vec<f64> {
    let dot = |row| zip(row, x).map(|(&w, x)| f64::from(w) * x).sum();
    matrix.chunks(x.len()).map(dot).collect()
}

fn add(a: Vec<f64>, b: Vec<f64>) -> Vec<f64> {
    zip(a, b).map(|(a, b)| a + b).collect()
}

fn widen(x: &[f32]) -> Vec<f64> {
    x.iter().copied().map(f64::from).collect()
}
