//! A `SliceMut` that may be `__restrict__` keeps every load and store. Some of these go wrong only
//! in code for compute capabilities below 10.0.

use crate::harness::{assert_error, on_each_device};
use chevrons::prelude::*;

#[inline(never)]
fn either<T>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

#[kernel]
fn chosen(first: bool, y: SliceMut<u32>, z: SliceMut<u32>) {
    let view = if first { y } else { z };
    y[0] = 5;
    view[0] += 1;
    y[1] = y[0];
    let view = if first { y } else { y.slice(1..) };
    y[2] = 5;
    view[2] += 1;
    y[4] = y[2];
    y[5] = 5;
    either(first, y, z)[5] += 1;
    y[6] = y[5];
}

#[test]
fn a_view_that_is_chosen_as_the_kernel_runs_is_still_its_buffer() {
    on_each_device(|| {
        for (first, expected) in [
            (true, [6, 6, 6, 0, 6, 6, 6]),
            (false, [5, 5, 5, 1, 5, 5, 5]),
        ] {
            let (mut y, mut z) = (Buffer::zeroed(7)?, Buffer::zeroed(7)?);
            launch!(chosen<<<1, 1>>>(first, &mut y, &mut z))?;
            assert_eq!(y.to_vec()?, expected);
        }
        Ok(())
    });
}

#[kernel]
fn ping_pong(rounds: u32, y: SliceMut<u32>, z: SliceMut<u32>) {
    let (mut from, mut to) = (y, z);
    y[0] = 1;
    for _ in 0..rounds {
        to[0] = from[0] * 2;
        std::mem::swap(&mut from, &mut to);
    }
    y[1] = y[0];
}

#[test]
fn views_that_change_places_are_still_their_buffers() {
    on_each_device(|| {
        let (mut y, mut z) = (Buffer::zeroed(2)?, Buffer::zeroed(2)?);
        launch!(ping_pong<<<1, 1>>>(4, &mut y, &mut z))?;
        assert_eq!(y.to_vec()?, [16, 16]);
        Ok(())
    });
}

#[inline(never)]
fn hundred_over(by: u32) -> u32 {
    100 / by
}

#[kernel]
fn sum_of(divide: impl Fn(u32) -> u32, x: &[u32], y: SliceMut<u32>) {
    y[0] = 1;
    for &by in x {
        y[0] += divide(by);
    }
}

#[test]
fn stores_before_a_panic_are_made_though_later_ones_would_replace_them() {
    on_each_device(|| {
        for (x, expected) in [(&[0][..], 1), (&[1, 2, 4, 5, 10, 0, 1, 1], 206)] {
            let (x, mut y) = (Buffer::from_slice(x)?, Buffer::zeroed(1)?);
            launch!(sum_of<<<1, 1>>>(hundred_over, &x, &mut y))?;
            assert_error(y.to_vec(), &["divide by zero"]);
            assert_eq!(y.to_vec()?, [expected]);
            y.fill(0)?;
            launch!(sum_of<<<1, 1>>>(|by: u32| 100 / by, &x, &mut y))?;
            assert_error(y.to_vec(), &["divide by zero"]);
            assert_eq!(y.to_vec()?, [expected]);
        }
        Ok(())
    });
}
