//! The counts in `counts.tsv`, which may not get worse unnoticed.

use super::{Counts, Measure};
use crate::Result;

const STORED: &str = include_str!("../../counts.tsv");
const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/counts.tsv");
const TOLERANCE_PERCENT: usize = 3;

pub fn load() -> Result<Counts> {
    let parse = |line: &str| {
        let (name, count) = line.rsplit_once('\t')?;
        Some((name.to_owned(), count.parse().ok()?))
    };
    let lines = STORED.lines();
    lines
        .map(|line| parse(line).ok_or(format!("{PATH}: cannot read `{line}`").into()))
        .collect()
}

/// Kernels that were not measured keep their counts.
pub fn record(measured: Counts) -> Result {
    let mut counts = load()?;
    counts.extend(measured);
    let lines = counts
        .iter()
        .map(|(name, count)| format!("{name}\t{count}\n"));
    std::fs::write(PATH, String::from_iter(lines))
        .map_err(|error| format!("{PATH}: {error}").into())
}

fn is_worse(name: &str, before: usize, now: usize) -> bool {
    match name.ends_with(Measure::InFlight.suffix()) {
        true => now < before,
        false => now * 100 > before * (100 + TOLERANCE_PERCENT),
    }
}

pub fn check(stored: &Counts, measured: &Counts) -> Result {
    let complaints = measured
        .iter()
        .filter_map(|(name, &now)| match stored.get(name) {
            Some(before) if !is_worse(name, *before, now) => None,
            Some(before) => Some(format!("{name} went from {before} to {now}\n")),
            None => Some(format!("{name} has no stored count\n")),
        });
    match String::from_iter(complaints) {
        none if none.is_empty() => Ok(()),
        some => Err(format!("{some}If that is meant, run `cargo xtask bench --record`.").into()),
    }
}

#[test]
fn a_count_may_grow_by_three_percent_and_no_more() {
    let counts = |name: &str, count| Counts::from([(name.to_owned(), count)]);
    let stored = counts("scan safe", 100);
    assert!(check(&stored, &counts("scan safe", 50)).is_ok());
    assert!(check(&stored, &counts("scan safe", 103)).is_ok());
    let grown = check(&stored, &counts("scan safe", 104)).unwrap_err();
    assert!(
        grown
            .to_string()
            .starts_with("scan safe went from 100 to 104")
    );
    assert!(check(&stored, &counts("scan usize", 1)).is_err());
}

#[test]
fn the_loads_in_flight_may_rise_and_not_fall() {
    let counts = |count| Counts::from([(Measure::InFlight.key("scan.safe"), count)]);
    assert!(check(&counts(4), &counts(16)).is_ok());
    assert!(check(&counts(4), &counts(3)).is_err());
}
