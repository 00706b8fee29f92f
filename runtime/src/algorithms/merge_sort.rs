//! A stable sort with a comparison: of each tile or run, and then merges of ever longer ones.
//!
//! Each step moves the items between the buffer and a spare. One that fails leaves its source whole, and
//! that is what the buffer then gets. Neighbours share one search for where their parts of a merge meet,
//! so no item is lost to a comparison that changes its mind.

use super::reduce::SHORT_RUN;
use super::relay::{Relay, Series, sides};
use super::spread::{RUN, run};
use super::{all_alive, is_serial};
use crate::prelude::*;
use crate::{BufferSliceMut, Result};
use std::cmp::Ordering;
use std::mem::MaybeUninit;

const THREADS: usize = 256;

/// The items of which shared memory holds two copies. It is too few to be of use if they are large.
const fn tile<T>() -> usize {
    let fitting = (20 << 10)
        / if size_of::<T>() > 4 {
            size_of::<T>()
        } else {
            4
        };
    match fitting / THREADS {
        0 => fitting,
        // An odd number for each thread keeps neighbours out of each other's banks.
        each => (each - 1 + each % 2) * THREADS,
    }
}

pub fn sort<T: Storable, F: Fn(&T, &T) -> Ordering + Value>(
    items: BufferSliceMut<'_, T>,
    compare: F,
) -> Result<()> {
    items.slice(..).check()?;
    let (len, device) = (items.len(), items.device());
    if len < 2 || size_of::<T>() == 0 {
        return Ok(());
    }
    let (mut spare, mut series) = (
        Buffer::uninit(len, device)?,
        Series::new(2 * usize::BITS as usize, device)?,
    );
    // SAFETY: each step writes only items, and each element from one thread.
    let mut items = unsafe { items.as_maybe_uninit() };
    let compare = move |a: &MaybeUninit<T>, b: &MaybeUninit<T>| {
        // SAFETY: the steps read only the buffer's items, and where a step that ended has put them.
        unsafe { compare(a.assume_init_ref(), b.assume_init_ref()) }
    };
    let steps = match is_serial(device) {
        true => in_runs(&mut items, &mut spare, 4 * RUN, compare, &mut series),
        false if const { tile::<T>() < SHORT_RUN } => {
            in_runs(&mut items, &mut spare, 1, compare, &mut series)
        }
        false => in_tiles(&mut items, &mut spare, compare, &mut series),
    };
    series.restore(items, &spare).and(steps)
}

/// The lengths of the sorted runs that each merge starts from.
fn lengths(first: usize, len: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), |sorted| sorted.checked_mul(2))
        .take_while(move |&sorted| sorted < len)
}

/// The two sorted runs whose merge has position `at`, and where that merge starts.
#[inline(always)]
fn pair<T>(
    items: SliceMut<'_, T>,
    sorted: usize,
    at: usize,
) -> (SliceMut<'_, T>, SliceMut<'_, T>, usize) {
    let start = at - at % (2 * sorted);
    let both = items.slice(start..items.len().min(start + 2 * sorted));
    let (first, second) = both.split_at(sorted.min(both.len()));
    (first, second, start)
}

/// Where a part of a merge starts or ends: how many items come before it, and how many of those are
/// of the first run.
type Cut = (usize, usize);

#[inline(always)]
fn between<'a, T>(
    (first, second): (SliceMut<'a, T>, SliceMut<'a, T>),
    (start, a): Cut,
    (end, a_end): Cut,
) -> (SliceMut<'a, T>, SliceMut<'a, T>) {
    let (b, b_end) = (start - a, end - a_end);
    assert!(
        a <= a_end && b <= b_end,
        "the comparison is not a total order"
    );
    (first.slice(a..a_end), second.slice(b..b_end))
}

/// What goes into the merges' `part`th piece of `size` items.
#[inline(always)]
fn inputs_of<'a, T>(
    items: SliceMut<'a, T>,
    sorted: usize,
    splits: &[usize],
    (part, size): (usize, usize),
) -> (SliceMut<'a, T>, SliceMut<'a, T>) {
    let (first, second, pair_start) = pair(items, sorted, part * size);
    let (start, len) = (part * size - pair_start, first.len() + second.len());
    let end = match start + size < len {
        true => (start + size, splits[part + 1]),
        false => (len, first.len()),
    };
    between((first, second), (start, splits[part]), end)
}

#[kernel]
fn find_splits<T: Element, F: Fn(&T, &T) -> Ordering>(
    items: SliceMut<T>,
    spare: SliceMut<T>,
    size: usize,
    sorted: usize,
    compare: F,
    split: &mut usize,
    relay: Relay,
) {
    let Some(moves) = relay.begin() else { return };
    let at = global_idx().x * size;
    let (first, second, start) = pair(sides(moves, items, spare).0, sorted, at);
    *split = block::merge_split_by(first, second, at - start, compare);
    relay.finish(global_dim().x, moves);
}

fn in_runs<T: Element, F: Fn(&T, &T) -> Ordering + Value>(
    items: &mut BufferSliceMut<'_, T>,
    spare: &mut Buffer<T>,
    size: usize,
    compare: F,
    series: &mut Series,
) -> Result<()> {
    let runs = items.len().div_ceil(size);
    if size > 1 {
        launch!(sort_runs::<T, F><<<over(runs)>>>(items.slice(..), spare.chunks_mut(size), size, compare, series.next()))?;
    }
    let mut splits = Buffer::zeroed_on(runs, items.device())?;
    for sorted in lengths(size, items.len()) {
        launch!(find_splits::<T, F><<<over(runs)>>>(items, spare, size, sorted, compare, splits.each_mut(), series.next()))?;
        launch!(merge_runs::<T, F><<<over(runs)>>>(items, spare, size, sorted, &splits, compare, series.next()))?;
    }
    Ok(())
}

#[kernel]
fn sort_runs<T: Element, F: Fn(&T, &T) -> Ordering>(
    items: &[T],
    spare: &mut [T],
    size: usize,
    compare: F,
    relay: Relay,
) {
    spare.copy_from_slice(&items[run(items.len(), size)]);
    spare.sort_by(compare);
    relay.finish(global_dim().x, 1);
}

#[kernel]
fn merge_runs<T: Element, F: Fn(&T, &T) -> Ordering>(
    items: SliceMut<T>,
    spare: SliceMut<T>,
    size: usize,
    sorted: usize,
    splits: &[usize],
    compare: F,
    relay: Relay,
) {
    let Some(moves) = relay.begin() else { return };
    let ((from, to), part) = (sides(moves, items, spare), global_idx().x);
    let (first, second) = inputs_of(from, sorted, splits, (part, size));
    block::merge_by(first, second, to.slice(part * size..), compare);
    relay.finish(global_dim().x, moves + 1);
}

fn in_tiles<T: Element, F: Fn(&T, &T) -> Ordering + Value>(
    items: &mut BufferSliceMut<'_, T>,
    spare: &mut Buffer<T>,
    compare: F,
    series: &mut Series,
) -> Result<()> {
    let tiles = items.len().div_ceil(tile::<T>());
    let mut splits = Buffer::zeroed_on(tiles, items.device())?;
    for sorted in [0].into_iter().chain(lengths(tile::<T>(), items.len())) {
        if sorted > 0 {
            launch!(find_splits::<T, F><<<over(tiles)>>>(items, spare, tile::<T>(), sorted, compare, splits.each_mut(), series.next()))?;
        }
        launch!(merge_tiles::<T, F><<<tiles, THREADS>>>(items, spare, sorted, &splits, compare, series.next()))?;
    }
    Ok(())
}

#[device]
fn copy_together<T: Copy>(from: SliceMut<T>, to: SliceMut<T>) {
    for at in (thread_idx().x..from.len()).step_by(THREADS) {
        to[at] = from[at];
    }
}

/// Makes one tile of the merges of runs that are `sorted` long, or sorts it if that is zero.
#[kernel(max_threads = THREADS)]
fn merge_tiles<T: Element, F: Fn(&T, &T) -> Ordering>(
    items: SliceMut<T>,
    spare: SliceMut<T>,
    sorted: usize,
    splits: &[usize],
    compare: F,
    relay: Relay,
) {
    // SAFETY: each part is written before a barrier that all have passed alive, and only then read.
    let (inputs, output, of_threads) = unsafe {
        (
            shared_uninit![T; tile::<T>()],
            shared_uninit![T; tile::<T>()],
            shared_uninit![u16; THREADS],
        )
    };
    let Some(moves) = relay.begin() else { return };
    let ((from, to), thread) = (sides(moves, items, spare), thread_idx().x);
    let start = block_idx().x * tile::<T>();
    let count = (items.len() - start).min(tile::<T>());
    let (inputs, output) = (inputs.slice(..count), output.slice(..count));
    if sorted == 0 {
        copy_together(from.slice(start..start + count), output);
        if !all_alive(THREADS) {
            return;
        }
        block::sort_by(output, inputs, &compare);
    } else {
        let (first, second) = inputs_of(from, sorted, splits, (block_idx().x, tile::<T>()));
        let (left, right) = inputs.split_at(first.len());
        copy_together(first, left);
        copy_together(second, right);
        if !all_alive(THREADS) {
            return;
        }
        let each = tile::<T>().div_ceil(THREADS);
        let (start, end) = ((thread * each).min(count), ((thread + 1) * each).min(count));
        let split = block::merge_split_by(left, right, end, &compare);
        of_threads[thread] = split as u16;
        if !all_alive(THREADS) {
            return;
        }
        let before = if thread > 0 {
            of_threads[thread - 1]
        } else {
            0
        };
        let (left, right) = between((left, right), (start, before.into()), (end, split));
        block::merge_by(left, right, output.slice(start..), &compare);
    }
    if all_alive(THREADS) {
        copy_together(output, to.slice(start..));
        if thread == 0 {
            relay.finish(grid_dim().x, moves + 1);
        }
    }
}
