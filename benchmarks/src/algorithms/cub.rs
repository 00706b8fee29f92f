//! Times each algorithm on the current GPU, and then CUB's in a program that nvcc builds.
//!
//! The aim, at 2²⁸ items, is 1.05 times CUB's time for reduce and scan, and 1.1 for sort.

use super::Algorithm;
use crate::Result;
use crate::problem::Size;
use crate::table::Table;
use crate::timing::{medians, rounds, span};
use chevrons::prelude::*;
use std::io::ErrorKind;
use std::process::{Command, Stdio};

/// The median seconds of each of CUB's algorithms, and the digest of its result. `None` with no nvcc.
fn of_cub(len: usize, size: Size) -> Result<Option<Vec<(f64, u64)>>> {
    let folder = tempfile::tempdir()?;
    let [source, program] = ["cub.cu", "cub"].map(|name| folder.path().join(name));
    std::fs::write(&source, include_str!("../../reference/cub.cu"))?;
    let mut nvcc = Command::new("nvcc");
    match nvcc
        .args(["-O3", "-arch=native", "-o"])
        .args([&program, &source])
        .status()
    {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(status) if !status.success() => return Err(format!("nvcc: {status}").into()),
        built => built?,
    };
    let (warm_up, timed) = rounds(size);
    let arguments = [len, warm_up, timed].map(|it| it.to_string());
    let output = Command::new(program)
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("CUB's program: {}", output.status).into());
    }
    let row = |line: &str| {
        let (seconds, digest) = line.split_once(' ')?;
        Some((seconds.parse().ok()?, digest.parse().ok()?))
    };
    let rows: Option<Vec<_>> = str::from_utf8(&output.stdout)?.lines().map(row).collect();
    let rows = rows.filter(|rows| rows.len() == Algorithm::ALL.len());
    Ok(Some(rows.ok_or(
        "CUB's program did not print a line for each algorithm",
    )?))
}

pub fn time(size: Size) -> Result {
    let len = if size == Size::Full { 1 << 28 } else { 10_000 };
    // CUB needs CUDA's runtime, which does not run on the simulator.
    let cub = if crate::simulator::is_current() {
        None
    } else {
        of_cub(len, size)?
    };
    let (mut items, mut table) = (
        Buffer::zeroed(len)?,
        Table::new(["Algorithm", "chevrons", "CUB", "ratio"]),
    );
    for algorithm in Algorithm::ALL {
        let (mut result, theirs) = (None, cub.as_ref().map(|rows| rows[algorithm as usize]));
        let seconds = medians(size, 1, |_| {
            Algorithm::reset(&mut items)?;
            span(|| algorithm.run(&mut items).map(|it| result = it))
        })?[0];
        algorithm.check(
            result,
            &items,
            theirs.map_or_else(|| algorithm.digest_on_host(len), |it| it.1),
        )?;
        let milliseconds = |seconds: f64| format!("{:.3} ms", seconds * 1e3);
        let compared =
            theirs.map(|(theirs, _)| [milliseconds(theirs), format!("{:.3}", seconds / theirs)]);
        let compared = compared.unwrap_or_else(|| ["not run".into(), String::new()]);
        table.row(
            algorithm.name(),
            [milliseconds(seconds)].into_iter().chain(compared),
        );
    }
    println!(
        "Median times for {len} `u32`s on {}. CUB needs a GPU and nvcc.\n\n{table}",
        items.device()
    );
    Ok(())
}
