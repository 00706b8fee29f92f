//! Scans against a plain loop.

use crate::{Affine, RUN, assert_same, everywhere, floats, lengths, many_arrays, then_all};
use chevrons::prelude::*;

fn agrees<T: Storable + PartialEq + std::fmt::Debug>(
    tiles: &[usize],
    many: fn(usize) -> Vec<T>,
    then: impl Fn(T, T) -> T + Value,
) {
    everywhere(|| {
        for len in lengths(tiles, &[RUN, 2 * RUN]) {
            let values = many(len + 1);
            let mut totals = values.clone();
            (1..=len).for_each(|at| totals[at] = then(totals[at - 1], totals[at]));

            let mut buffer = Buffer::from_slice(&values)?;
            buffer.slice_mut(1..).exclusive_scan(values[0], then)?;
            assert_same(&buffer.to_vec()?, &[&values[..1], &totals[..len]].concat());
            let mut buffer = Buffer::from_slice(&values[..len])?;
            buffer.inclusive_scan(then)?;
            assert_same(&buffer.to_vec()?, &totals[..len]);
        }
        Ok(())
    });
}

#[test]
fn an_operator_need_not_commute() {
    agrees(
        &[4, 128, 1024, 8192, 16384],
        Affine::<u16>::many,
        Affine::<u16>::then,
    );
    agrees(&[64, 512, 4096], Affine::<u32>::many, Affine::<u32>::then);
}

#[test]
fn items_may_be_of_any_size() {
    agrees(&[32, 256, 2048], Affine::<u64>::many, Affine::<u64>::then);
    agrees(&[256], many_arrays::<33>, then_all);
}

#[test]
fn tiles_look_back_over_groups_of_tiles() {
    agrees(
        &[64, 512, 32 * 512, 2 * 32 * 512 + 512],
        many_arrays::<3>,
        then_all,
    );
}

#[test]
fn floats_have_the_same_bits_on_every_run() {
    let values = floats(3 * 32 * 8192 + 5);
    let scanned = |device: Device| {
        let mut buffer = Buffer::from_slice(&values)?.to_device(device)?;
        buffer.inclusive_scan(|a, b| a + b)?;
        Ok::<_, chevrons::Error>(Vec::from_iter(
            buffer.to_vec()?.into_iter().map(f32::to_bits),
        ))
    };
    // The checked device has a GPU's tiles, and always finds the last group's prefix known.
    let want = [Device::checked_cpu(), Device::cpu()].map(|device| scanned(device).unwrap());
    for device in Device::all() {
        assert_same(
            &scanned(device).unwrap(),
            &want[usize::from(device == Device::cpu())],
        );
    }
}

#[test]
fn nothing_is_added_that_no_result_needs() {
    everywhere(|| {
        for len in lengths(&[4, 128, 1024, 8192], &[RUN]) {
            let mut values = vec![1u32; len];
            values
                .last_mut()
                .into_iter()
                .for_each(|last| *last = u32::MAX);
            let mut buffer = Buffer::from_slice(&values)?;
            buffer.exclusive_scan(0, |a, b| a.strict_add(b))?;
            assert_same(&buffer.to_vec()?, &Vec::from_iter(0..len as u32));
        }
        Ok(())
    });
}
