//! The totals for each kernel on each device, and the table that shows them.

use crate::Device;
use crate::base::error::warn;
use crate::base::sync::lock;
use std::cmp::Reverse;
use std::sync::Mutex;
use std::time::Duration;

pub(super) struct Row {
    pub kernel: String,
    pub device: Device,
    totals: Mutex<Totals>,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    launches: u64,
    /// The launches that ran the general version.
    general: u64,
    /// The launches that `device_time` covers.
    timed: u64,
    device_time: Duration,
    compile_time: Duration,
    /// The fewest and the most of any version.
    registers: Option<(u32, u32)>,
    variants: u32,
}

impl Row {
    pub fn new(kernel: String, device: Device) -> Row {
        Row {
            kernel,
            device,
            totals: Mutex::default(),
        }
    }

    /// Gives a variant its number.
    pub fn add_version(&self, is_variant: bool, registers: Option<u32>) -> Option<u32> {
        let mut totals = lock(&self.totals);
        if let Some(count) = registers {
            let (fewest, most) = totals.registers.unwrap_or((count, count));
            totals.registers = Some((fewest.min(count), most.max(count)));
        }
        totals.variants += u32::from(is_variant);
        is_variant.then_some(totals.variants)
    }

    pub fn add_launch(&self, is_general: bool) {
        let mut totals = lock(&self.totals);
        totals.launches += 1;
        totals.general += u64::from(is_general);
    }

    pub fn add_device_time(&self, time: Duration) {
        let mut totals = lock(&self.totals);
        totals.timed += 1;
        totals.device_time += time;
    }

    pub fn add_compile_time(&self, time: Duration) {
        lock(&self.totals).compile_time += time;
    }
}

const HEADINGS: [&str; 8] = [
    "launches",
    "device ms",
    "mean µs",
    "compile ms",
    "registers",
    "variants",
    "general",
    "kernel",
];

fn cells(kernel: &str, device: Device, totals: &Totals) -> [String; 8] {
    let if_known = |known: bool, text: String| if known { text } else { "-".into() };
    let (seconds, is_compiled) = (totals.device_time.as_secs_f64(), !device.is_native());
    [
        totals.launches.to_string(),
        format!("{:.3}", seconds * 1e3),
        if_known(
            totals.timed > 0,
            format!("{:.1}", seconds * 1e6 / totals.timed as f64),
        ),
        format!("{:.1}", totals.compile_time.as_secs_f64() * 1e3),
        match totals.registers {
            None => "-".into(),
            Some((fewest, most)) if fewest == most => most.to_string(),
            Some((fewest, most)) => format!("{fewest}-{most}"),
        },
        if_known(is_compiled, totals.variants.to_string()),
        if_known(is_compiled, totals.general.to_string()),
        kernel.into(),
    ]
}

/// Writes a table for each device to stderr, with the costliest kernel first.
pub(super) fn print(rows: &[&Row]) {
    let mut rows = Vec::from_iter(rows.iter().map(|&row| (row, *lock(&row.totals))));
    rows.sort_by_key(|(row, totals)| {
        (row.device.index(), Reverse(totals.device_time), &row.kernel)
    });
    for rows in rows.chunk_by(|a, b| a.0.device == b.0.device) {
        let device = rows[0].0.device;
        let mut lines = vec![HEADINGS.map(String::from)];
        lines.extend(
            rows.iter()
                .map(|(row, totals)| cells(&row.kernel, device, totals)),
        );
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let widths: [_; 7] = std::array::from_fn(|column| width(column).unwrap_or(0));
        let mut text = format!("profile of {device}");
        for [numbers @ .., kernel] in &lines {
            let aligned =
                (numbers.iter().zip(widths)).map(|(cell, width)| format!("{cell:>width$}  "));
            text += &format!("\n  {}{kernel}", String::from_iter(aligned));
        }
        let untimed: u64 = rows.iter().map(|it| it.1.launches - it.1.timed).sum();
        if untimed > 0 {
            text += &format!(
                "\n  The times leave out {untimed} launches that had not ended, or failed."
            );
        }
        warn(text);
    }
}
