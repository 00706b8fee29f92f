//! The command that continues a prompt.
//!
//! It stops early at the end-of-text token. Progress and the speed go to the log.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use chevrons::Device;

use crate::source::Source;
use crate::speed::Speed;
use crate::{Config, Generator, Precision, Printer, Result, Tokenizer, Weights};

pub fn run(
    model: &Path,
    precision: Precision,
    prompt: &str,
    tokens: usize,
    out: &mut dyn Write,
    log: &mut dyn Write,
) -> Result {
    // Whatever can be refused without the weights is, before their long download.
    let source = Source::find(model)?;
    let config = Config::read(&source.file("config.json", log)?)?;
    let tokenizer = Tokenizer::read(&source.file("tokenizer.json", log)?)?;
    let prompt_tokens = tokenizer.encode(prompt)?;
    config.check_room(prompt_tokens.len(), tokens)?;
    precision.check(&config)?;
    let device = Device::current()?;

    let checkpoint = source.file("model.safetensors", log)?;
    writeln!(log, "Loading {} onto {device}", model.display())?;
    let mut generator =
        Generator::with_precision(&Weights::read(&checkpoint, &config)?, precision)?;
    let seconds = generator.compile_time().as_secs_f64();
    writeln!(log, "Compiled and captured the kernels in {seconds:.3} s")?;

    let start = Instant::now();
    generator.read_prompt(&prompt_tokens)?;
    let (count, seconds) = (prompt_tokens.len(), start.elapsed().as_secs_f64());
    writeln!(log, "Read the {count}-token prompt in {seconds:.3} s")?;

    write!(out, "{prompt}")?;
    let (mut printer, mut speed) = (Printer::new(&tokenizer, out), Speed::default());
    let mut ended = false;
    while !ended && speed.tokens() < tokens {
        for token in speed.generate(&mut generator, tokens - speed.tokens())? {
            ended |= config.end_tokens.contains(&token);
            if !ended {
                printer.push(token)?;
            }
        }
    }
    printer.finish()?;
    if ended {
        writeln!(log, "The model ended the text")?;
    }
    Ok(writeln!(log, "{speed}")?)
}
