//! Scans, reductions and sorts within a kernel, with threads that have returned.

use crate::harness::assert_error;
use crate::{everywhere, random};
use chevrons::prelude::*;

fn then(a: (u32, u32), b: (u32, u32)) -> (u32, u32) {
    (
        a.0.wrapping_mul(b.0),
        a.1.wrapping_mul(b.0).wrapping_add(b.1),
    )
}

const INIT: (u32, u32) = (3, 7);

#[kernel]
fn combine_all(values: &[Option<(u32, u32)>], out: SliceMut<[(u32, u32); 6]>) {
    let rank = thread_idx().y * block_dim().x + thread_idx().x;
    let Some(own) = values[rank] else { return };
    out[rank][0] = warp::inclusive_scan(own, then);
    out[rank][1] = warp::exclusive_scan(own, INIT, then);
    out[rank][2] = block::inclusive_scan(own, then);
    out[rank][3] = block::exclusive_scan(own, INIT, then);
    // The second round uses the same memory, with fewer threads.
    for round in 0..2 {
        out[rank][4 + round] = block::reduce(own, then);
        if own.1 % 8 != 0 {
            return;
        }
    }
}

#[test]
fn live_threads_are_combined_in_their_order() {
    everywhere(|| {
        let mut random = random();
        for (block, absent) in [
            ((1, 1), 0.0),
            ((9, 5), 0.0),
            ((32, 32), 0.0),
            ((50, 3), 0.3),
            ((256, 1), 0.97),
        ] {
            let value =
                |_| Some((random.u32(..) | 1, random.u32(..))).filter(|_| random.f32() >= absent);
            let values = Vec::from_iter((0..block.0 * block.1).map(value));
            let mut out = Buffer::zeroed(values.len())?;
            launch!(combine_all<<<1, block>>>(&Buffer::from_slice(&values)?, &mut out))?;
            let live = |range: std::ops::Range<usize>| values[range].iter().flatten().copied();
            for (rank, got) in out.to_vec()?.into_iter().enumerate() {
                let Some(own) = values[rank] else { continue };
                let (warp, all) = (rank / 32 * 32, 0..values.len());
                let staying = live(all.clone()).filter(|it| it.1 % 8 == 0);
                let want = [
                    live(warp..rank + 1).reduce(then).unwrap(),
                    live(warp..rank).fold(INIT, then),
                    live(0..rank + 1).reduce(then).unwrap(),
                    live(0..rank).fold(INIT, then),
                    live(all).reduce(then).unwrap(),
                    staying
                        .reduce(then)
                        .filter(|_| own.1 % 8 == 0)
                        .unwrap_or((0, 0)),
                ];
                assert_eq!(got, want, "thread {rank} of {block:?}");
            }
        }
        Ok(())
    });
}

#[kernel]
fn offsets(sizes: &[u8], out: SliceMut<[u8; 2]>) {
    let (t, add) = (thread_idx().x, |a: u8, b: u8| a.strict_add(b));
    let own = sizes[t];
    out[t] = [
        warp::exclusive_scan(own, 0, add),
        block::exclusive_scan(own, 0, add),
    ];
}

#[test]
fn the_last_value_of_an_exclusive_scan_cannot_overflow_it() {
    everywhere(|| {
        let sizes = Vec::from_iter((0..40).map(|t| if t == 39 { 255 } else { 1 }));
        let mut out = Buffer::zeroed(40)?;
        launch!(offsets<<<1, 40>>>(&Buffer::from_slice(&sizes)?, &mut out))?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..40).map(|t| [t % 32, t])));
        Ok(())
    });
}

#[kernel]
fn sort_pairs(pairs: SliceMut<(u8, u16)>, room: usize) {
    let scratch = shared![(u8, u16); 1000];
    if thread_idx().x % 5 != 1 {
        block::sort_by_key(pairs, scratch.slice(..room), |pair| pair.0);
    }
}

#[test]
fn a_blocks_sort_is_stable() {
    everywhere(|| {
        let mut random = random();
        for (len, threads) in [
            (0, 64),
            (1, 64),
            (2, 64),
            (7, 1),
            (64, 64),
            (129, 64),
            (1000, 64),
        ] {
            let mut pairs = Vec::from_iter((0..len).map(|at| (random.u8(..9), at)));
            let mut buffer = Buffer::from_slice(&pairs)?;
            launch!(sort_pairs<<<1, threads>>>(&mut buffer, 1000))?;
            pairs.sort_by_key(|pair| pair.0);
            assert_eq!(buffer.to_vec()?, pairs);
        }
        let mut buffer = Buffer::zeroed(3)?;
        launch!(sort_pairs<<<1, 64>>>(&mut buffer, 2))?;
        assert_error(buffer.to_vec(), &["sorting 3 values", "parallel/block.rs"]);
        Ok(())
    });
}
