//! Scans in place.

mod look_back;
mod tiles;

use super::reduce::{SHORT_RUN, heights, totals_of_runs};
use super::relay::{Relay, Series};
use super::spread::RUN;
use super::{by_size, is_serial, join};
use crate::prelude::*;
use crate::{BufferSliceMut, Result};
use std::mem::MaybeUninit;

/// The scan is exclusive if it has an `init`.
pub fn scan<T: Storable, C: Fn(T, T) -> T + Value>(
    items: BufferSliceMut<'_, T>,
    init: Option<T>,
    combine: C,
) -> Result<()> {
    items.slice(..).check()?;
    if items.is_empty() {
        return Ok(());
    }
    if is_serial(items.device()) {
        return in_runs::<T, C, { heights(RUN) }>(items, init, combine);
    }
    by_size!(
        size_of::<T>(),
        |WIDTH, ROWS| tiles::scan::<T, C, WIDTH, ROWS>(items, init, combine),
        in_runs::<T, C, { heights(8 * SHORT_RUN) }>(items, init, combine)
    )
}

/// Finds the total of each run but the last, scans those in one thread, and then scans each run.
fn in_runs<T: Storable, C: Fn(T, T) -> T + Value, const HEIGHTS: usize>(
    mut items: BufferSliceMut<'_, T>,
    init: Option<T>,
    combine: C,
) -> Result<()> {
    let size = 1 << (HEIGHTS - 1);
    let (runs, mut series) = (items.len().div_ceil(size), Series::new(3, items.device())?);
    let mut totals = Buffer::uninit(0, items.device())?;
    if runs > 1 {
        let followed = items.slice(..(runs - 1) * size);
        totals = totals_of_runs::<T, T, _, C, HEIGHTS>(
            followed,
            |_, item: &T| *item,
            None,
            combine,
            &mut series,
        )?;
        launch!(scan_totals::<T, C><<<over(1)>>>(totals.chunks_mut(runs), init, combine, series.next()))?;
    }
    launch!(scan_runs::<T, C><<<over(runs)>>>(items.chunks_mut(size), &totals, init, combine, series.next()))
}

#[kernel]
fn scan_totals<T: Storable, C: Fn(T, T) -> T>(
    totals: &mut [MaybeUninit<T>],
    init: Option<T>,
    combine: C,
    relay: Relay,
) {
    if relay.begin().is_some() {
        let mut earlier = init;
        for total in totals {
            // SAFETY: the step that writes them has ended.
            earlier = Some(*total.write(join(earlier, unsafe { total.assume_init() }, &combine)));
        }
        relay.finish(1, 0);
    }
}

#[kernel]
fn scan_runs<T: Storable, C: Fn(T, T) -> T>(
    run: &mut [T],
    totals: &[MaybeUninit<T>],
    init: Option<T>,
    combine: C,
    relay: Relay,
) {
    let (Some(_), [first, rest @ ..]) = (relay.begin(), run) else {
        return;
    };
    // SAFETY: the step that writes them has ended.
    let earlier = (global_idx().x.checked_sub(1)).map(|run| unsafe { totals[run].assume_init() });
    if let Some(init) = init {
        let mut total = earlier.unwrap_or(init);
        let mut previous = std::mem::replace(first, total);
        for item in rest {
            total = combine(total, previous);
            previous = std::mem::replace(item, total);
        }
    } else {
        let mut total = join(earlier, *first, &combine);
        *first = total;
        for item in rest {
            total = combine(total, *item);
            *item = total;
        }
    }
}
