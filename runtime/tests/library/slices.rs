//! Slices and arrays.

use crate::code::{Code, ITEMS, Prefix, drain, note, pairs, prefixes, walk};
use crate::traits::{Generations, Keyed};
use chevrons::prelude::*;
use std::{array, slice};

fn read(xs: &[i32], n: usize) -> [i64; 26] {
    let (log, y) = (&mut 0, n as i32);
    let exact = xs.chunks_exact(n + 1);
    [
        (xs.is_empty(), (xs.first(), xs.last())).code(),
        (xs.get(n), xs.get(1..n)).code(),
        (xs.get(n..), xs.get(..=n)).code(),
        // SAFETY: the range is in bounds.
        unsafe { xs.get_unchecked(..n.min(xs.len())) }.code(),
        (xs.split_first(), xs.split_last()).code(),
        xs.split_at_checked(n).code(),
        (xs.first_chunk::<2>(), xs.as_chunks::<4>()).code(),
        xs.as_chunks::<2>().0.as_flattened().code(),
        (
            <[i32; 2]>::try_from(xs).ok(),
            <&[i32; 3]>::try_from(xs).ok(),
        )
            .code(),
        (xs.contains(&y), xs.starts_with(&[3, y])).code(),
        xs.ends_with(slice::from_ref(&y)).code(),
        (
            xs.binary_search(&y),
            xs.partition_point(|&x| note(log, x) < y),
        )
            .code(),
        xs.binary_search_by(|x| note(log, x).cmp(&y)).code(),
        xs.binary_search_by_key(&y, |x| x.abs()).code(),
        (xs.is_sorted(), xs.is_sorted_by(|a, b| a > b)).code(),
        xs.is_sorted_by_key(|x| -x).code(),
        walk(xs.iter(), 0b1110_0100),
        walk(xs.chunks(n + 1), 0b0110_0001),
        walk(xs.windows(n + 1), 0b1110_0001),
        xs.split_first_chunk::<2>().code(),
        xs.last_chunk::<3>().code(),
        drain(xs.split(|&x| note(log, x) <= 0)),
        drain(xs.split(|&x| note(log, x) == y).rev()),
        exact.remainder().code(),
        walk(exact, 0b0110_0001),
        *log,
    ]
}

fn write(xs: &mut [i32], case: u8, n: usize) -> i64 {
    let (mut log, mut other, y) = (0, [20, 21, 22], n as i32);
    match case {
        0 => xs.swap(n, 2),
        1 => xs.reverse(),
        2 => xs.rotate_left(n),
        3 => xs.rotate_right(n),
        4 => xs.split_at_mut(n).1.fill(y),
        5 => xs.fill_with(|| note(&mut log, y) + log as i32 % 7),
        6 => xs.copy_from_slice(&other),
        7 => xs.swap_with_slice(&mut other),
        8 => xs.copy_within(1..3, n),
        9 => xs.chunks_mut(n).for_each(|chunk| chunk.reverse()),
        10 => xs.chunks_exact_mut(n).for_each(|chunk| chunk[0] = 8),
        11 => xs.chunks_exact_mut(4).into_remainder().fill(y),
        12 => xs.iter_mut().step_by(2).for_each(|x| *x += y),
        13 => xs.sort(),
        14 => xs.sort_unstable(),
        15 => xs.sort_by(|a, b| note(&mut log, b).cmp(a)),
        16 => xs.sort_by_key(|x| note(&mut log, *x).abs()),
        17 => log = (xs.split_at(n), drain(xs.windows(n))).code(),
        18 => {
            let mut clones = [1, 2, 3].map(Generations);
            clones[1..].fill(Generations(y));
            clones[..n.min(3) / 2].clone_from_slice(&[Generations(y)]);
            log = clones.map(|clone| clone.0).code();
        }
        _ => {
            let mut bump = |x: Option<&mut i32>| _ = note(&mut log, x.map(|x| *x += 10).is_some());
            bump(xs.first_mut());
            bump(xs.last_mut());
            bump(xs.get_mut(n));
            bump(xs.split_first_mut().and_then(|(_, rest)| rest.first_mut()));
            bump(xs.split_last_mut().and_then(|(_, rest)| rest.last_mut()));
            bump(
                xs.split_at_mut_checked(n)
                    .and_then(|(head, _)| head.last_mut()),
            );
        }
    }
    (log, other).code()
}

#[test]
fn reading_agrees() {
    let mut sorted = ITEMS.map(i32::abs);
    sorted.sort();
    let slices = prefixes().into_iter().chain(pairs([sorted], 0..12));
    differential::check!(
        |((xs, len), n): (Prefix, usize)| -> [i64; 26] { read(&xs[..len], n) },
        pairs(slices, [0, 1, 2, 4, 5, 9, 12])
    );
}

#[test]
fn writing_agrees_and_panics_alike() {
    differential::check!(
        |((mut xs, len), (case, n)): (Prefix, (u8, usize))| -> (i64, [i32; 11]) {
            (write(&mut xs[..len], case, n), xs)
        },
        pairs(pairs([ITEMS], [0, 3, 11]), pairs(0..20, [0, 2, 10]))
    );
}

#[test]
fn arrays_agree() {
    differential::check!(
        |xs: [i32; 3]| -> [i64; 9] {
            let (log, mut copy, mut grid) = (&mut 0, xs, [[1, 2], [3, 4]]);
            let [first, .., last] = copy.each_mut();
            (*first, *last) = (*last, *first);
            copy.as_mut_slice()[1] += 1;
            slice::from_mut(&mut copy[0])[0] += 2;
            grid.as_flattened_mut()[2] = xs[0];
            for x in &mut copy {
                *x *= 2;
            }
            let triple: (i32, i32, i32) = xs.into();
            let empty: [i32; 0] = array::from_fn(|i| xs[i]);
            [
                xs.map(|x| note(log, x) > 0).code(),
                array::from_fn::<_, 4, _>(|i| note(log, i)).code(),
                (xs.each_ref(), xs.as_slice()).code(),
                (copy, grid).code(),
                walk(xs.into_iter(), 0b0000_1101),
                (triple.2, <[i32; 2]>::from((xs[1], 5))).code(),
                (empty, [(); 3].iter().count()).code(),
                drain(grid.iter().flatten()),
                *log,
            ]
        },
        [[1, -2, 3], [0, 0, 7]]
    );
}

#[test]
fn sorts_keep_the_order_of_equal_items() {
    differential::check!(
        |seed: u64| -> [i64; 4] {
            let item = |i: usize| Keyed((seed >> i) as i32 & 3, i as i32);
            let (mut short, mut long) = ([array::from_fn::<_, 20, _>(item); 3], [0; 50]);
            let log = &mut 0;
            short[0].sort_unstable();
            short[1].sort_unstable_by(|a, b| note(log, b).cmp(a));
            short[2].sort_unstable_by_key(|keyed| keyed.0 % 3);
            long.iter_mut().zip(0..).for_each(|(x, i)| *x = item(i).0);
            long.sort_unstable();
            let mut stable: [_; 50] = array::from_fn(item);
            stable.sort();
            [short.code(), long.code(), stable.code(), *log]
        },
        [0, 0x0123_4567_89AB_CDEF, 0x9E37_79B9_7F4A_7C15]
    );
}

/// Sorts by a key that ties, and tells the order of the items by their first words.
fn sorted<const WORDS: usize, const MOST: usize>(len: usize) -> u64 {
    let mut items = [[0u64; WORDS]; MOST];
    (0..len).for_each(|i| items[i][0] = (i * 7919 % 10_007) as u64);
    items[..len].sort_by_key(|item| item[0] % 61);
    (items[..len].iter()).fold(0, |all, item| all.wrapping_mul(31).wrapping_add(item[0]))
}

#[kernel]
fn sort_with<F: Fn(usize) -> u64>(sort: F, lengths: &[usize], out: SliceMut<u64>) {
    let i = thread_idx().x;
    out[i] = sort(lengths[i]);
}

#[test]
fn a_stable_sort_of_any_length_needs_no_heap() -> chevrons::Result<()> {
    fn check(sort: impl Fn(usize) -> u64 + Value, lengths: &[usize]) -> chevrons::Result<()> {
        let (all, mut out) = (Buffer::from_slice(lengths)?, Buffer::zeroed(lengths.len())?);
        launch!(sort_with<<<1, lengths.len()>>>(sort, &all, &mut out))?;
        let expected = Vec::from_iter(lengths.iter().copied().map(sort));
        assert_eq!(out.to_vec()?, expected, "on {}", Device::current()?);
        Ok(())
    }
    for device in Device::all() {
        device.make_current();
        // The scratch space holds 256 of the first items, and 48 of the second.
        check(
            sorted::<2, 1100>,
            &[0, 21, 256, 257, 512, 513, 768, 769, 1100],
        )?;
        check(sorted::<12, 200>, &[20, 21, 48, 96, 97, 144, 145, 200])?;
    }
    Ok(())
}
