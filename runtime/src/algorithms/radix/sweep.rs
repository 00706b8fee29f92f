//! The cooperative form, after Adinets and Merrill's Onesweep. One pass counts every digit, and then each
//! digit takes one more, which reads the items once and writes them once.

use super::status::{Column, Memory, Status};
use super::{BINS, unsteady};
use crate::algorithms::all_alive;
use crate::algorithms::relay::{Relay, Series, sides};
use crate::prelude::*;
use crate::{BufferSliceMut, Result};

const THREADS: usize = 512;
const WARPS: usize = THREADS / WARP_SIZE;
/// The digits that one launch counts.
const DIGITS_AT_ONCE: usize = 16;
/// Larger items are not put in order in shared memory. Their positions are, and they are read again.
const LARGEST_STAGED: usize = 32;

/// Where each bin starts in the sorted order of one digit, and then whether one bin has everything.
type Starts = [usize; BINS + 2];
const IS_UNIFORM: usize = BINS + 1;

pub fn sort<T: Element, K: SortKey, F: Fn(&T) -> K + Value>(
    items: &mut BufferSliceMut<'_, T>,
    spare: &mut Buffer<T>,
    key: F,
    series: &mut Series,
    is_wide: bool,
) -> Result<()> {
    let (len, device) = (items.len(), items.device());
    let mut starts = Buffer::<Starts>::zeroed_on(K::DIGITS, device)?;
    // Enough that adding up a block's counts costs little, and few enough for them to fit in 32 bits.
    let share = (len / 2048).next_power_of_two().clamp(1 << 16, 1 << 30);
    for first in (0..K::DIGITS).step_by(DIGITS_AT_ONCE) {
        launch!(count_digits::<T, K, F><<<len.div_ceil(share), THREADS>>>(items.slice(..), share, key, first, &mut starts, series.next()))?;
    }
    launch!(find_starts::<T><<<K::DIGITS, BINS>>>(&mut starts, len))?;

    macro_rules! passes {
        ($($most:expr => $rows:literal),*) => {
            $(if const { size_of::<T>() <= $most } {
                let tiles = len.div_ceil(THREADS * $rows);
                let mut memory = Memory::new(len, tiles, is_wide, device)?;
                for digit in 0..K::DIGITS {
                    let starts = starts.slice(digit..=digit);
                    launch!(sweep::<T, K, F, $rows><<<tiles, THREADS>>>(items, spare, key, digit, starts, memory.status(), series.next()))?;
                }
            })else*
        };
    }
    passes!(4 => 16, 8 => 8, 16 => 4, LARGEST_STAGED => 2, isize::MAX as usize => 8);
    Ok(())
}

#[kernel(max_threads = THREADS)]
fn count_digits<T: Element, K: SortKey, F: Fn(&T) -> K>(
    items: &[T],
    share: usize,
    key: F,
    #[specialise] first: usize,
    totals: SliceMut<Starts>,
    relay: Relay,
) {
    let digits = const {
        if K::DIGITS < DIGITS_AT_ONCE {
            K::DIGITS
        } else {
            DIGITS_AT_ONCE
        }
    };
    let counts =
        shared![u32; BINS * if K::DIGITS < DIGITS_AT_ONCE { K::DIGITS } else { DIGITS_AT_ONCE }];
    if !relay.is_first() && relay.begin().is_none() {
        return;
    }
    let own = &items[block_idx().x * share..];
    let own = &own[..share.min(own.len())];
    #[unroll(4)]
    for index in (thread_idx().x..own.len()).step_by(THREADS) {
        let key = key(&own[index]);
        #[unroll]
        for at in 0..digits {
            let count = counts.atomic(at * BINS + usize::from(key.digit(first + at)));
            count.scope(Scope::Block).fetch_add(1, Relaxed);
        }
    }
    if !all_alive(THREADS) {
        return;
    }
    for at in (thread_idx().x..counts.len()).step_by(THREADS) {
        if counts[at] > 0 && first + at / BINS < K::DIGITS {
            atomic!(totals[first + at / BINS][at % BINS]).fetch_add(counts[at] as usize, Relaxed);
        }
    }
    if thread_idx().x == 0 {
        relay.finish(grid_dim().x, 0);
    }
}

/// It is generic only to be compiled with the others.
#[kernel(max_threads = BINS)]
#[allow(clippy::extra_unused_type_parameters)]
fn find_starts<T>(starts: SliceMut<Starts>, len: usize) {
    let (digit, bin) = (block_idx().x, thread_idx().x);
    let count = starts[digit][bin];
    starts[digit][bin] = block::exclusive_scan(count, 0, usize::wrapping_add);
    let is_uniform = sync_threads_or(count == len);
    if bin == 0 {
        (starts[digit][BINS], starts[digit][IS_UNIFORM]) = (len, usize::from(is_uniform));
    }
}

/// A bin's items in the order of one tile. It is aligned to be one load.
#[derive(Clone, Copy, Element)]
#[repr(align(16))]
struct Part {
    /// From a position in that order to one in the result.
    offset: usize,
    first: u32,
    len: u32,
}

/// The lanes among `lanes` that have the caller's digit. A vote for each bit is quicker than a match.
#[inline(always)]
#[track_caller]
fn peers(digit: u32, mut lanes: u32) -> u32 {
    macro_rules! vote {
        ($($bit:literal)*) => {$(
            let ayes = warp::ballot(digit & $bit != 0);
            lanes &= if digit & $bit != 0 { ayes } else { !ayes };
        )*};
    }
    vote!(1 2 4 8 16 32 64 128);
    lanes
}

#[kernel(max_threads = THREADS, min_blocks = 2)]
fn sweep<T: Element, K: SortKey, F: Fn(&T) -> K, const ROWS: usize>(
    items: SliceMut<T>,
    spare: SliceMut<T>,
    key: F,
    digit: usize,
    starts: &[Starts],
    status: Status,
    relay: Relay,
) {
    let (is_staged, thread) = (
        const { size_of::<T>() <= LARGEST_STAGED },
        thread_idx().x % THREADS,
    );
    let (warp, lane) = (thread / WARP_SIZE, thread % WARP_SIZE);
    // For each warp, its items of each bin so far. Then where they start in the tile's order.
    let counts = shared![[u16; BINS]; WARPS];
    // SAFETY: each is written before a barrier that all have passed alive, and only then read.
    let (task, of_warps, staged, origins, parts) = unsafe {
        (
            shared_uninit![[u32; 2]; 1],
            shared_uninit![[u16; BINS / WARP_SIZE]; 1],
            shared_uninit![T; if size_of::<T>() <= LARGEST_STAGED { THREADS * ROWS } else { 0 }],
            shared_uninit![u16; if size_of::<T>() <= LARGEST_STAGED { 0 } else { THREADS * ROWS }],
            shared_uninit![Part; BINS],
        )
    };
    let mut has_work = false;
    if thread == 0
        && let Some(moves) = relay.begin()
    {
        has_work = starts[0][IS_UNIFORM] == 0;
        match has_work {
            true => task[0] = [relay.ticket() as u32, moves as u32],
            false => relay.finish(grid_dim().x, moves),
        }
    }
    if !sync_threads_or(has_work) {
        return;
    }
    let (tile, moves) = (task[0][0] as usize, task[0][1] as usize);
    let (from, to) = sides(moves, items, spare);
    let from = from.slice((tile * THREADS * ROWS).min(from.len())..);
    let count = from.len().min(THREADS * ROWS);
    let origin = |row: usize| (warp * ROWS + row % ROWS) * WARP_SIZE + lane;
    let digit_of = |item: &T| u32::from(key(item).digit(digit));

    // What lies beyond the end stands in as the last item.
    let (last, item) = (count - 1, |row: usize| from[origin(row).min(count - 1)]);
    let mut own = [item(0); ROWS];
    #[unroll]
    for row in 1..if is_staged { ROWS } else { 0 } {
        own[row] = item(row);
    }
    // Each item's digit, and above that its rank among the warp's items that have the same.
    let mut ranks = [0u32; ROWS];
    #[unroll]
    for row in 0..ROWS {
        let is_item = origin(row) < count;
        let bin = digit_of(&if is_staged { own[row] } else { item(row) });
        let peers = peers(bin, warp::ballot(is_item));
        let earlier = u32::from(counts[warp][bin as usize % BINS]);
        let rank = earlier.wrapping_add((peers & !(u32::MAX << lane)).count_ones());
        warp::sync();
        if is_item && peers >> lane == 1 {
            counts[warp][bin as usize % BINS] = rank.wrapping_add(1) as u16;
        }
        warp::sync();
        ranks[row] = rank << 8 | bin;
    }
    if !all_alive(THREADS) {
        return;
    }

    // Each of the first threads sees to one bin.
    let (bin, has_bin) = (thread % BINS, thread < BINS);
    let column = Column { status, bin, moves };
    let mut in_bin = 0u32;
    if has_bin {
        #[unroll]
        for warp in 0..WARPS {
            in_bin = in_bin.wrapping_add(counts[warp][bin].into());
        }
        if tile > 0 {
            column.post_count(tile, in_bin as usize);
        }
    }
    let mut first = 0;
    if has_bin {
        first = warp::inclusive_scan(in_bin, u32::wrapping_add) as u16;
        if lane == WARP_SIZE - 1 {
            of_warps[0][warp % (BINS / WARP_SIZE)] = first;
        }
    }
    if !all_alive(THREADS) {
        return;
    }
    if has_bin {
        let of_warps = of_warps[0];
        first = first.wrapping_sub(in_bin as u16);
        #[unroll]
        for earlier in 0..BINS / WARP_SIZE {
            first = first.wrapping_add(if earlier < warp { of_warps[earlier] } else { 0 });
        }
        let mut next = first;
        #[unroll]
        for warp in 0..WARPS {
            (counts[warp][bin], next) = (next, next.wrapping_add(counts[warp][bin]));
        }
    }
    if !all_alive(THREADS) {
        return;
    }
    #[unroll]
    for row in 0..ROWS {
        if origin(row) < count {
            let at =
                usize::from(counts[warp][ranks[row] as usize % BINS]) + (ranks[row] >> 8) as usize;
            match is_staged {
                true => staged[at % (THREADS * ROWS)] = own[row],
                false => origins[at % (THREADS * ROWS)] = origin(row) as u16,
            }
        }
    }
    if has_bin {
        let start = if tile > 0 {
            column.start_of(tile)
        } else {
            starts[0][bin]
        };
        let end = start.wrapping_add(in_bin as usize);
        column.post_end(tile, end);
        // If a bin overflows, the pass fails here and nothing that it wrote is kept.
        if tile + 1 == grid_dim().x {
            assert!(end <= starts[0][bin + 1], unsteady!());
        }
        parts[bin] = Part {
            offset: start.wrapping_sub(first.into()),
            first: first.into(),
            len: in_bin,
        };
    }
    if !all_alive(THREADS) {
        return;
    }

    let mut strays = 0;
    #[unroll]
    for row in 0..ROWS {
        let (at, is_item) = (
            (row * THREADS + thread).min(last),
            row * THREADS + thread < count,
        );
        let item = if is_staged {
            staged[at]
        } else {
            from[usize::from(origins[at])]
        };
        let part = parts[digit_of(&item) as usize % BINS];
        let place = part.offset.wrapping_add(at);
        let belongs = ((at as u32).wrapping_sub(part.first) < part.len) & (place < to.len());
        if is_item & belongs {
            to[place] = item;
        }
        strays |= u32::from(!belongs);
    }
    assert!(strays == 0, unsteady!());
    if all_alive(THREADS) && thread == 0 {
        relay.finish(grid_dim().x, moves + 1);
    }
}
