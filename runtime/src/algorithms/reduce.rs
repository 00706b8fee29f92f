//! Reductions. All follow one tree, so that floats round alike on every device.
//!
//! Items are combined in pairs, those results in pairs, and so on, and one that has no partner goes up as
//! it is. Any tile or run whose size is a power of two is a subtree of that.

use super::relay::{Relay, Series};
use super::spread::{RUN, run};
use super::{all_alive, by_size, is_serial, join};
use crate::prelude::*;
use crate::{BufferSlice, Result};
use std::mem::MaybeUninit;

const THREADS: usize = 256;
const WARPS: usize = THREADS / WARP_SIZE;
/// The run of a GPU's thread, for items too large for a block to take.
pub const SHORT_RUN: usize = 32;

/// The number of heights in the tree of a run of this size, which is a power of two.
pub const fn heights(size: usize) -> usize {
    size.ilog2() as usize + 1
}

/// Combines `init` and what `f` makes of each item and its index, if there are any.
pub fn reduce<T, U, F, C>(
    items: BufferSlice<'_, T>,
    f: F,
    init: Option<U>,
    combine: C,
) -> Result<Option<U>>
where
    T: Storable,
    U: Storable,
    F: Fn(usize, &T) -> U + Value,
    C: Fn(U, U) -> U + Value,
{
    items.check()?;
    if items.is_empty() {
        return Ok(init);
    }
    let mut series = Series::new(
        usize::BITS.div_ceil(SHORT_RUN.ilog2()) as usize,
        items.device(),
    )?;
    let mut totals = level(items, f, init, combine, &mut series)?;
    while totals.len() > 1 {
        totals = level(totals.slice(..), written::<U>, init, combine, &mut series)?;
    }
    series.wait()?;
    // SAFETY: every level has run to its end.
    Ok(Some(unsafe { totals.read(0)?.assume_init() }))
}

/// Only for the totals of a level that the relay says has ended.
#[inline(always)]
fn written<U: Copy>(_: usize, total: &MaybeUninit<U>) -> U {
    // SAFETY: that level wrote them all.
    unsafe { total.assume_init() }
}

/// What a thread holds for each item. It copies only small ones, to load several at once.
const fn bytes_held<T, U>() -> usize {
    let item = if size_of::<T>() < 16 {
        size_of::<T>()
    } else {
        16
    };
    if item > size_of::<U>() {
        item
    } else {
        size_of::<U>()
    }
}

/// The total of each tile or run. If there is only one, `init` goes before it.
fn level<T, U, F, C>(
    items: BufferSlice<'_, T>,
    f: F,
    init: Option<U>,
    combine: C,
    series: &mut Series,
) -> Result<Buffer<MaybeUninit<U>>>
where
    T: Storable,
    U: Storable,
    F: Fn(usize, &T) -> U + Value,
    C: Fn(U, U) -> U + Value,
{
    if is_serial(items.device()) {
        return totals_of_runs::<T, U, F, C, { heights(RUN) }>(items, f, init, combine, series);
    }
    by_size!(
        bytes_held::<T, U>(),
        |WIDTH, ROWS| {
            let tiles = items.len().div_ceil(THREADS * WIDTH * ROWS);
            let (mut totals, init) = (
                Buffer::uninit(tiles, items.device())?,
                init.filter(|_| tiles == 1),
            );
            launch!(reduce_tiles::<T, U, F, C, WIDTH, ROWS><<<tiles, THREADS>>>(items, f, init, combine, &mut totals, series.next()))?;
            Ok(totals)
        },
        totals_of_runs::<T, U, F, C, { heights(SHORT_RUN) }>(items, f, init, combine, series)
    )
}

/// The runs are of the size that has so many [`heights`].
pub fn totals_of_runs<T, U, F, C, const HEIGHTS: usize>(
    items: BufferSlice<'_, T>,
    f: F,
    init: Option<U>,
    combine: C,
    series: &mut Series,
) -> Result<Buffer<MaybeUninit<U>>>
where
    T: Storable,
    U: Storable,
    F: Fn(usize, &T) -> U + Value,
    C: Fn(U, U) -> U + Value,
{
    let runs = items.len().div_ceil(1 << (HEIGHTS - 1));
    let (mut totals, init) = (
        Buffer::uninit(runs, items.device())?,
        init.filter(|_| runs == 1),
    );
    launch!(reduce_runs::<T, U, F, C, HEIGHTS><<<over(runs)>>>(items, f, init, combine, totals.each_mut(), series.next()))?;
    Ok(totals)
}

#[kernel]
fn reduce_runs<
    T: Storable,
    U: Storable,
    F: Fn(usize, &T) -> U,
    C: Fn(U, U) -> U,
    const HEIGHTS: usize,
>(
    items: &[T],
    f: F,
    init: Option<U>,
    combine: C,
    total: &mut MaybeUninit<U>,
    relay: Relay,
) {
    const GROUP: usize = 32;
    if relay.begin().is_none() {
        return;
    }
    let own = run(items.len(), 1 << (HEIGHTS - 1));
    // The subtree of each height that has yet to find a partner.
    let mut open = [const { None }; HEIGHTS];
    let mut add = |mut value: U, mut height: usize| {
        while let Some(earlier) = open[height].take() {
            (value, height) = (combine(earlier, value), height + 1);
        }
        open[height] = Some(value);
    };
    let mut rest = &items[own.clone()];
    // A group at a time is straight code, which the host can vectorise.
    if const { size_of::<U>() <= 32 } {
        let groups;
        (groups, rest) = rest.as_chunks::<GROUP>();
        for (first, group) in (own.start..).step_by(GROUP).zip(groups) {
            let item = |at: usize| f(first.wrapping_add(at), &group[at]);
            let pairs: [U; GROUP / 2] =
                std::array::from_fn(|at| combine(item(2 * at), item(2 * at + 1)));
            add(pairwise(pairs, GROUP / 2, &combine), GROUP.ilog2() as usize);
        }
    }
    for (index, item) in (own.end - rest.len()..).zip(rest) {
        add(f(index, item), 0);
    }
    let whole = (open.iter().flatten().copied()).reduce(|later, earlier| combine(earlier, later));
    total.write(join(init, whole.expect("no run is empty"), &combine));
    relay.finish(global_dim().x, 0);
}

/// The total of the first `count`, or the first if that is none. `N` is a power of two.
#[device]
#[inline(always)]
fn pairwise<U: Copy, const N: usize>(
    mut values: [U; N],
    count: usize,
    combine: impl Fn(U, U) -> U,
) -> U {
    #[unroll]
    for level in 0..N.ilog2() {
        let distance = 1usize.wrapping_shl(level);
        #[unroll]
        for pair in 0..N.wrapping_shr(level) / 2 {
            let first = pair.wrapping_mul(2).wrapping_mul(distance) % N;
            let second = first.wrapping_add(distance) % N;
            if second < count {
                values[first] = combine(values[first], values[second]);
            }
        }
    }
    values[0]
}

/// The total of the first `count` lanes, in the first. That may be none.
#[device]
#[inline(always)]
fn across_lanes<U: Element>(mut value: U, count: usize, combine: impl Fn(U, U) -> U) -> U {
    #[unroll]
    for level in 0..WARP_SIZE.ilog2() {
        let (lane, distance) = (thread_idx().x % WARP_SIZE, 1usize.wrapping_shl(level));
        let other = warp::shuffle_down(value, distance);
        let is_first = lane & distance.wrapping_mul(2).wrapping_sub(1) == 0;
        if is_first && lane.wrapping_add(distance) < count {
            value = combine(value, other);
        }
    }
    value
}

/// The total of the first `count` of the items from `first` on, which is at least 1.
#[device]
#[inline(always)]
fn of_neighbours<T: Copy, U: Copy, const WIDTH: usize>(
    items: &[T],
    first: usize,
    count: usize,
    f: impl Fn(usize, &T) -> U,
    combine: impl Fn(U, U) -> U,
) -> U {
    let mut values = [f(first, &items[0]); WIDTH];
    #[unroll]
    for at in 1..WIDTH {
        if let Some(item) = items.get(at).filter(|_| at < count) {
            values[at] = f(first.wrapping_add(at), item);
        }
    }
    pairwise(values, count, combine)
}

#[kernel(max_threads = THREADS)]
fn reduce_tiles<
    T: Storable,
    U: Storable,
    F: Fn(usize, &T) -> U,
    C: Fn(U, U) -> U,
    const WIDTH: usize,
    const ROWS: usize,
>(
    items: &[T],
    f: F,
    init: Option<U>,
    combine: C,
    totals: SliceMut<MaybeUninit<U>>,
    relay: Relay,
) {
    // SAFETY: any bytes are a `MaybeUninit`.
    let of_warps = unsafe { shared_uninit![MaybeUninit<U>; WARPS] };
    if !relay.is_first() && sync_threads_or(thread_idx().x == 0 && relay.begin().is_none()) {
        return;
    }
    let (warp, lane) = (
        thread_idx().x / WARP_SIZE % WARPS,
        thread_idx().x % WARP_SIZE,
    );
    let (row_size, warp_size) = (WARP_SIZE * WIDTH, WARP_SIZE * WIDTH * ROWS);
    let start = block_idx().x * WARPS * warp_size;
    let in_tile = items.len().saturating_sub(start).min(WARPS * warp_size);
    let in_warp = in_tile.saturating_sub(warp * warp_size);
    let first = |row: usize| start + warp * warp_size + row % ROWS * row_size + lane * WIDTH;

    // Each lane's part of each row. Those beyond the end stay unset, and are never combined.
    let mut rows = [MaybeUninit::uninit(); ROWS];
    if in_tile == WARPS * warp_size {
        let groups = items.as_chunks::<WIDTH>().0;
        #[unroll]
        for row in 0..ROWS {
            let group = &groups[first(row) / WIDTH];
            // One copy of small items is one load.
            rows[row].write(match const { WIDTH > 1 } {
                true => of_neighbours::<T, U, WIDTH>(&{ *group }, first(row), WIDTH, &f, &combine),
                false => f(first(row), &group[0]),
            });
        }
    } else {
        #[unroll]
        for row in 0..ROWS {
            if let Some(own @ [_, ..]) = items.get(first(row)..) {
                rows[row].write(of_neighbours::<T, U, WIDTH>(
                    own,
                    first(row),
                    own.len(),
                    &f,
                    &combine,
                ));
            }
        }
    }
    // A shuffle from a lane that has panicked gives the caller's own value, which is set if that lane's
    // would have been.
    let combine = |a: MaybeUninit<U>, b: MaybeUninit<U>| {
        // SAFETY: only what comes of items before the end is combined.
        MaybeUninit::new(unsafe { combine(a.assume_init(), b.assume_init()) })
    };
    #[unroll]
    for row in 0..ROWS {
        let lanes = in_warp
            .saturating_sub(row.wrapping_mul(row_size))
            .div_ceil(WIDTH);
        rows[row] = across_lanes(rows[row], lanes, combine);
    }
    if lane == 0 {
        of_warps[warp] = pairwise(rows, in_warp.div_ceil(row_size), combine);
    }
    if all_alive(THREADS) && thread_idx().x == 0 {
        let all = of_warps.as_chunks::<WARPS>().0[0];
        let total = pairwise(all, in_tile.div_ceil(warp_size), combine);
        totals[block_idx().x] = join(init.map(MaybeUninit::new), total, combine);
        relay.finish(grid_dim().x, 0);
    }
}
