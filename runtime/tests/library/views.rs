//! The methods of `SliceMut`. They run only in kernels, so a slice gives the expected values.

use crate::code::{Code, ITEMS, drain, walk};
use chevrons::prelude::*;

#[kernel]
fn rearrange(values: SliceMut<i32>, mid: usize, other: usize, codes: SliceMut<i64>) {
    let (head, tail) = values.split_at(mid);
    head.fill(tail.iter().sum());
    values.swap(1, other);
    codes[0] = (values.get(mid), head.get(mid)).code();
    codes[1] = drain(values.slice(..=other)) ^ drain(&tail);
    codes[2] = walk(tail.iter(), 0b1110_0100);
    // The iterator sees what the loop has written.
    for (i, value) in values.iter().enumerate().take(3) {
        values[i + 1] += value;
    }
}

fn expected(mid: usize, other: usize) -> (Vec<i32>, Vec<i64>) {
    let mut values = ITEMS;
    let (head, tail) = values.split_at_mut(mid);
    head.fill(tail.iter().sum());
    values.swap(1, other);
    let codes = vec![
        (values.get(mid), None::<i32>).code(),
        drain(&values[..=other]) ^ drain(&values[mid..]),
        walk(values[mid..].iter(), 0b1110_0100),
    ];
    (0..3).for_each(|i| values[i + 1] += values[i]);
    (values.into(), codes)
}

fn run(mid: usize, other: usize) -> chevrons::Result<(Vec<i32>, Vec<i64>)> {
    let (mut values, mut codes) = (Buffer::from_slice(&ITEMS)?, Buffer::zeroed(3)?);
    launch!(rearrange<<<1, 1>>>(&mut values, mid, other, &mut codes))?;
    Ok((values.to_vec()?, codes.to_vec()?))
}

#[test]
fn a_view_does_what_a_slice_does() {
    for device in Device::all() {
        device.make_current();
        for (mid, other) in [(0, 1), (3, 10), (9, 0), (11, 5)] {
            assert_eq!(
                run(mid, other).unwrap(),
                expected(mid, other),
                "on {device}"
            );
        }
        let outside = "index out of bounds: the len is 11 but the index is 11";
        for (mid, other, message) in [(12, 0, "mid > len"), (0, 11, outside)] {
            let error = run(mid, other).unwrap_err().to_string();
            assert!(
                error.contains(message) && error.contains(file!()),
                "on {device}: {error}"
            );
        }
    }
}
