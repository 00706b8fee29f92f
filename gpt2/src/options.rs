//! The command line.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use lexopt::prelude::*;

use crate::{Config, Precision, Result};

pub const HELP: &str = "\
Continues a prompt with GPT-2, always taking the likeliest token.

Usage: gpt2 [--model MODEL] [--bf16] [--tokens N] [--] PROMPT
       gpt2 --random [--small] [--bf16] [--tokens N]

  --model MODEL  A Hugging Face model, or a folder with config.json, tokenizer.json
                 and model.safetensors [default: distilbert/distilgpt2]
  --bf16         Store the matrices in bf16, and read the prompt on tensor cores
  --tokens N     The most tokens to generate [default: 32; 256 with --random alone]
  --random       Check and time random weights of GPT-2's size, with no files or network
  --small        With --random, use a tiny model
  -h, --help     Print this
";

pub enum Command {
    Help,
    Random {
        config: Config,
        precision: Precision,
        tokens: usize,
    },
    Complete {
        model: PathBuf,
        precision: Precision,
        prompt: String,
        tokens: usize,
    },
}

impl Command {
    pub fn parse(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self> {
        let mut parser = lexopt::Parser::from_args(arguments);
        let (mut model, mut prompt, mut tokens) = (None, None, None);
        let (mut random, mut small, mut precision) = (false, false, Precision::F32);
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => return Ok(Self::Help),
                Long("model") => model = Some(PathBuf::from(parser.value()?)),
                Long("tokens") => tokens = Some(count(&parser.value()?.string()?)?),
                Long("bf16") => precision = Precision::Bf16,
                Long("random") => random = true,
                Long("small") => small = true,
                Value(text) if prompt.is_none() => prompt = Some(text.string()?),
                Value(text) => {
                    return Err(format!("{text:?} is a second prompt: put it all in quotes").into());
                }
                Short(_) | Long(_) => return Err(argument.unexpected().into()),
            }
        }
        if random {
            if model.is_some() || prompt.is_some() {
                return Err("--random takes neither a model nor a prompt".into());
            }
            let (config, usual) = match small {
                true if precision == Precision::Bf16 => (
                    Config {
                        width: 128,
                        ..Config::TINY
                    },
                    4,
                ),
                true => (Config::TINY, 32),
                false => (Config::GPT2, 256),
            };
            let tokens = tokens.unwrap_or(usual);
            return Ok(Self::Random {
                config,
                precision,
                tokens,
            });
        }
        if small {
            return Err("--small needs --random".into());
        }
        let prompt = prompt.ok_or("there is no prompt to continue")?;
        if prompt.is_empty() {
            return Err("the prompt is empty".into());
        }
        Ok(Self::Complete {
            model: model.unwrap_or_else(|| "distilbert/distilgpt2".into()),
            precision,
            prompt,
            tokens: tokens.unwrap_or(32),
        })
    }
}

fn count(text: &str) -> Result<usize> {
    let count = text.parse().map(NonZero::get);
    Ok(count.map_err(|_| format!("--tokens takes a whole number from 1 up, not {text:?}"))?)
}
