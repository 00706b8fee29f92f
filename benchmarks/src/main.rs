//! Compares kernels in Rust with hand-written CUDA C++. `docs/performance.md` has the results.

mod algorithms;
mod allocation;
mod code;
mod counts;
mod launch;
mod parallel;
mod ports;
mod problem;
mod simulator;
mod sparse;
mod table;
mod tensor;
mod timing;

use chevrons::Device;
use problem::Size;
use std::path::PathBuf;
use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const USAGE: &str = "usage: cargo xtask bench [OPTION..] [KERNEL..]

  --keep FOLDER  leave each version's CUDA C++, PTX, cubin and machine code there
  --no-tensor    leave out the kernels on tensor cores
  --record       store the counts, in place of failing if one has got worse
  --small        time small problems, which shows only that timing works";

#[derive(Default)]
struct Options {
    benchmarks: Vec<&'static ports::Benchmark>,
    allocation: bool,
    algorithms: bool,
    tensor: bool,
    no_tensor: bool,
    keep: Option<PathBuf>,
    record: bool,
    small: bool,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Options> {
        let mut options = Options::default();
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--keep" => options.keep = Some(arguments.next().ok_or(USAGE)?.into()),
                "--record" => options.record = true,
                "--small" => options.small = true,
                "--no-tensor" => options.no_tensor = true,
                "--help" => return Err(USAGE.into()),
                allocation::NAME => options.allocation = true,
                algorithms::NAME => options.algorithms = true,
                tensor::NAME => options.tensor = true,
                name => match ports::ALL.iter().find(|each| each.name == name) {
                    Some(benchmark) => options.benchmarks.push(benchmark),
                    None => {
                        let names = ports::ALL.each_ref().map(|each| each.name).join(", ");
                        let problem = format!(
                            "`{name}` is neither an option, `{}`, `{}`, `{}` nor one of {names}",
                            allocation::NAME,
                            algorithms::NAME,
                            tensor::NAME
                        );
                        return Err(format!("{problem}\n\n{USAGE}").into());
                    }
                },
            }
        }
        if options.benchmarks.is_empty()
            && !options.allocation
            && !options.algorithms
            && !options.tensor
        {
            (options.allocation, options.algorithms) = (true, true);
            options.tensor = !options.no_tensor;
            options.benchmarks.extend(&ports::ALL);
        }
        Ok(options)
    }
}

/// A count that has grown, or a missing disassembler, is no reason to go without times.
fn run() -> Result {
    let options = Options::parse(std::env::args().skip(1))?;
    let counted = counts::compare(&options);
    match (counted, time(&options)) {
        (Err(first), Err(second)) => Err(format!("{first}\n{second}").into()),
        (counted, timed) => counted.and(timed),
    }
}

fn time(options: &Options) -> Result {
    if !Device::current()?.is_cuda() || (simulator::is_current() && !options.small) {
        println!("Nothing was timed, as the current device is not a real GPU.");
        return Ok(());
    }
    let size = if options.small {
        Size::Awkward
    } else {
        Size::Full
    };
    if !options.benchmarks.is_empty() {
        timing::compare(&options.benchmarks, size)?;
    }
    if options.allocation {
        allocation::time(size)?;
    }
    if options.algorithms {
        algorithms::time(size)?;
    }
    if options.tensor {
        tensor::time(size)?;
    }
    if size != Size::Full {
        println!("These were small problems, so the times mean nothing.");
    }
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
