//! Greedy text generation with GPT-2, in safe `chevrons` kernels.
//!
//! A [`Config`] gives a model's sizes. Its [`Weights`] come from a folder, from the [`Hub`] or from
//! a seed. A [`Generator`] puts them on the current device and captures the kernels of one token in
//! a graph, and [`mod@reference`] computes the same logits in plain Rust. [`run`] is the command
//! line around all that.
//!
//! ```
//! use chevrons_gpt2::{Config, Generator, Weights};
//!
//! let weights = Weights::random(&Config::TINY, 1);
//! let mut generator = Generator::new(&weights)?;
//! generator.read_prompt(&[5, 8, 13])?;
//! assert_eq!(generator.generate(4)?.len(), 4);
//! # Ok::<(), chevrons_gpt2::Error>(())
//! ```

mod benchmark;
mod checkpoint;
mod completion;
mod config;
mod generator;
mod hub;
mod kernels;
mod network;
mod options;
pub mod reference;
mod source;
mod speed;
mod text;
mod weights;

use std::ffi::OsString;
use std::io::Write;

pub use config::Config;
pub use generator::{Generator, Precision};
pub use hub::Hub;
pub use network::RowSplit;
pub use text::{Printer, Tokenizer};
pub use weights::{Layer, Linear, Norm, Weights};

use options::Command;

/// A message for the user, which names the cause.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The result of anything here that can fail.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Runs a command line, given without the program's name. Results go to `out`, and progress to `log`.
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    out: &mut dyn Write,
    log: &mut dyn Write,
) -> Result {
    match Command::parse(arguments).map_err(|error| format!("{error} (see --help)"))? {
        Command::Help => Ok(out.write_all(options::HELP.as_bytes())?),
        Command::Random {
            config,
            precision,
            tokens,
        } => benchmark::run(&config, precision, tokens, out),
        Command::Complete {
            model,
            precision,
            prompt,
            tokens,
        } => completion::run(&model, precision, &prompt, tokens, out, log),
    }
}
