//! Tests that a whole warp, warpgroup or block has come to an operation that needs all of its threads.
//!
//! The compiler drops each test that it can prove will pass. `key` stands for whatever the threads have
//! to agree on, in 44 bits.

use super::marker::{intrinsic, on_device};
use crate::backend::cpu;
use crate::{block_dim, sync_threads_count, thread_idx};

/// The thread's lane. A kernel that has these operations has blocks of one axis.
#[inline(always)]
#[track_caller]
pub(super) fn lane() -> u32 {
    thread_idx().x as u32 % 32
}

/// Whether a destructor runs because of a panic, which only the CPU's do.
#[inline(always)]
pub(super) fn is_unwinding() -> bool {
    !on_device() && cpu::is_unwinding()
}

#[inline(always)]
#[track_caller]
pub(super) fn whole_warp(key: u64) {
    let is_whole = match on_device() {
        true => intrinsic!("whole_warp"(0u32, key) -> u32) != 0,
        false => lanes_agree(key),
    };
    assert!(
        is_whole,
        "all 32 lanes of a warp have to make this call together, with the same tiles"
    );
}

#[track_caller]
fn lanes_agree(key: u64) -> bool {
    let (_, agree) = cpu::exchange(u32::MAX, (key, cpu::is_unwinding()), |lanes| {
        let agree = lanes.ballot(|it| it.0 == key) == u32::MAX;
        lanes.each().for_each(|lane| lanes[lane].1 = agree);
    });
    agree
}

/// The caller has to panic if it is not.
#[inline(always)]
#[track_caller]
pub(super) fn is_whole_warpgroup(key: u64) -> bool {
    match on_device() {
        true => intrinsic!("whole_warpgroup"(0u32, key) -> u32) != 0,
        false => cpu::is_unwinding() || cpu::meetings::roll_call(key),
    }
}

#[inline(always)]
#[track_caller]
pub(super) fn whole_warpgroup(key: u64) {
    assert!(
        is_whole_warpgroup(key),
        "all 128 threads of a warpgroup have to make this call together, with the same tiles"
    );
}

/// It is also the block's barrier.
#[inline(always)]
#[track_caller]
pub(super) fn whole_block(key: u64) {
    let is_whole = match on_device() {
        true => intrinsic!("whole_block"(0u32, key) -> u32) != 0,
        false => {
            let agrees = cpu::meetings::agrees_with_block(key, block_dim().x as u32);
            sync_threads_count(agrees) == block_dim().x || cpu::is_unwinding()
        }
    };
    assert!(
        is_whole,
        "all the threads of a block have to make this call together, on the same ring"
    );
}
