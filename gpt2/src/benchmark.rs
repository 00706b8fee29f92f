//! The command that checks and times random weights.

use std::io::Write;

use chevrons::Device;
use fastrand::Rng;

use crate::reference;
use crate::speed::Speed;
use crate::{Config, Generator, Precision, Result, Weights};

const SEED: u64 = 1;
const PROMPT_TOKENS: usize = 4;
const CHECKED_STEPS: usize = 4;

pub fn run(config: &Config, precision: Precision, tokens: usize, out: &mut dyn Write) -> Result {
    config.check_room(PROMPT_TOKENS, tokens)?;
    writeln!(
        out,
        "Random weights on {}: {} layers, width {}, {} heads, vocabulary {}",
        Device::current()?,
        config.layers,
        config.width,
        config.heads,
        config.vocabulary,
    )?;
    let weights = Weights::random(config, SEED);
    let mut rng = Rng::with_seed(SEED);
    let prompt = [(); PROMPT_TOKENS].map(|()| rng.u32(..config.vocabulary as u32));

    let mut generator = Generator::with_precision(&weights, precision)?;
    let seconds = generator.compile_time().as_secs_f64();
    writeln!(out, "Compiled and captured the kernels in {seconds:.3} s")?;

    let error = reference::check(&mut generator, &weights, &prompt, CHECKED_STEPS)?;
    writeln!(
        out,
        "{CHECKED_STEPS} steps agree with the host to {error:.1e} of the largest logit (tolerance {:.0e})",
        reference::tolerance(precision)
    )?;

    // A GPU has idled while the host computed, so an untimed pass first brings its clocks up.
    let passes = if generator.device().is_cuda() { 2 } else { 1 };
    let mut speed = Speed::default();
    for _ in 0..passes {
        generator.read_prompt(&prompt)?;
        speed = Speed::default();
        while speed.tokens() < tokens {
            speed.generate(&mut generator, tokens - speed.tokens())?;
        }
    }
    Ok(writeln!(out, "{speed}")?)
}
