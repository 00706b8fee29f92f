//! Faults that are planted in hand-made pipelines. The checked device names both lines of each, which
//! are marked with its number, and finds nothing when none is planted.
#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "the kernels break the conditions on purpose"
)]

use crate::harness::failure;
use chevrons::{ErrorKind, Result, prelude::*, tensor::*};
use half::bf16;

#[rustfmt::skip]
#[kernel]
fn copies(fault: u32, x: View<f32, 2>, out: SliceMut<f32>) {
    let mut tiles = tile![f32; 16, 32];
    for step in 0..3 {
        unsafe { copy::start::<64, _, 8, 32>(&mut tiles.part([step % 2, 0]), x.at([0, 0])) }; // 1 2 3 4 5 6
        if fault != 1 { copy::commit(); }
        if fault == 6 { tiles.set([8 * (step % 2), 0], 0.0); } // 6
        match fault { 2 => {} 3 => copy::wait::<1>(), _ => copy::wait::<0>() }
        if fault != 4 { sync_threads(); }
        let stage = if fault == 5 && step == 1 { 0 } else { step % 2 };
        out[thread_idx().x] += tiles.view().get([8 * stage + 7, 31]); // 1 2 3 4 5
    }
}

#[rustfmt::skip]
#[kernel]
fn loads(fault: u32, x: TensorMap<bf16, 64, 16>, out: ViewMut<f32, 2>) {
    let (mut tile, full, empty) = (tile![bf16; 64, 16], mbarriers![1, arrivals = 1].get(0), mbarriers![1, arrivals = 4].get(0));
    let alias = if fault == 17 { mbarriers![1, arrivals = 1].get(0) } else { full };
    for step in 0..if fault == 16 { 1 } else { 3 } {
        let is_odd = step % 2 == 1;
        if thread_idx().x == 128 {
            unsafe { empty.wait(!is_odd) }; // 13
            let bytes = match fault { 11 => 1024, 12 => 4096, _ => 2048 };
            unsafe { full.arrive_expecting(bytes) }; // 11 12 16 17
            unsafe { bulk::load(&mut tile, x.at([0, 0]), alias) }; // 7 8 9 10 11 12 16
        } else if thread_idx().x < 128 && fault != 16 {
            if fault != 7 { unsafe { full.wait(is_odd != (fault == 8)) }; } // 13 17
            if fault == 9 && lane_id() == 0 { unsafe { empty.arrive() }; }
            let pending = warpgroup::product(tile.view(), tile.view().transpose()); // 7 8 9 10
            if fault == 10 && lane_id() == 0 { unsafe { empty.arrive() }; }
            pending.wait().store(out, [16 * warp::index(), 0]);
            if !matches!(fault, 9 | 10) && lane_id() == 0 && (fault != 13 || warp::index() > 0) { unsafe { empty.arrive() }; }
        }
    }
}

#[rustfmt::skip]
#[kernel]
fn stores(fault: u32, out: TensorMapMut<f32, 8, 8>) {
    let mut tile = tile![f32; 8, 8];
    for step in 0..2 {
        tile.set([thread_idx().x / 8, thread_idx().x % 8], 1.0); // 14 15
        if fault != 15 { sync_threads(); }
        if thread_idx().x == 63 {
            unsafe { bulk::store(out.at([if fault == 18 { 0 } else { 8 * step }, 0]), tile.view()) }; // 14 15 18
            bulk::commit();
            if fault != 14 { bulk::wait_for_reads::<0>(); }
        }
        sync_threads();
    }
}

#[rustfmt::skip]
#[kernel]
fn in_safe_code(fault: u32, x: TensorMap<bf16, 64, 16>) {
    let mut tile = tile![bf16; 64, 16];
    let first = pipeline![Tile<bf16, 64, 16>; 1, producer = 128, consumers = 0..128];
    let second = pipeline![Tile<bf16, 64, 16>; 1, producer = 128, consumers = 0..128];
    if let (Some(mut first), Some(mut second)) = (first.0, second.0) {
        first.load(x.at([0, 0]));
        if fault == 19 { first.load(x.at([0, 0])); } // 19
        second.load(x.at([0, 0]));
    } else if let (Some(mut first), Some(mut second)) = (first.1, second.1) {
        let stages = (first.wait(), second.wait()); // 19
        let pending = warpgroup::product(stages.0.tiles(), tile.view().transpose()); // 20 21
        if fault == 20 { std::mem::forget(pending); } else { let _ = pending.wait(); }
        if fault != 21 { warpgroup::sync(); }
        if thread_idx().x == 0 { tile.set([63, 0], bf16::ONE); } // 20 21
    }
}

#[rustfmt::skip]
#[kernel(cluster = 2)]
fn between_blocks(fault: u32, out: SliceMut<u32>) {
    let word = shared![u32; 1];
    if thread_idx().x == 0 { cluster::map(word, 1 - cluster::rank()).fill(1); } // 22
    if fault == 22 { sync_threads() } else { cluster::sync() }
    out[global_idx().x] = word[0]; // 22
    if thread_idx().x < 32 { unsafe { warpgroup::barrier(1, if fault == 23 { 64 } else { 32 }) }; } // 23
    sync_threads(); // 23
}

fn run(fault: u32) -> Result<()> {
    Device::checked_cpu().make_current();
    let (floats, halves) = (Buffer::zeroed(256)?, Buffer::zeroed(1024)?);
    let (mut out, map) = (Buffer::zeroed(4096)?, halves.view([64, 16])?.tensor_map()?);
    launch!(copies<<<1, 64>>>(fault, floats.view([8, 32])?, &mut out))?;
    launch!(loads<<<1, 256>>>(fault, map, out.view_mut([64, 64])?))?;
    launch!(stores<<<1, 64>>>(fault, out.view_mut([512, 8])?.tensor_map_mut()?))?;
    launch!(in_safe_code<<<1, 256>>>(fault, map))?;
    launch!(between_blocks<<<2, 64>>>(fault, &mut Buffer::zeroed(128)?))
}

#[test]
fn the_kernels_are_right_without_a_fault() {
    run(0)
        .and_then(|()| Device::checked_cpu().synchronize())
        .unwrap();
}

macro_rules! faults {
    ($($number:literal $name:ident: $kind:ident $words:literal;)*) => {$(
        #[test]
        fn $name() {
            let text = failure(run($number), ErrorKind::$kind, $words).to_string();
            let is_marked = |line: &str| line.split_once("// ").is_some_and(|it| it.1.split(' ').any(|it| it == stringify!($number)));
            let marked = Vec::from_iter(include_str!("faults.rs").lines().zip(1..).filter(|it| is_marked(it.0)));
            assert!(!marked.is_empty() && text.matches(file!()).count() >= 2, "{text}");
            for (_, line) in marked {
                assert!(text.contains(&format!("{}:{line}:", file!())), "line {line} is not in {text}");
            }
        }
    )*};
}
faults! {
    1 a_copy_that_is_never_committed: Race "lacks a wait";
    2 a_copy_that_is_not_waited_for: Race "lacks a wait";
    3 a_wait_that_leaves_one_group_too_many: Race "lacks a wait";
    4 a_wait_for_only_the_thread_s_own_copies: Race "without a wait";
    5 a_copy_into_a_stage_that_is_being_read: Race "reuses a stage too early";
    6 a_write_to_a_tile_in_flight: Race "lacks a wait";
    7 a_bulk_load_that_is_not_waited_for: Race "lacks a wait";
    8 a_wait_for_the_wrong_parity: Race "lacks a wait";
    9 a_stage_that_is_given_back_before_it_is_read: Race "a `wgmma`";
    10 a_stage_that_is_given_back_while_wgmma_reads_it: Race "reuses a stage too early";
    11 too_few_bytes_are_expected: InvalidAccess "wrong byte count";
    12 too_many_bytes_are_expected: InvalidAccess "wrong byte count";
    13 a_warp_that_never_arrives: Deadlock "3 of 4 arrivals";
    14 a_tile_that_is_overwritten_while_it_is_stored: Race "lacks a wait";
    15 a_store_before_the_other_threads_writes: Race "lacks a barrier";
    16 a_block_that_ends_before_its_load: InvalidAccess "ends before a copy has been waited for";
    17 a_load_that_reports_to_another_barrier: InvalidAccess "0 bytes are copied";
    18 two_stores_to_one_place: Race "a bulk store";
    19 two_pipelines_that_wait_for_each_other: Deadlock "a stage to be given back";
    20 a_product_that_is_forgotten: Race "lacks a wait";
    21 a_write_while_other_warps_multiply: Race "a `wgmma`";
    22 a_block_s_barrier_where_the_cluster_s_is_needed: Race "has a data race";
    23 a_named_barrier_with_the_wrong_count: Deadlock "32 of 64 threads";
}
