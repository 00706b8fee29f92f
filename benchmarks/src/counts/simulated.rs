//! What a launch executes on the simulator, which counts PTX and not machine code.
//!
//! The problem has few threads, each with about as much to do as in the full one, though SGEMM and n-body have
//! shorter loops. Sectors are counted with no cache, so four narrow loads can count four times as much as one wide
//! load. They are approximate where lanes skip different rounds of a loop.

use crate::Result;
use crate::ports::{Benchmark, Column, Form};
use crate::problem::Size;
use crate::simulator::{Log, total};
use chevrons::Device;

pub struct Executed {
    /// Over all threads, with those that a predicate turns off.
    pub instructions: usize,
    /// The 32-byte sectors of each of a warp's global loads, stores and atomics, added up.
    pub sectors: usize,
}

/// Runs each column's code on the modest problem, and checks its results.
pub fn measure(benchmark: &Benchmark, stats: &Log) -> Result<Vec<(Column, Executed)>> {
    let (before, mut all) = (Device::current()?, Vec::new());
    // A kernel stays general on a device for good, so each form has its own. Timing uses the first.
    for (ordinal, form) in [Form::Variant, Form::General].into_iter().enumerate() {
        let device = Device::cuda(ordinal)?;
        device.make_current();
        let mut problem = (benchmark.problem)(Size::Modest)?;
        for column in benchmark.group.columns().filter(|it| it.form == form) {
            if form == Form::General {
                benchmark.launched(column.version).__keep_general(device)?;
            }
            let lines = stats.during(|| problem.check(column.version));
            let executed = lines.and_then(|lines| parse(&lines));
            let context = |error| format!("{}: {error}", benchmark.label(column));
            all.push((column, executed.map_err(context)?));
        }
    }
    before.make_current();
    Ok(all)
}

fn parse(lines: &str) -> Result<Executed> {
    let [line] = Vec::from_iter(lines.lines())[..] else {
        return Err(format!("the simulator did not count just one launch:\n{lines}").into());
    };
    let field = |name| total(line, name);
    Ok(Executed {
        instructions: field("instructions")?,
        sectors: field("global_load_sectors")?
            + field("global_store_sectors")?
            + field("global_atomic_sectors")?,
    })
}

#[test]
fn the_sectors_are_those_of_loads_stores_and_atomics_in_one_launch() {
    let line = "k instructions=90 global_loads=7 global_load_sectors=1 global_store_sectors=2 \
                global_atomic_sectors=4 bank_conflicts=8\n";
    let executed = parse(line).unwrap();
    assert_eq!((executed.instructions, executed.sectors), (90, 7));
    assert!(parse("").is_err() && parse(&line.repeat(2)).is_err());
    assert!(parse("k instructions=90").is_err());
}
