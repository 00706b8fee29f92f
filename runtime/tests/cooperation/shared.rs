//! Shared memory that is not zeroed, or that holds several types.

use crate::harness::{assert_error, line_of, on_each_device};
use chevrons::prelude::*;

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum NeverZero {
    One = 1,
    Two,
}

#[kernel]
fn unzeroed(values: SliceMut<(NeverZero, usize)>) {
    // SAFETY: each element that is read after the barrier is written before it.
    let (kinds, numbers) = unsafe { (shared_uninit![NeverZero; 2], shared_uninit![usize]) };
    let (t, zeroed) = (thread_idx().x, shared![usize; 2]);
    (kinds[t], numbers[t]) = values[global_idx().x];
    zeroed[t] += numbers.len();
    sync_threads();
    values[global_idx().x] = (kinds[1 - t], numbers[1 - t] + zeroed[1 - t]);
}

#[test]
fn only_shared_uninit_skips_the_zeroing() {
    use NeverZero::*;
    let source = kernel_of!(unzeroed).cuda_source().unwrap();
    // It is in the quick copy and in the checked one.
    assert_eq!(source.matches("chevrons::clear<").count(), 2, "{source}");
    on_each_device(|| {
        let mut values = Buffer::from_slice(&[(One, 10), (Two, 20), (Two, 30), (One, 40)])?;
        launch!(unzeroed<<<2, 2, 24>>>(&mut values))?;
        assert_eq!(
            values.to_vec()?,
            [(Two, 23), (One, 13), (One, 43), (Two, 33)]
        );
        Ok(())
    });
}

#[kernel]
fn carve(len: usize, out: SliceMut<(u16, [f64; 2], usize)>) {
    let t = thread_idx().x;
    let (keys, rest) = shared![u8].split_as::<u16>(3);
    let (pairs, rest) = rest.split_as::<[f64; 2]>(len); // <carve>
    keys[t] += t as u16 + 1;
    pairs[t][1] += t as f64;
    sync_threads();
    out[t] = (keys[2 - t], pairs[2 - t], rest.len());
}

#[test]
fn dynamic_memory_splits_into_zeroed_views_of_several_types() {
    on_each_device(|| {
        let mut out = Buffer::zeroed(3)?;
        for spare in [0, 5] {
            launch!(carve<<<1, 3, 16 + 48 + spare>>>(3, &mut out))?;
            assert_eq!(
                out.to_vec()?,
                [2, 1, 0].map(|t| (t + 1, [0.0, t.into()], spare))
            );
        }
        for (len, bytes, left) in [(3, 63, 47), (1 << 60, 64, 48), (1, 6, 0)] {
            launch!(carve<<<1, 3, bytes>>>(len, &mut out))?;
            let message = format!("{len} elements of 16 bytes do not fit in {left} bytes");
            assert_error(out.to_vec(), &[&message, &line_of!("shared.rs", "carve")]);
        }
        Ok(())
    });
}

#[kernel]
fn overlap(start: usize, out: SliceMut<u32>) {
    let bytes = shared![u8].slice(start..);
    let (floats, words) = (bytes.split_as::<f32>(1).0, bytes.split_as::<u32>(1).0);
    words[0] = 1;
    floats[out[0] as usize] = 2.0;
    out[0] = words[0];
}

#[test]
fn views_of_the_same_bytes_see_each_others_writes() {
    on_each_device(|| {
        let mut out = Buffer::zeroed(1)?;
        launch!(overlap<<<1, 1, 16>>>(4, &mut out))?;
        assert_eq!(out.to_vec()?, [2f32.to_bits()]);
        launch!(overlap<<<1, 1, 16>>>(2, &mut out))?;
        assert_error(out.to_vec(), &["do not start at a multiple of 4"]);
        Ok(())
    });
}
