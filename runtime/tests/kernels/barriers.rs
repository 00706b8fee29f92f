//! Shared memory and `sync_threads`.

use crate::harness::{assert_error, on_each_device};
use chevrons::prelude::*;

/// Each thread reads, after a barrier, what its neighbour wrote to an element that it had read
/// before. Were `values` `__restrict__`, NVRTC would reuse the earlier value.
#[kernel]
fn neighbours(values: SliceMut<u32>, out: SliceMut<u32>) {
    let t = thread_idx().x;
    let before = values[0];
    sync_threads();
    if t == 1 {
        values[0] = before + 5;
    }
    sync_threads();
    out[t] = values[0] * 100 + before;
}

#[test]
fn a_view_is_read_again_after_a_barrier() {
    let source = kernel_of!(neighbours).cuda_source().unwrap();
    assert!(!source.contains("__restrict__"), "{source}");
    on_each_device(|| {
        let (mut values, mut out) = (Buffer::from_slice(&[1])?, Buffer::zeroed(64)?);
        launch!(neighbours<<<1, 64>>>(&mut values, &mut out))?;
        assert_eq!(out.to_vec()?, [601; 64]);
        Ok(())
    });
}

#[kernel]
fn sum_of_the_living(stop: usize, out: SliceMut<usize>) {
    let (t, partial) = (thread_idx().x, shared![usize; 70]);
    if t % 3 == 2 {
        return;
    }
    assert!(t != stop);
    partial[t] = t;
    sync_threads();
    for i in 0..partial.len() {
        out[t] += partial[i];
    }
}

#[test]
fn threads_that_return_or_panic_hold_up_no_barrier() {
    on_each_device(|| {
        let total: usize = (0..70).filter(|t| t % 3 != 2).sum();
        let mut out = Buffer::zeroed(70)?;
        launch!(sum_of_the_living<<<1, 70>>>(99, &mut out))?;
        assert_eq!(out.to_vec()?[..3], [total, total, 0]);

        let mut out = Buffer::zeroed(70)?;
        launch!(sum_of_the_living<<<1, 70>>>(33, &mut out))?;
        assert_error(out.to_vec(), &["assertion failed: t != stop"]);
        assert_eq!(out.to_vec()?[33..35], [0, total - 33]);
        Ok(())
    });
}

#[device]
fn count<const KEY: u8>() -> u8 {
    let calls = shared![u8; 1];
    calls[0] += 1;
    calls[0]
}

#[kernel(name = "clear")]
fn sites(out: SliceMut<[u8; 4]>) {
    let own = shared![u8; 3];
    out[block_idx().x] = [count::<0>(), count::<0>(), count::<1>(), own[2]];
    own[2] = 9;
}

#[test]
fn shared_memory_is_zeroed_for_each_site_block_and_instantiation() {
    on_each_device(|| {
        let mut out = Buffer::zeroed(20)?;
        launch!(sites<<<20, 1>>>(&mut out))?;
        assert_eq!(out.to_vec()?, [[1, 2, 1, 0]; 20]);
        Ok(())
    });
}

#[kernel]
fn rotate(values: SliceMut<u64>) {
    let (odd, staged, t) = (shared![u8; 3], shared![u64], thread_idx().x);
    staged[t] += values[t];
    sync_threads();
    values[t] = staged[(t + 1) % staged.len()] + odd[0] as u64;
}

#[test]
fn the_launch_sizes_shared_memory() {
    on_each_device(|| {
        let mut values = Buffer::from_slice(&[1, 2, 3])?;
        launch!(rotate<<<1, 3, 24>>>(&mut values))?;
        assert_eq!(values.to_vec()?, [2, 3, 1]);
        launch!(rotate<<<1, 3, 60 * 1024>>>(&mut values))?;
        assert_eq!(values.to_vec()?, [3, 1, 0]);
        Ok(())
    });
}
