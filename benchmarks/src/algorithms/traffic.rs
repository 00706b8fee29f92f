//! The global memory that each algorithm moves and allocates, as the simulator counts it.

use super::{Algorithm, NAME};
use crate::Result;
use crate::simulator::{Log, total};
use crate::table::Table;
use chevrons::prelude::*;

/// Enough for a scan to have groups of tiles.
const LEN: usize = 1 << 19;

/// Prints them as multiples of the input's size, and gives the bytes by label.
pub fn count(stats: &Log, trace: &Log) -> Result<Vec<(String, usize)>> {
    let (mut items, mut counts) = (Buffer::zeroed(LEN)?, Vec::new());
    let mut table = Table::new([
        "Times the input",
        "read",
        "written",
        "in all",
        "extra memory",
        "executed for an item",
    ]);
    for algorithm in Algorithm::ALL {
        let (mut result, mut calls, device) = (None, String::new(), items.device());
        Algorithm::reset(&mut items)?;
        device.synchronize()?;
        let launches = stats.during(|| {
            calls = trace.during(|| algorithm.run(&mut items).map(|it| result = it))?;
            Ok(device.synchronize()?)
        })?;
        algorithm.check(result, &items, algorithm.digest_on_host(LEN))?;

        let of_calls = |name: &str, field| {
            let lines = calls.lines().filter(|line| line.starts_with(name));
            total(&Vec::from_iter(lines).join("\n"), field)
        };
        // An atomic step that changes memory both reads and writes it.
        let atomics = total(&launches, "global_atomic_bytes")?;
        let read = total(&launches, "global_load_bytes")? + atomics;
        let written =
            total(&launches, "global_store_bytes")? + atomics + of_calls("cuMemsetD8", "count")?;
        let (memory, executed) = (
            of_calls("cuMemAlloc", "size")?,
            total(&launches, "instructions")?,
        );
        let shares =
            [read, written, read + written, memory].map(|bytes| bytes as f64 / (4 * LEN) as f64);
        let cells = shares.into_iter().map(|share| format!("{share:.3}"));
        table.row(
            algorithm.name(),
            cells.chain([format!("{:.1}", executed as f64 / LEN as f64)]),
        );
        let label = |measure| format!("{NAME}.{}.{measure}", algorithm.name());
        counts.extend([
            (label("traffic"), read + written),
            (label("memory"), memory),
            (label("executed"), executed),
        ]);
    }
    println!("The algorithms on {LEN} `u32`s, on the simulator:\n\n{table}");
    Ok(counts)
}
