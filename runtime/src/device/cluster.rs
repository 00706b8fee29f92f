//! Blocks that run at the same time, and can reach each other's shared memory.
//!
//! `#[kernel(cluster = 2)]` makes a cluster of each two neighbouring blocks along `x`, and needs
//! [`Feature::Clusters`](crate::Feature). Every block of a cluster has begun before any thread runs, and
//! its shared memory stays until the cluster's last thread has returned or panicked.
//! A cluster has up to 8 blocks, and its kernel cannot use [`sync_grid`](crate::sync_grid).
//!
//! ```
//! use chevrons::prelude::*;
//!
//! #[kernel(cluster = 2)]
//! fn swap(values: SliceMut<u32>) {
//!     let own = shared![u32; 1];
//!     own[0] = values[block_idx().x];
//!     cluster::sync();
//!     let other: SliceMut<u32> = cluster::map(own, 1 - cluster::rank());
//!     values[block_idx().x] = other[0];
//! }
//!
//! if Device::current()?.supports(Feature::Clusters) {
//!     let mut values = Buffer::from_slice(&[1, 2, 3, 4])?;
//!     launch!(swap<<<4, 1>>>(&mut values))?;
//!     assert_eq!(values.to_vec()?, [2, 1, 4, 3]);
//! }
//! # Ok::<(), chevrons::Error>(())
//! ```

use super::marker::{intrinsic, on_device};
use crate::backend::cpu;
use crate::{SliceMut, block_idx};

/// The number of blocks in a cluster, which is a constant on a GPU.
#[inline]
#[track_caller]
pub fn size() -> usize {
    match on_device() {
        true => intrinsic!(pure "cluster_size"(0u32) -> u32) as usize,
        false => cpu::common::cluster_size(),
    }
}

/// The block's place in its cluster.
#[inline]
#[track_caller]
pub fn rank() -> usize {
    block_idx().x % size()
}

/// Waits until every live thread of the cluster has called this, and makes their writes visible to
/// each other.
#[inline]
#[track_caller]
pub fn sync() {
    match on_device() {
        true => intrinsic!("cluster_barrier"()),
        false => cpu::meetings::cluster_barrier(),
    }
}

#[inline(always)]
#[track_caller]
pub(super) fn check_rank(block: usize) {
    assert!(
        block < size(),
        "there is no block {block} in a cluster of {}",
        size()
    );
}

/// The same part of the shared memory of the block at rank `block`.
///
/// # Panics
///
/// If there is no such block, or if `own` has elements that are not in this block's shared memory.
#[inline]
#[track_caller]
pub fn map<T>(own: SliceMut<'_, T>, block: usize) -> SliceMut<'_, T> {
    check_rank(block);
    if own.is_empty() || size_of::<T>() == 0 {
        return own;
    }
    let start = own.as_ptr().cast::<u8>();
    let mapped = match on_device() {
        true if intrinsic!(pure "is_shared"(start) -> u32) == 0 => None,
        true => Some(intrinsic!("map_shared"(start, block as u32) -> *mut u8)),
        false => cpu::common::map_shared(start, block),
    };
    let Some(mapped) = mapped else {
        panic!("only this block's own shared memory has a counterpart in another block");
    };
    // SAFETY: every block of the launch has the same arrays, and they last as long as the cluster.
    unsafe { SliceMut::from_raw(mapped.cast(), own.len()) }
}
