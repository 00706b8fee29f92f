//! `retain`, `partition` and `reduce_by_key` against `std`.

use crate::harness::assert_error;
use crate::{Affine, RUN, assert_same, everywhere, lengths, random};
use chevrons::prelude::*;

#[test]
fn kept_items_stay_in_order() {
    everywhere(|| {
        for len in lengths(&[32, 256, 2048], &[32, RUN]) {
            for limit in [0, 100, 40_000, 1 << 16] {
                let (values, keeps) = (Affine::<u16>::many(len), move |it: &Affine<u16>| {
                    u32::from(it.1) < limit
                });
                let (first, rest): (Vec<_>, Vec<_>) = values.iter().copied().partition(keeps);
                let mut buffer = Buffer::from_slice(&values)?;
                let mut other = buffer.try_clone()?;
                buffer.retain(keeps)?;
                assert_same(&buffer.to_vec()?, &first);
                assert_eq!(other.partition(keeps)?, first.len());
                assert_same(&other.to_vec()?, &[first, rest].concat());
            }
        }
        Ok(())
    });
}

#[test]
fn each_run_of_a_key_is_reduced_in_order() {
    everywhere(|| {
        let (mut random, then) = (random(), Affine::<u16>::then);
        for len in lengths(&[32, 2048, 4096], &[RUN]) {
            for rarity in [1, 5, 3000] {
                let mut key = 0u8;
                let mut next = |_| {
                    key = key.wrapping_add(u8::from(random.u32(..rarity) == 0));
                    key
                };
                let (keys, values) = (
                    Vec::from_iter((0..len).map(&mut next)),
                    Affine::<u16>::many(len),
                );
                let pairs = Vec::from_iter(keys.iter().copied().zip(values.iter().copied()));
                let total =
                    |run: &[(u8, _)]| (run[0].0, run.iter().map(|it| it.1).reduce(then).unwrap());
                let want: (Vec<_>, Vec<_>) = pairs.chunk_by(|a, b| a.0 == b.0).map(total).unzip();
                let got = Buffer::from_slice(&keys)?
                    .reduce_by_key(&Buffer::from_slice(&values)?, then)?;
                assert_same(&got.0.to_vec()?, &want.0);
                assert_same(&got.1.to_vec()?, &want.1);
            }
        }
        let (keys, values) = (
            Buffer::<u8>::zeroed(2)?,
            Buffer::from_slice(&Affine::<u16>::many(3))?,
        );
        assert_error(keys.reduce_by_key(&values, then), &["2 keys, but 3 values"]);
        Ok(())
    });
}
