//! Generates tokens by replaying graphs.

use std::collections::btree_map::{BTreeMap, Entry};
use std::time::{Duration, Instant};

use chevrons::prelude::*;
use chevrons_tensor::attention::HEAD_SIZES;
use half::bf16;

use crate::kernels::Weight;
use crate::network::{Network, PromptRoom, State};
use crate::{Config, Result, RowSplit, Weights};

/// A prompt in `bf16` is read in a multiple of this many tokens, so that few graphs serve all lengths.
const PROMPT_STEP: usize = 64;

/// What a model's matrices are stored in. Sums, the cache and the residual stream are in `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// A prompt is read a token at a time.
    F32,
    /// A prompt is read all at once, on tensor cores.
    Bf16,
}

/// A model on a device, with the text that it has seen so far.
pub struct Generator {
    state: State,
    reader: Reader,
    generate_token: Graph,
    weight_bytes: usize,
    compile_time: Duration,
    /// The number of tokens in the text. All but the last are in the cache.
    len: usize,
}

/// What puts a prompt in the cache.
enum Reader {
    Token(Graph),
    /// The graphs are by their number of tokens, and each is captured when it is first needed.
    Prompt(Box<Network<bf16>>, BTreeMap<usize, Graph>),
}

impl Generator {
    /// Puts `weights` on the current device in `f32`, and compiles the kernels.
    pub fn new(weights: &Weights) -> Result<Self> {
        Self::with_precision(weights, Precision::F32)
    }

    /// The same, with a precision of your choice.
    pub fn with_precision(weights: &Weights, precision: Precision) -> Result<Self> {
        Self::with(weights, precision, RowSplit::for_device(Device::current()?))
    }

    /// The same, with a split of your choice.
    pub fn with_split(weights: &Weights, split: RowSplit) -> Result<Self> {
        Self::with(weights, Precision::F32, split)
    }

    fn with(weights: &Weights, precision: Precision, split: RowSplit) -> Result<Self> {
        weights.config.check_sizes()?;
        precision.check(&weights.config)?;
        let at_once = |network, _: &mut _| Ok(Reader::Prompt(Box::new(network), BTreeMap::new()));
        match (precision, split) {
            (Precision::F32, RowSplit::Warp) => {
                Self::capture::<_, WARP_SIZE>(weights, by_token::<WARP_SIZE>)
            }
            (Precision::F32, RowSplit::Thread) => Self::capture::<_, 1>(weights, by_token::<1>),
            (Precision::Bf16, RowSplit::Warp) => Self::capture::<_, WARP_SIZE>(weights, at_once),
            (Precision::Bf16, RowSplit::Thread) => Self::capture::<_, 1>(weights, at_once),
        }
    }

    fn capture<W: Weight, const LANES: usize>(
        weights: &Weights,
        reader: fn(Network<W>, &mut State) -> Result<Reader>,
    ) -> Result<Self> {
        let (mut network, mut state) = (Network::upload(weights)?, State::new(&weights.config)?);
        let (weight_bytes, start) = (network.weight_bytes(), Instant::now());
        let generate_token = Graph::capture(|| network.generate_token::<LANES>(&mut state))?;
        warm_up(&generate_token, &mut state)?;
        Ok(Self {
            reader: reader(network, &mut state)?,
            state,
            generate_token,
            weight_bytes,
            compile_time: start.elapsed(),
            len: 0,
        })
    }

    /// Starts a new text, and waits until the device is ready to continue it.
    pub fn read_prompt(&mut self, prompt: &[u32]) -> Result {
        let state = &mut self.state;
        let vocabulary = state.config.vocabulary;
        if prompt.is_empty() {
            return Err("the prompt has no tokens".into());
        }
        if let Some(token) = prompt.iter().find(|&&token| token as usize >= vocabulary) {
            return Err(format!(
                "the prompt has token {token}, but the model has only {vocabulary}: the tokenizer is not this model's"
            )
            .into());
        }
        state.config.check_room(prompt.len(), 1)?;
        state
            .text
            .slice_mut(..prompt.len())
            .copy_from_slice(prompt)?;
        self.reader.read(state, prompt.len() - 1)?;
        self.len = prompt.len();
        Ok(self.device().synchronize()?)
    }

    /// Appends the likeliest token `count` times, and gives those tokens. It waits only once.
    pub fn generate(&mut self, count: usize) -> Result<Vec<u32>> {
        let start = self.len;
        if start == 0 {
            return Err("there is no prompt to continue".into());
        }
        self.state.config.check_room(start, count)?;
        (0..count).try_for_each(|_| self.generate_token.launch())?;
        self.len += count;
        Ok(self.state.text.slice(start..self.len).to_vec()?)
    }

    /// The logits from which the latest token was chosen.
    pub fn logits(&self) -> Result<Vec<f32>> {
        Ok(self.state.logits.to_vec()?)
    }

    /// What its matrices are stored in.
    pub fn precision(&self) -> Precision {
        match self.reader {
            Reader::Token(_) => Precision::F32,
            Reader::Prompt(..) => Precision::Bf16,
        }
    }

    /// The device that has the model.
    pub fn device(&self) -> Device {
        self.generate_token.device()
    }

    /// How long it took to compile the kernels and build the graphs.
    pub fn compile_time(&self) -> Duration {
        self.compile_time
    }

    /// The bytes of weights that generating one token reads.
    pub fn weight_bytes(&self) -> usize {
        self.weight_bytes
    }
}

impl Precision {
    /// Fails unless the current device can run such a model in it.
    pub(crate) fn check(self, config: &Config) -> Result {
        let (device, width) = (Device::current()?, config.head_width());
        Err(match self {
            Self::Bf16 if !HEAD_SIZES.contains(&width) => format!(
                "in bf16 a head's width has to be among {HEAD_SIZES:?}, but this model's is {width}"
            )
            .into(),
            Self::Bf16 if !device.supports(Feature::Mma) => {
                format!("bf16 needs {}, which {device} lacks", Feature::Mma).into()
            }
            _ => return Ok(()),
        })
    }
}

fn by_token<const LANES: usize>(mut network: Network<f32>, state: &mut State) -> Result<Reader> {
    let graph = Graph::capture(|| network.read_token::<LANES>(state))?;
    warm_up(&graph, state).map(|()| Reader::Token(graph))
}

/// CUDA's own graph is built at the first replay, which belongs with compiling.
fn warm_up(graph: &Graph, state: &mut State) -> Result {
    if graph.device().is_cuda() {
        graph.launch()?;
        state.position.fill(0)?;
        graph.device().synchronize()?;
    }
    Ok(())
}

impl Reader {
    /// Puts the first `count` tokens of the text in the cache, and moves on to the next.
    fn read(&mut self, state: &mut State, count: usize) -> Result {
        match self {
            Self::Token(graph) => {
                state.position.fill(0)?;
                (0..count).try_for_each(|_| graph.launch())?;
            }
            Self::Prompt(network, graphs) => {
                // No token sees a later one, and each is put in the cache again when its turn comes.
                let tokens = count
                    .max(1)
                    .next_multiple_of(PROMPT_STEP)
                    .min(state.config.context);
                let graph = match graphs.entry(tokens) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(place) => {
                        let mut room = PromptRoom::new(&state.config, tokens)?;
                        place.insert(Graph::capture(|| network.read_prompt(state, &mut room))?)
                    }
                };
                graph.launch()?;
                state.position.fill(count as u32)?;
            }
        }
        Ok(())
    }
}
