//! The serial form: for each digit, every thread counts its run and then scatters it.

use super::{BINS, unsteady};
use crate::algorithms::relay::{Relay, Series, sides};
use crate::algorithms::spread::{RUN, run};
use crate::prelude::*;
use crate::{BufferSliceMut, Result};

/// Each thread reads the counts of all.
const MOST_RUNS: usize = 256;

pub fn sort<T: Element, K: SortKey, F: Fn(&T) -> K + Value>(
    items: &mut BufferSliceMut<'_, T>,
    spare: &mut Buffer<T>,
    key: F,
    series: &mut Series,
) -> Result<()> {
    let size = RUN.max(items.len().div_ceil(MOST_RUNS));
    let runs = items.len().div_ceil(size);
    let mut counts = Buffer::zeroed_on(runs, items.device())?;
    for digit in 0..K::DIGITS {
        launch!(count_runs::<T, K, F><<<over(runs)>>>(items.slice(..), &*spare, size, key, digit, counts.each_mut(), series.next()))?;
        launch!(scatter_runs::<T, K, F><<<over(runs)>>>(items, spare, size, key, digit, &counts, series.next()))?;
    }
    Ok(())
}

#[kernel]
fn count_runs<T: Element, K: SortKey, F: Fn(&T) -> K>(
    items: &[T],
    spare: &[T],
    size: usize,
    key: F,
    digit: usize,
    counts: &mut [usize; BINS],
    relay: Relay,
) {
    let Some(moves) = relay.begin() else { return };
    let mut own = [0usize; BINS];
    for item in &sides(moves, items, spare).0[run(items.len(), size)] {
        own[usize::from(key(item).digit(digit))] += 1;
    }
    *counts = own;
    relay.finish(global_dim().x, moves);
}

#[kernel]
fn scatter_runs<T: Element, K: SortKey, F: Fn(&T) -> K>(
    items: SliceMut<T>,
    spare: SliceMut<T>,
    size: usize,
    key: F,
    digit: usize,
    counts: &[[usize; BINS]],
    relay: Relay,
) {
    let Some(moves) = relay.begin() else { return };
    let (thread, mut start) = (global_idx().x, 0);
    let mut places = [const { 0..0 }; BINS];
    for (bin, place) in places.iter_mut().enumerate() {
        let total = |runs: &[[usize; BINS]]| runs.iter().map(|run| run[bin]).sum::<usize>();
        let (earlier, later) = (total(&counts[..thread]), total(&counts[thread..]));
        if earlier + later == items.len() {
            return relay.finish(global_dim().x, moves);
        }
        *place = start + earlier..start + earlier + counts[thread][bin];
        start += earlier + later;
    }
    let (from, to) = sides(moves, items, spare);
    for item in from.slice(run(items.len(), size)) {
        let Some(at) = places[usize::from(key(&item).digit(digit))].next() else {
            panic!(unsteady!());
        };
        to[at] = item;
    }
    relay.finish(global_dim().x, moves + 1);
}
