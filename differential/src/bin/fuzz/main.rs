//! Generates random functions in batches, and compares each with rustc on every target.

mod batch;
mod generate;

use batch::{Builder, Counts};
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: cargo xtask fuzz [--seed N] [--functions N] [--batch N] [--jobs N]";

struct Options {
    /// That of the first batch. Each later one has the next.
    seed: u64,
    functions: usize,
    /// The functions in one kernel.
    batch: usize,
    jobs: usize,
}

fn options() -> Option<Options> {
    let jobs = thread::available_parallelism().map_or(1, usize::from);
    let mut options = Options {
        seed: 0,
        functions: 2000,
        batch: 100,
        jobs,
    };
    let mut arguments = std::env::args().skip(1);
    while let Some(name) = arguments.next() {
        let value = arguments.next()?;
        let count = value.parse().ok().filter(|&count| count > 0);
        match &*name {
            "--seed" => options.seed = value.parse().ok()?,
            "--functions" => options.functions = count?,
            "--batch" => options.batch = count?,
            "--jobs" => options.jobs = count?,
            _ => return None,
        }
    }
    Some(options)
}

fn fuzz() -> Result<()> {
    let Options {
        seed,
        functions,
        batch,
        jobs,
    } = options().ok_or(USAGE)?;
    let builder = Builder::new()?;
    let sizes = (0..functions)
        .step_by(batch)
        .map(|done| batch.min(functions - done));
    let batches = Mutex::new(sizes.zip(0..));
    let next = || batches.lock().ok()?.next();
    let work = || {
        let mut results = Vec::new();
        while let Some((size, number)) = next() {
            let seed = seed.wrapping_add(number);
            let result = builder.run(seed, size);
            match &result {
                Ok(_) => println!("seed {seed}: {size} functions agree"),
                Err(error) => println!("{error}"),
            }
            results.push(result.ok());
        }
        results
    };
    let results = thread::scope(|scope| {
        let workers = Vec::from_iter((0..jobs).map(|_| scope.spawn(work)));
        Vec::from_iter(
            workers
                .into_iter()
                .flat_map(|worker| worker.join().expect("a worker panicked")),
        )
    });

    let total = |count: fn(&Counts) -> usize| results.iter().flatten().map(count).sum::<usize>();
    println!(
        "{} functions agree, in {} calls of which {} panic",
        total(|counts| counts.functions),
        total(|counts| counts.calls),
        total(|counts| counts.panics),
    );
    match results.iter().filter(|result| result.is_none()).count() {
        0 => Ok(()),
        failed => Err(format!("{failed} of {} batches failed", results.len()).into()),
    }
}

fn main() -> ExitCode {
    fuzz().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
