//! Counts what needs no GPU, prints it and compares it with what is stored.

mod report;
mod simulated;
mod stored;

use crate::ports::{Benchmark, Group};
use crate::simulator::Log;
use crate::{Options, Result, algorithms, allocation, code};
use std::collections::BTreeMap;

/// The NVRTC that the stored counts are for.
const RELEASE: &str = "13.0";

/// By [`Measure::key`].
type Counts = BTreeMap<String, usize>;

#[derive(Clone, Copy)]
enum Measure {
    Instructions,
    InnerLoop,
    InFlight,
    Executed,
    Sectors,
    Registers,
    Stack,
}

impl Measure {
    fn suffix(self) -> &'static str {
        [
            "",
            ".loop",
            ".in_flight",
            ".executed",
            ".sectors",
            ".registers",
            ".stack",
        ][self as usize]
    }

    /// `label` is a [`Benchmark::label`].
    fn key(self, label: &str) -> String {
        format!("{label}{}", self.suffix())
    }
}

pub fn compare(options: &Options) -> Result {
    let release = code::release()?;
    let mut counts = match options.benchmarks.is_empty() {
        true => Counts::new(),
        false => of_kernels(options, &release)?,
    };
    if let Some(trace) = Log::named_by("PTXSIM_TRACE").filter(|_| options.allocation) {
        let labels = ["reference", "chevrons"].map(|it| format!("{}.{it}.calls", allocation::NAME));
        counts.extend(labels.into_iter().zip(allocation::count_calls(&trace)?));
    }

    if let (Some(stats), Some(trace), true) = (
        Log::named_by("PTXSIM_STATS"),
        Log::named_by("PTXSIM_TRACE"),
        options.algorithms,
    ) {
        counts.extend(algorithms::count(&stats, &trace)?);
    }

    if options.tensor {
        counts.extend(crate::tensor::count()?);
    }

    match (release == RELEASE, options.record) {
        (true, true) => stored::record(counts),
        (true, false) => stored::check(&stored::load()?, &counts),
        (false, true) => Err(format!("only NVRTC {RELEASE}'s counts are stored").into()),
        (false, false) => {
            println!(
                "The stored counts are NVRTC {RELEASE}'s, so these were not compared with them.\n"
            );
            Ok(())
        }
    }
}

fn of_kernels(options: &Options, release: &str) -> Result<Counts> {
    let figures = code::measure(&options.benchmarks, options.keep.as_deref())?;
    let mut counts = Counts::new();
    for (label, figures) in &figures {
        counts.insert(Measure::Instructions.key(label), figures.instructions);
        counts.insert(Measure::InFlight.key(label), figures.in_flight);
        counts.extend((figures.inner_loop).map(|count| (Measure::InnerLoop.key(label), count)));
    }
    // Elsewhere they may be spent on loads in flight, and there is no stack.
    for program in Group::Programs.among(&options.benchmarks) {
        for label in program.group.columns().map(|it| program.label(it)) {
            counts.insert(
                Measure::Registers.key(&label),
                figures[&label].registers as usize,
            );
            counts.insert(Measure::Stack.key(&label), figures[&label].stack as usize);
        }
    }
    println!(
        "Instructions, loads in flight and registers are those of {} machine code from NVRTC \
         {release},\nwithout NOPs and panic paths.",
        code::ARCHITECTURE
    );
    match Log::named_by("PTXSIM_STATS") {
        Some(stats) => {
            add_executed(&mut counts, &options.benchmarks, &stats)?;
            println!(
                "Instructions executed and sectors are the simulator's, for a modest problem. They \
                 count PTX.\n"
            );
        }
        None => println!("Only the simulator counts instructions executed and sectors.\n"),
    }
    for group in Group::ALL {
        let members = group.among(&options.benchmarks);
        for sheet in group.sheets().iter().filter(|_| !members.is_empty()) {
            report::print(sheet, &members, &counts, &figures);
        }
    }
    Ok(counts)
}

fn add_executed(counts: &mut Counts, benchmarks: &[&Benchmark], stats: &Log) -> Result {
    for benchmark in benchmarks {
        for (column, executed) in simulated::measure(benchmark, stats)? {
            let label = benchmark.label(column);
            counts.insert(Measure::Executed.key(&label), executed.instructions);
            counts.insert(Measure::Sectors.key(&label), executed.sectors);
        }
    }
    Ok(())
}
