//! A stable sort with a comparison: of each tile or run, and then merges of ever longer ones.
//!
//! Each step moves the items between the buffer and a spare. One that fails leaves its source whole, and
//! that is what the buffer then gets.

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
        Series::new(usize::BITS as usize, device)?,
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
    for sorted in lengths(size, items.len()) {
        launch!(merge_runs::<T, F><<<over(runs)>>>(items, spare, size, sorted, compare, series.next()))?;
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
    compare: F,
    relay: Relay,
) {
    let Some(moves) = relay.begin() else { return };
    let ((from, to), own) = (sides(moves, items, spare), run(items.len(), size));
    let (first, second, start) = pair(from, sorted, own.start);
    block::merge_by(
        first,
        second,
        to.slice(start..),
        own.start - start..own.end - start,
        compare,
    );
    relay.finish(global_dim().x, moves + 1);
}

fn in_tiles<T: Element, F: Fn(&T, &T) -> Ordering + Value>(
    items: &mut BufferSliceMut<'_, T>,
    spare: &mut Buffer<T>,
    compare: F,
    series: &mut Series,
) -> Result<()> {
    let tiles = items.len().div_ceil(tile::<T>());
    for sorted in [0].into_iter().chain(lengths(tile::<T>(), items.len())) {
        launch!(merge_tiles::<T, F><<<tiles, THREADS>>>(items, spare, sorted, compare, series.next()))?;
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
    compare: F,
    relay: Relay,
) {
    // SAFETY: each part is written before a barrier that all have passed alive, and only then read.
    let (inputs, output, splits) = unsafe {
        (
            shared_uninit![T; tile::<T>()],
            shared_uninit![T; tile::<T>()],
            shared_uninit![usize; 2],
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
        let (first, second, pair_start) = pair(from, sorted, start);
        let ends = [start - pair_start, start - pair_start + count];
        // The two searches are in different warps, so that they overlap.
        if thread % WARP_SIZE == 0 && thread / WARP_SIZE < 2 {
            let end = ends[thread / WARP_SIZE];
            splits[thread / WARP_SIZE] = block::merge_split_by(first, second, end, &compare);
        }
        if !all_alive(THREADS) {
            return;
        }
        let (own_first, own_second) = (
            splits[0]..splits[1],
            ends[0] - splits[0]..ends[1] - splits[1],
        );
        let is_total = own_first.start <= own_first.end && own_second.start <= own_second.end;
        assert!(is_total, "the comparison is not a total order");
        let (left, right) = inputs.split_at(own_first.len());
        copy_together(first.slice(own_first), left);
        copy_together(second.slice(own_second), right);
        if !all_alive(THREADS) {
            return;
        }
        let each = tile::<T>().div_ceil(THREADS);
        let part = (thread * each).min(count)..((thread + 1) * each).min(count);
        block::merge_by(left, right, output, part, &compare);
    }
    if all_alive(THREADS) {
        copy_together(output, to.slice(start..));
        if thread == 0 {
            relay.finish(grid_dim().x, moves + 1);
        }
    }
}
