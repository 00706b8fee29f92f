//! Blocks that reach each other's shared memory.

use crate::harness::{failure, numbers, random};
use chevrons::{ErrorKind, prelude::*, tensor::*};

/// Every block but the first of its cluster has gone by the time that its counts are read.
#[kernel(cluster = 4)]
fn histogram(x: &[u32], out: SliceMut<u32>) {
    let bins = shared![u32; 2];
    let value = x[global_idx().x] as usize;
    cluster::map(bins, value / 2)
        .atomic(value % 2)
        .fetch_add(1, Relaxed);
    cluster::sync();
    if cluster::rank() > 0 || thread_idx().x >= 8 {
        return;
    }
    cluster::sync();
    let theirs: SliceMut<u32> = cluster::map(bins, thread_idx().x / 2);
    out[2 * block_idx().x + thread_idx().x] = theirs[thread_idx().x % 2];
}

#[kernel(cluster = 2)]
fn astray(global: SliceMut<u32>, block: usize) {
    cluster::map(if block == 0 { global } else { shared![u32; 1] }, block).fill(1);
}

#[kernel(cluster = 2)]
fn broadcast(x: TensorMap<f32, 8, 8>, out: SliceMut<f32>) {
    let (mut tile, loaded, ready) = (
        tile![f32; 8, 8],
        mbarriers![1, arrivals = 1].get(0),
        mbarriers![1, arrivals = 2].get(0),
    );
    // SAFETY: each block expects the tile and waits for it, and the second hears of that before it loads.
    unsafe {
        if thread_idx().x == 0 {
            loaded.arrive_expecting(256);
            ready.arrive_at(1);
            if cluster::rank() == 1 {
                ready.wait(false);
                bulk::multicast(&mut tile, x.at([0, 0]), loaded, 0b11);
            }
        }
        loaded.wait(false);
    }
    out[global_idx().x] = tile.view().get([thread_idx().x / 8, thread_idx().x % 8]);
}

everywhere! {
    needs_tma fn shared_memory_outlasts_the_blocks_that_have_ended() {
        let x = Vec::from_iter((0..8 * 37).map(|i| i * i % 11 % 8));
        let mut out = Buffer::zeroed(16)?;
        launch!(histogram<<<8, 37>>>(&Buffer::from_slice(&x)?, &mut out))?;
        let counts = x.chunks(4 * 37).flat_map(|part| (0..8).map(|bin| part.iter().filter(|&&it| it == bin).count() as u32));
        assert_eq!(out.to_vec()?, Vec::from_iter(counts));
    }

    needs_tma fn only_shared_memory_and_the_cluster_s_blocks_can_be_mapped() {
        let mut global = Buffer::zeroed(1)?;
        failure(launch!(astray<<<2, 1>>>(&mut global, 0)), ErrorKind::Panic, "only this block's own shared memory");
        failure(launch!(astray<<<2, 1>>>(&mut global, 2)), ErrorKind::Panic, "no block 2 in a cluster of 2");
        failure(launch!(astray<<<3, 1>>>(&mut global, 1)), ErrorKind::InvalidLaunch, "no multiple of the 2 in a cluster");
    }

    needs_tma fn one_load_reaches_both_blocks() {
        let ((x, buffer), mut out) = (random(64, 1)?, Buffer::zeroed(128)?);
        launch!(broadcast<<<2, 64>>>(buffer.view([8, 8])?.tensor_map()?, &mut out))?;
        assert_eq!(numbers(&out)?, x.repeat(2));
    }
}
