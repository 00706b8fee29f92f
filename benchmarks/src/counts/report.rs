//! The tables of counts.

use super::{Counts, Measure};
use crate::code::Figures;
use crate::ports::{Benchmark, Sheet};
use crate::table::{Table, geometric_mean};
use std::collections::BTreeMap;

/// A benchmark's name, and its label in each column.
type Row<'a> = (&'a str, Vec<String>);

pub fn print(
    sheet: &Sheet,
    benchmarks: &[&Benchmark],
    counts: &Counts,
    figures: &BTreeMap<String, Figures>,
) {
    let rows = Vec::from_iter(benchmarks.iter().map(|benchmark| {
        let labels = sheet.columns.iter().map(|(_, it)| benchmark.label(*it));
        (benchmark.name, labels.collect())
    }));
    let headings = sheet.columns.iter().map(|(heading, _)| *heading);
    let table = |first| Table::new([first].into_iter().chain(headings.clone()));
    let measured = |measure: Measure| {
        Vec::from_iter(rows.iter().filter_map(|(name, labels): &Row| {
            let each = labels
                .iter()
                .map(|it| counts.get(&measure.key(it)).copied());
            Some((*name, each.collect::<Option<Vec<_>>>()?))
        }))
    };

    println!("{}:\n", sheet.title);
    let mut instructions = ratios(table("Instructions"), &measured(Measure::Instructions));
    for (name, counts) in measured(Measure::InnerLoop) {
        instructions.row(&format!("{name}'s inner loop"), cells(&counts));
    }
    println!("{instructions}");
    for (heading, measure) in [
        ("Executed", Measure::Executed),
        ("Sectors", Measure::Sectors),
        ("Loads in flight", Measure::InFlight),
    ] {
        let rows = measured(measure);
        if !rows.is_empty() {
            println!("{}", ratios(table(heading), &rows));
        }
    }
    println!("{}", resources(table("Registers, loads"), &rows, figures));
}

fn ratio(counts: &[usize], column: usize) -> f64 {
    counts[column] as f64 / counts[0] as f64
}

fn cells(counts: &[usize]) -> impl Iterator<Item = String> {
    (0..counts.len()).map(|column| match column {
        0 => counts[0].to_string(),
        _ => format!("{} ({:.2})", counts[column], ratio(counts, column)),
    })
}

fn ratios(mut table: Table, rows: &[(&str, Vec<usize>)]) -> Table {
    for (name, counts) in rows {
        table.row(name, cells(counts));
    }
    if rows.len() == 1 {
        return table;
    }
    let mean = |column| geometric_mean(rows.iter().map(|(_, counts)| ratio(counts, column)));
    let means = (0..rows[0].1.len()).map(|column| format!("{:.2}", mean(column)));
    table.row("geometric mean", means);
    table
}

/// Registers, with any local memory, and any loads that differ from the first column's.
fn resources(mut table: Table, rows: &[Row], all: &BTreeMap<String, Figures>) -> Table {
    for (name, labels) in rows {
        let cell = |(column, label): (usize, &String)| {
            let figures = &all[label];
            let mut text = figures.registers.to_string();
            if figures.stack > 0 {
                text += &format!(", {} bytes of stack", figures.stack);
            }
            if column == 0 || figures.loads != all[&labels[0]].loads {
                text += &format!(", {}", figures.loads);
            }
            text
        };
        table.row(name, labels.iter().enumerate().map(cell));
    }
    table
}
