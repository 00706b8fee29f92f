//! Counts the items of each bin. Where there are few bins, a block or a run has counts of its own.

use super::spread::{RUN, Spread, run};
use crate::prelude::*;
use crate::{BufferSlice, Result};

const THREADS: usize = 256;
/// Shared memory holds as many as this.
const FEW_BINS: usize = 8192;

pub fn histogram<T: Storable, F: Fn(&T) -> usize + Value>(
    items: BufferSlice<'_, T>,
    bins: usize,
    bin: F,
) -> Result<Buffer<usize>> {
    items.check()?;
    let (len, device) = (items.len(), items.device());
    let mut counts = Buffer::zeroed_on(bins, device)?;
    if bins > FEW_BINS {
        let spread = Spread::new(len, 4, device);
        launch!(count_each::<T, F><<<over(spread.threads)>>>(items, spread, bin, &mut counts))?;
    } else if super::is_serial(device) {
        launch!(count_runs::<T, F><<<over(len.div_ceil(RUN))>>>(items, bin, &mut counts))?;
    } else {
        // Enough that adding up a block's counts costs little, and few enough for them to fit in 32 bits.
        let share = (len / 2048).max(8 * bins).clamp(4096, 1 << 30);
        launch!(count_tiles::<T, F><<<len.div_ceil(share), THREADS, bins * size_of::<u32>()>>>(items, share, bin, &mut counts))?;
    }
    Ok(counts)
}

#[inline(always)]
fn within(bin: usize, bins: usize) -> usize {
    assert!(
        bin < bins,
        "an item is in bin {bin}, but the histogram has {bins}"
    );
    bin
}

#[kernel]
fn count_each<T: Storable, F: Fn(&T) -> usize>(
    items: &[T],
    spread: Spread,
    bin: F,
    counts: SliceMut<usize>,
) {
    for index in spread.indices() {
        counts
            .atomic(within(bin(&items[index]), counts.len()))
            .fetch_add(1, Relaxed);
    }
}

#[kernel]
fn count_runs<T: Storable, F: Fn(&T) -> usize>(items: &[T], bin: F, counts: SliceMut<usize>) {
    let mut own = [0u32; FEW_BINS];
    let own = &mut own[..counts.len()];
    for item in &items[run(items.len(), RUN)] {
        own[within(bin(item), own.len())] += 1;
    }
    for (bin, &count) in own.iter().enumerate().filter(|it| *it.1 > 0) {
        counts.atomic(bin).fetch_add(count as usize, Relaxed);
    }
}

#[kernel(max_threads = THREADS)]
fn count_tiles<T: Storable, F: Fn(&T) -> usize>(
    items: &[T],
    share: usize,
    bin: F,
    counts: SliceMut<usize>,
) {
    let (own, items) = (shared![u32], &items[block_idx().x * share..]);
    #[unroll(4)]
    for index in (thread_idx().x..share.min(items.len())).step_by(THREADS) {
        let count = own.atomic(within(bin(&items[index]), own.len()));
        count.scope(Scope::Block).fetch_add(1, Relaxed);
    }
    sync_threads();
    for bin in (thread_idx().x..own.len())
        .step_by(THREADS)
        .filter(|&bin| own[bin] > 0)
    {
        counts.atomic(bin).fetch_add(own[bin] as usize, Relaxed);
    }
}
