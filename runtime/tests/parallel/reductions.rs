//! Reductions and histograms against `std`.

use crate::{Affine, RUN, everywhere, floats, lengths, many_arrays, random, then_all};
use chevrons::prelude::*;

fn agrees<T: Storable + PartialEq + std::fmt::Debug>(
    tiles: &[usize],
    many: fn(usize) -> Vec<T>,
    then: impl Fn(T, T) -> T + Value,
) {
    everywhere(|| {
        for len in lengths(tiles, &[32, RUN]) {
            let values = many(len + 1);
            // The part is not aligned for wide loads.
            let got = Buffer::from_slice(&values)?
                .slice(1..)
                .reduce(values[0], then)?;
            assert_eq!(Some(got), values.into_iter().reduce(then), "of {len}");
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
    agrees(&[64, 512], many_arrays::<3>, then_all);
    // The last of these has three levels.
    agrees(&[256, 256 * 256], many_arrays::<9>, then_all);
    agrees(&[32, 1024], many_arrays::<33>, then_all);
}

fn pairwise(values: &[f32]) -> f32 {
    match values.len().next_power_of_two() / 2 {
        0 => values[0],
        half => pairwise(&values[..half]) + pairwise(&values[half..]),
    }
}

#[test]
fn a_sum_of_floats_has_the_same_bits_on_every_device() {
    everywhere(|| {
        for len in [1, 3, 100, 8191, 8192, 3 * 8192 + 1500, 2 * RUN + 77] {
            let values = floats(len);
            let got = Buffer::from_slice(&values)?.sum()?;
            assert_eq!(got.to_bits(), pairwise(&values).to_bits(), "of {len}");
        }
        let nothing = Buffer::<f32>::zeroed(0)?.sum()?;
        assert_eq!(
            nothing.to_bits(),
            std::iter::empty::<f32>().sum::<f32>().to_bits()
        );
        Ok(())
    });
}

#[test]
fn extremes_are_those_of_std_and_pass_over_nans() {
    everywhere(|| {
        let mut random = random();
        for len in lengths(&[2048, 8192], &[RUN]) {
            let pick = |_| [f32::NAN, 0.0, -0.0, 3.0, 2.0][random.usize(..5)];
            let values = Vec::from_iter((0..len).map(pick));
            let buffer = Buffer::from_slice(&values)?;
            let numbers = || (0..len).filter(|&at| !values[at].is_nan());
            let order = |a: &usize, b: &usize| values[*a].partial_cmp(&values[*b]).unwrap();
            let least = numbers().min_by(order).or((0..len).next());
            let greatest = numbers().max_by(order).or(len.checked_sub(1));
            assert_eq!(
                (buffer.position_min()?, buffer.position_max()?),
                (least, greatest)
            );
            let want = [least, greatest].map(|at| at.map(|at| values[at].to_bits()));
            assert_eq!(
                [buffer.min()?, buffer.max()?].map(|it| it.map(f32::to_bits)),
                want
            );
        }
        Ok(())
    });
}

#[test]
fn maps_and_histograms_are_those_of_std() {
    everywhere(|| {
        let mut random = random();
        for len in lengths(&[256, 4096], &[RUN]) {
            let values = Vec::from_iter((0..len).map(|_| random.u16(..)));
            let (buffer, square) = (Buffer::from_slice(&values)?, |x: &u16| u64::from(*x).pow(2));
            crate::assert_same(
                &buffer.map(square)?.to_vec()?,
                &Vec::from_iter(values.iter().map(square)),
            );
            let total = buffer.map_reduce(square, 5, |a, b| a + b)?;
            assert_eq!(total, 5 + values.iter().map(square).sum::<u64>());
            for bins in [1, 300, 8193] {
                let mut want = vec![0; bins];
                values
                    .iter()
                    .for_each(|&x| want[usize::from(x) % bins] += 1);
                let counts = buffer.histogram(bins, move |&x| usize::from(x) % bins)?;
                crate::assert_same(&counts.to_vec()?, &want);
            }
        }
        Ok(())
    });
}

#[test]
fn an_item_of_a_kibibyte_fits_in_a_threads_memory() {
    #[derive(Clone, Copy)]
    #[repr(align(1024))]
    struct Large(u32);
    everywhere(|| {
        let buffer = Buffer::from_slice(&Vec::from_iter((1..=33).map(Large)))?;
        assert_eq!(buffer.reduce(Large(0), |a, b| Large(a.0 + b.0))?.0, 561);
        Ok(())
    });
}
