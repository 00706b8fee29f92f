//! Sorts against those of `std`, which are stable.

use crate::{RUN, assert_same, everywhere, lengths, random};
use chevrons::prelude::*;
use half::f16;
use std::cmp::Reverse;

#[test]
fn integers_are_sorted_around_each_tile() {
    everywhere(|| {
        let mut random = random();
        for len in lengths(&[32, 512, 8192], &[RUN])
            .into_iter()
            .chain([4 * 8192 + 1])
        {
            // Some digits are the same in all keys, so that passes are skipped.
            let mask = [u32::MAX, 0xff00_ff0f, 0x0000_0700][len % 3];
            let mut values = Vec::from_iter((0..len).map(|_| random.u32(..) & mask));
            let mut buffer = Buffer::from_slice(&values)?;
            match len == 8193 {
                true => buffer.__sort_wide()?,
                false => buffer.sort()?,
            }
            values.sort();
            assert_same(&buffer.to_vec()?, &values);
        }
        Ok(())
    });
}

/// An item with a key that many share, and `N` words that tell it from those.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Item<const N: usize>(i16, [u32; N]);

fn items<const N: usize>(len: usize) -> Vec<Item<N>> {
    let mut random = random();
    Vec::from_iter((0..len).map(|at| Item(random.i16(-9..9) * 100, [at as u32; N])))
}

fn is_stable<const N: usize>(
    tiles: &[usize],
    sort: impl Fn(chevrons::BufferSliceMut<Item<N>>) -> chevrons::Result<()>,
) {
    everywhere(|| {
        let runs = if N == 1 { &[RUN, 4 * RUN][..] } else { &[] };
        for len in lengths(tiles, runs) {
            let mut values = items::<N>(len + 1);
            let mut buffer = Buffer::from_slice(&values)?;
            sort(buffer.slice_mut(1..))?;
            values[1..].sort_by_key(|item| item.0);
            assert_same(&buffer.to_vec()?, &values);
        }
        Ok(())
    });
}

#[test]
fn keys_that_tie_keep_their_order() {
    is_stable::<1>(&[4096], |mut items| items.sort_by_key(|item| item.0));
    is_stable::<3>(&[2048], |mut items| items.sort_by_key(|item| item.0));
}

#[test]
fn large_items_keep_their_order() {
    is_stable::<7>(&[1024], |mut items| items.sort_by_key(|item| item.0));
    is_stable::<8>(&[4096], |mut items| items.sort_by_key(|item| item.0));
}

#[test]
fn a_comparison_keeps_the_order_of_ties() {
    is_stable::<1>(&[2304, 2 * 2304], |mut items| {
        items.sort_by(|a, b| a.0.cmp(&b.0))
    });
    is_stable::<31>(&[160, 640], |mut items| items.sort_by(|a, b| a.0.cmp(&b.0)));
    is_stable::<200>(&[16], |mut items| items.sort_by(|a, b| a.0.cmp(&b.0)));
}

#[test]
fn every_kind_of_key_has_its_order() {
    everywhere(|| {
        let mut random = random();
        let odd = [
            f64::NAN,
            -f64::NAN,
            0.0,
            -0.0,
            f64::INFINITY,
            -1.5,
            1.5,
            -1e-310,
            2.0,
        ];
        let mut values = Vec::from_iter((0..300).map(|_| {
            let mut float = || odd[random.usize(..odd.len())];
            let (wide, narrow) = (float(), f16::from_f64(float()));
            let rest = (
                ['a', '\u{1f980}'][random.usize(..2)],
                [random.i8(-1..1), random.i8(..)],
            );
            (random.bool(), Reverse(narrow), wide, rest)
        }));
        let mut buffer = Buffer::from_slice(&values)?;
        buffer.sort()?;
        values.sort_by(|a, b| {
            let floats = b.1.0.total_cmp(&a.1.0).then(a.2.total_cmp(&b.2));
            a.0.cmp(&b.0).then(floats).then(a.3.cmp(&b.3))
        });
        let bits = |values: Vec<(bool, Reverse<f16>, f64, _)>| {
            Vec::from_iter(
                values
                    .iter()
                    .map(|it| (it.0, it.1.0.to_bits(), it.2.to_bits(), it.3)),
            )
        };
        assert_same(&bits(buffer.to_vec()?), &bits(values));
        Ok(())
    });
}
