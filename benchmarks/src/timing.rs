//! Checks and times every version on the current GPU.
//!
//! The data is random, and of the size in each reference's header. The safe port is also compared with a limit
//! that is measured in the same run: the bandwidth of a 256 MiB copy, or the rate of plain multiply-adds.

use crate::ports::{Benchmark, Group, Version};
use crate::problem::{Size, Work, random};
use crate::table::{Table, geometric_mean};
use crate::{Result, parallel};
use chevrons::prelude::*;

/// How many times each piece of work runs to warm up, and is then timed.
pub fn rounds(size: Size) -> (usize, usize) {
    if size == Size::Full { (3, 31) } else { (0, 1) }
}

/// The host takes far longer over a problem than the GPU does, so it prepares several together.
/// Each takes up to 0.5 GiB on the GPU, and twice that on the host.
const AT_ONCE: usize = 5;

/// What the GPU can do in a second.
struct Limits {
    bytes: f64,
    flops: f64,
}

pub fn compare(benchmarks: &[&Benchmark], size: Size) -> Result {
    let limits = Limits {
        bytes: copy_bandwidth(size)?,
        flops: peak_flops(size)?,
    };
    println!(
        "Median times of {} launches on {}, as multiples of the first column's.\n\
         A copy moved {:.0} GB/s, and multiply-adds alone ran at {:.1} TFLOP/s.\n",
        rounds(size).1,
        Device::current()?,
        limits.bytes / 1e9,
        limits.flops / 1e12
    );
    for group in Group::ALL {
        let members = group.among(benchmarks);
        if !members.is_empty() {
            println!("{}", table(&members, group.versions(), size, &limits)?);
        }
    }
    Ok(())
}

fn table(
    benchmarks: &[&Benchmark],
    versions: &[Version],
    size: Size,
    limits: &Limits,
) -> Result<Table> {
    // The first is timed twice, to show the noise.
    let (timed, again) = (
        [versions, &versions[..1]].concat(),
        format!("{} again", versions[0].name()),
    );
    let safe = timed.iter().position(|&it| it == Version::Safe);
    let safe = safe.ok_or("a group has no safe version")?;
    let headings = ["Kernel"]
        .into_iter()
        .chain(versions.iter().map(|it| it.name()));
    let mut table = Table::new(headings.chain([&again, "safe, share of the limit"]));
    let mut all = Vec::new();
    for batch in benchmarks.chunks(AT_ONCE) {
        let problems = parallel::map(batch, |each| each.checked(size, versions))?;
        for (benchmark, mut problem) in batch.iter().zip(problems) {
            let seconds = medians(size, timed.len(), |index| {
                problem.reset()?;
                span(|| problem.launch(timed[index]))
            })?;
            let percent = |work: usize, limit: f64| 100.0 * work as f64 / seconds[safe] / limit;
            let share = match problem.work() {
                Work::Bytes(n) => format!("{:.0}% of bandwidth", percent(n, limits.bytes)),
                Work::Unknown => String::new(),
                Work::Flops(n) => format!("{:.0}% of FLOP/s", percent(n, limits.flops)),
            };
            let ratios = Vec::from_iter(seconds.iter().map(|each| each / seconds[0]));
            let mut cells = Vec::from_iter(ratios.iter().map(|ratio| format!("{ratio:.3}")));
            cells[0] = format!("{:.3} ms", seconds[0] * 1e3);
            table.row(benchmark.name, cells.into_iter().chain([share]));
            all.push(ratios);
        }
    }
    let mean = |column| format!("{:.3}", geometric_mean(all.iter().map(|row| row[column])));
    table.row(
        "geometric mean",
        (0..timed.len()).map(mean).chain([String::new()]),
    );
    Ok(table)
}

/// The events before and after a piece of work.
pub type Span = (Event, Event);

pub fn span(queue: impl FnOnce() -> Result) -> Result<Span> {
    let start = Event::record()?;
    queue()?;
    Ok((start, Event::record()?))
}

/// The median seconds of each of `count` pieces of work. They take turns, so that a change of clock
/// speed affects all alike, and nothing waits until the end, so that the GPU is never idle.
pub fn medians(
    size: Size,
    count: usize,
    mut queue: impl FnMut(usize) -> Result<Span>,
) -> Result<Vec<f64>> {
    let (warm_up, timed) = rounds(size);
    let mut spans = Vec::from_iter((0..count).map(|_| Vec::new()));
    for round in 0..warm_up + timed {
        for index in (0..count).map(|turn| (round + turn) % count) {
            spans[index].push(queue(index)?);
        }
    }
    Device::current()?.synchronize()?;
    let mut medians = Vec::new();
    for spans in spans {
        let times = spans[warm_up..]
            .iter()
            .map(|(start, end)| end.duration_since(start));
        let mut times = times.collect::<chevrons::Result<Vec<_>>>()?;
        times.sort();
        medians.push(times[timed / 2].as_secs_f64());
    }
    Ok(medians)
}

/// The bytes read and written in a second by the driver's own copy.
fn copy_bandwidth(size: Size) -> Result<f64> {
    let len = if size == Size::Full { 1 << 26 } else { 1000 };
    let (from, mut to) = (Buffer::from_slice(&random(len, 1))?, Buffer::zeroed(len)?);
    let seconds = medians(size, 1, |_| span(|| Ok(to.copy_from(&from)?)))?[0];
    Ok((2 * len * size_of::<f32>()) as f64 / seconds)
}

const CHAINS: usize = 8;
const STEPS: usize = 8192;

/// Independent chains of multiply-adds, and next to nothing else.
#[kernel]
fn multiply_adds(a: f32, values: SliceMut<[f32; CHAINS]>) {
    let mut chains = values[global_idx().x];
    #[unroll(64)]
    for _ in 0..STEPS {
        chains = chains.map(|x| x.mul_add(a, 0.5));
    }
    values[global_idx().x] = chains;
}

fn peak_flops(size: Size) -> Result<f64> {
    let blocks = size.blocks(32)?;
    let start = random(blocks * 256 * CHAINS, 1);
    let mut values = Buffer::from_slice(start.as_chunks().0)?;
    let seconds = medians(size, 1, |_| {
        span(|| Ok(launch!(multiply_adds<<<blocks, 256>>>(-0.999, &mut values))?))
    })?[0];
    Ok((2 * start.len() * STEPS) as f64 / seconds)
}
