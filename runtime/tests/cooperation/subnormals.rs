//! Atomic sums of floats are IEEE's, however small the numbers.

use crate::harness::on_each_device;
use chevrons::prelude::*;
use half::{bf16, f16};
use std::sync::atomic::Ordering;

/// Gives the old value and the sum, and then likewise for a difference and for shared memory.
#[kernel]
fn steps<T: AtomicValue>(pairs: &[[T; 2]], order: Ordering, out: SliceMut<[T; 6]>) {
    let (i, tile) = (global_idx().x, shared![T; 64]);
    if i < pairs.len() {
        let ([old, value], t) = (pairs[i], thread_idx().x);
        out[i] = [old; 6];
        tile[t] = old;
        out[i][0] = atomic!(out[i][1]).fetch_add(value, order);
        out[i][2] = atomic!(out[i][3]).fetch_sub(value, order);
        out[i][4] = tile.atomic(t).fetch_add(value, order);
        out[i][5] = tile[t];
    }
}

fn check_pairs<T: AtomicValue + std::ops::Sub<Output = T>>(values: &[T]) {
    let pairs = values
        .iter()
        .flat_map(|&a| values.iter().map(move |&b| [a, b]));
    let pairs = Vec::from_iter(pairs);
    on_each_device(|| {
        for order in [Relaxed, AcqRel] {
            let (given, mut out) = (Buffer::from_slice(&pairs)?, Buffer::zeroed(pairs.len())?);
            launch!(steps<<<pairs.len().div_ceil(64), 64>>>(&given, order, &mut out))?;
            for (&[a, b], found) in pairs.iter().zip(out.to_vec()?) {
                // The text tells the zeros apart, and no NaN from another.
                let expected = [a, a + b, a, a - b, a, a + b];
                assert_eq!(format!("{found:?}"), format!("{expected:?}"), "with {b:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn f32_sums_are_exact_on_both_sides_of_every_edge() {
    let mut random = fastrand::Rng::with_seed(1);
    // Zero, the least normal number, and the powers at which a subnormal stops mattering.
    let edges = [0u32, 1, 2, 23, 24, 25, 26, 27, 127, 255].map(|exponent| exponent << 23);
    let near = edges.map(|bits| [bits.saturating_sub(1), bits, bits + 1]);
    let bits = (near.into_iter().flatten()).chain((0..8).map(|_| random.u32(..28 << 23)));
    let values = bits.map(f32::from_bits).flat_map(|value| [value, -value]);
    check_pairs(&Vec::from_iter(values));
}

#[test]
fn other_widths_keep_their_subnormals() {
    let halves = [
        0, 1, 0x7f, 0x80, 0x3ff, 0x400, 0x8000, 0x8001, 0x8081, 0x8401,
    ];
    check_pairs(&halves.map(f16::from_bits));
    check_pairs(&halves.map(bf16::from_bits));
    check_pairs(&[0.0, -0.0, 5e-324, -1e-310, 3e-308, -f64::MIN_POSITIVE]);
}

#[test]
fn tiny_steps_from_many_threads_are_all_counted() {
    #[kernel]
    fn count(tiny: f32, cells: SliceMut<f32>) {
        cells.atomic(0).fetch_add(tiny, Relaxed);
        cells.atomic(0).fetch_add(0.0, Relaxed);
        cells
            .atomic(1)
            .fetch_max(tiny * global_idx().x as f32, Relaxed);
        cells
            .atomic(2)
            .fetch_min(-tiny * global_idx().x as f32, Relaxed);
    }

    on_each_device(|| {
        let mut cells = Buffer::zeroed(3)?;
        launch!(count<<<4, 64>>>(f32::from_bits(1), &mut cells))?;
        let bits = Vec::from_iter(cells.to_vec()?.into_iter().map(f32::to_bits));
        assert_eq!(bits, [256, 255, 1 << 31 | 255]);
        Ok(())
    });
}

#[kernel]
fn add_to_either(x: f32, sums: SliceMut<f32>) {
    let t = thread_idx().x;
    let view = if t == 0 { sums } else { shared![f32; 2] };
    view.atomic(t).fetch_add(x, Relaxed);
    sums[t] = view[t];
}

#[test]
fn a_sum_keeps_subnormals_in_memory_that_is_chosen_at_run_time() {
    on_each_device(|| {
        let (tiny, mut sums) = (f32::from_bits(3), Buffer::zeroed(2)?);
        launch!(add_to_either<<<1, 2>>>(tiny, &mut sums))?;
        assert_eq!(sums.to_vec()?, [tiny; 2]);
        Ok(())
    });
}
