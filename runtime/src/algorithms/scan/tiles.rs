//! A scan in one pass. Each block takes a tile, and each of its warps some rows of that.
//!
//! A total is worked out only if some item follows what it is of. So the operator sees nothing from
//! beyond the end, and an exclusive scan never overflows on its last item.

use super::look_back::{Board, GROUP, Memory};
use crate::algorithms::relay::{Relay, Series};
use crate::algorithms::{all_alive, join};
use crate::prelude::*;
use crate::{BufferSliceMut, Result};
use std::mem::MaybeUninit;

const THREADS: usize = 256;
const WARPS: usize = THREADS / WARP_SIZE;

pub fn scan<T: Storable, C: Fn(T, T) -> T + Value, const WIDTH: usize, const ROWS: usize>(
    items: BufferSliceMut<'_, T>,
    init: Option<T>,
    combine: C,
) -> Result<()> {
    let (tiles, device) = (items.len().div_ceil(THREADS * WIDTH * ROWS), items.device());
    let (mut memory, mut series) = (Memory::new(tiles, device)?, Series::new(1, device)?);
    // SAFETY: each element is written by one thread, with what `combine` gave or was given.
    let items = unsafe { items.as_maybe_uninit() };
    launch!(scan_tiles::<T, C, WIDTH, ROWS><<<tiles, THREADS>>>(items, init, init.is_some(), combine, memory.board(), series.next()))
}

/// Combines the values of the lanes up to the caller's, for the first `count` lanes.
#[device]
#[inline(always)]
fn along_lanes<T: Element>(mut value: T, count: usize, combine: impl Fn(T, T) -> T) -> T {
    let lane = thread_idx().x % WARP_SIZE;
    #[unroll]
    for level in 0..WARP_SIZE.ilog2() {
        let distance = 1usize.wrapping_shl(level);
        let earlier = warp::shuffle_up(value, distance);
        if distance <= lane && lane < count {
            value = combine(earlier, value);
        }
    }
    value
}

#[kernel(max_threads = THREADS, min_blocks = 3)]
fn scan_tiles<T: Storable, C: Fn(T, T) -> T, const WIDTH: usize, const ROWS: usize>(
    items: SliceMut<MaybeUninit<T>>,
    init: Option<T>,
    #[specialise] is_exclusive: bool,
    combine: C,
    board: Board<T>,
    relay: Relay,
) {
    // SAFETY: any bytes are a `MaybeUninit`, and the ticket is written before the first barrier.
    let (of_warps, carried, ticket) = unsafe {
        (
            shared_uninit![MaybeUninit<T>; WARPS],
            shared_uninit![MaybeUninit<T>; 3],
            shared_uninit![u32; 1],
        )
    };
    let (warp, lane) = (
        thread_idx().x / WARP_SIZE % WARPS,
        thread_idx().x % WARP_SIZE,
    );
    if thread_idx().x == 0 {
        ticket[0] = relay.ticket() as u32;
    }
    sync_threads();
    let (tile, row_size, warp_size) = (
        ticket[0] as usize,
        WARP_SIZE * WIDTH,
        WARP_SIZE * WIDTH * ROWS,
    );
    let start = tile * WARPS * warp_size;
    // The items from the tile's start, with one more if any follow it.
    let count = items.len().saturating_sub(start).min(WARPS * warp_size + 1);
    let is_followed = count > WARPS * warp_size;
    let first = |row: usize| warp * warp_size + row % ROWS * row_size + lane * WIDTH;
    let groups = items.as_chunks::<WIDTH>().0;
    let plain = &combine;
    let combine = |a: MaybeUninit<T>, b: MaybeUninit<T>| {
        // SAFETY: only what comes of items before the end is combined. A shuffle from a lane that has
        // panicked gives the caller's own value, and nothing more is done after the next barrier.
        MaybeUninit::new(unsafe { plain(a.assume_init(), b.assume_init()) })
    };

    // What lies beyond the end stays unset.
    let mut rows = [[MaybeUninit::uninit(); WIDTH]; ROWS];
    if is_followed {
        #[unroll]
        for row in 0..ROWS {
            rows[row] = groups[(start + first(row)) / WIDTH];
        }
    } else {
        #[unroll]
        for row in 0..ROWS {
            #[unroll]
            for at in 0..WIDTH {
                if let Some(item) = items.get(start + first(row) + at) {
                    rows[row][at] = item;
                }
            }
        }
    }

    // The total of what is before each lane's part of each row, within the warp.
    let (mut before, mut of_warp) = ([None; ROWS], None);
    #[unroll]
    for row in 0..ROWS {
        let left = count.saturating_sub(first(row) - lane * WIDTH);
        let followed = left.saturating_sub(1) / WIDTH;
        let mut own = rows[row][0];
        #[unroll]
        for at in 1..WIDTH {
            if lane < followed {
                own = combine(own, rows[row][at]);
            }
        }
        let inclusive = along_lanes(own, followed, combine);
        let (earlier, whole) = (
            warp::shuffle_up(inclusive, 1),
            warp::shuffle(inclusive, WARP_SIZE - 1),
        );
        before[row] = match lane {
            1.. if lane <= followed => Some(join(of_warp, earlier, combine)),
            _ => of_warp,
        };
        if followed >= WARP_SIZE {
            of_warp = Some(join(of_warp, whole, combine));
        }
    }
    if lane == 0 {
        of_warps[warp] = of_warp.unwrap_or(rows[0][0]);
    }
    if !all_alive(THREADS) {
        return;
    }

    let warps = |count: usize| {
        (0..WARPS)
            .take(count)
            .map(|warp| of_warps[warp])
            .reduce(combine)
    };
    let (group, place) = (tile / GROUP, tile % GROUP);
    let closes_group = is_followed && place == GROUP - 1;
    if warp == 0 {
        let mut total = rows[0][0];
        if lane == place && is_followed {
            total = warps(WARPS).unwrap_or(total);
            // SAFETY: it comes of items, as the next two do.
            board.post_tile(tile, unsafe { total.assume_init() });
        }
        // That comes before any lane waits.
        warp::sync();
        if lane < place {
            total = MaybeUninit::new(board.tile(group * GROUP + lane));
        }
        let total = along_lanes(total, place + usize::from(closes_group), combine);
        // Without a lane that has panicked, that is no total.
        let is_whole = warp::ballot(true) == u32::MAX;
        if lane + 1 == place {
            carried[0] = total;
        } else if lane == place && closes_group && is_whole {
            carried[2] = total;
            // SAFETY: as above.
            board.post_group(group, unsafe { total.assume_init() });
        }
    } else if thread_idx().x == WARP_SIZE && group > 0 {
        carried[1] = MaybeUninit::new(board.before(group, plain));
    }
    if !all_alive(THREADS) {
        return;
    }
    let of_groups = (group > 0).then(|| carried[1]);
    if thread_idx().x == 0 && closes_group {
        // SAFETY: as above.
        board.post_prefix(group, unsafe {
            join(of_groups, carried[2], combine).assume_init()
        });
    }

    if first(0) >= count {
        return;
    }
    let extend = |total, more: Option<_>| more.map(|more| join(total, more, combine)).or(total);
    let init = init.filter(|_| is_exclusive).map(MaybeUninit::new);
    let carry = extend(extend(init, of_groups), (place > 0).then(|| carried[0]));
    let carry = extend(carry, warps(warp));
    #[unroll]
    for row in 0..ROWS {
        let left = count.saturating_sub(first(row));
        let mut total = if left > 0 {
            extend(carry, before[row])
        } else {
            carry
        };
        #[unroll]
        for at in 0..WIDTH {
            let (item, earlier) = (rows[row][at], total);
            let is_needed = if is_exclusive {
                at + 1 < left.min(WIDTH)
            } else {
                at < left
            };
            if is_needed {
                total = Some(join(total, item, combine));
            }
            rows[row][at] = (if is_exclusive { earlier } else { total }).unwrap_or(item);
        }
        if is_followed {
            groups[(start + first(row)) / WIDTH] = rows[row];
            continue;
        }
        #[unroll]
        for at in 0..WIDTH {
            if at < left {
                items[start + first(row) + at] = rows[row][at];
            }
        }
    }
}
