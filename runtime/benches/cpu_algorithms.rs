//! A launch `over` items and the algorithms on the CPU device, against rayon and `std`, at two sizes.
//! `-- --small` leaves out the larger.
//!
//! Each figure is the best of several runs, which is the one least disturbed by other programs.

use chevrons::Result;
use chevrons::prelude::*;
use rayon::prelude::*;
use std::hint::black_box;
use std::time::Instant;

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

/// The milliseconds of the quickest `run`, each on a new `input`, and what the last left there.
fn quickest<I>(
    input: impl Fn() -> Result<I>,
    run: impl Fn(&mut I) -> Result<()>,
) -> Result<(f64, I)> {
    let (mut best, mut runs, began) = (f64::INFINITY, 0, Instant::now());
    loop {
        let mut input = input()?;
        let start = Instant::now();
        run(black_box(&mut input))?;
        (best, runs) = (best.min(start.elapsed().as_secs_f64() * 1e3), runs + 1);
        if runs == 10 || runs > 1 && began.elapsed().as_secs() > 2 {
            return Ok((best, input));
        }
    }
}

type OnHost<'a, T> = (&'a str, &'a dyn Fn(&mut [T]));

fn compare<T: Storable + PartialEq>(
    what: &str,
    values: &[T],
    ours: impl Fn(&mut Buffer<T>) -> Result<()>,
    others: &[OnHost<'_, T>],
) -> Result<()> {
    let (time, buffer) = quickest(|| Buffer::from_slice(values), ours)?;
    print!("{what} of {}M: {time:.2} ms", values.len() / 1_000_000);
    for (name, theirs) in others {
        let run = |values: &mut Vec<T>| {
            theirs(values);
            Ok(())
        };
        let (other, result) = quickest(|| Ok(values.to_vec()), run)?;
        assert!(buffer.to_vec()? == result, "the results differ");
        print!(", {:.2} times {name} ({other:.2} ms)", time / other);
    }
    println!();
    Ok(())
}

fn time_all(len: usize) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let keys = Vec::from_iter((0..len).map(|_| random.u32(..)));
    // Their sums are exact, in any order.
    let floats = Vec::from_iter(keys.iter().map(|key| (key % 3) as f32 - 1.0));
    let (x, total) = (Buffer::from_slice(&floats)?, floats.iter().sum::<f32>());
    compare(
        "saxpy over each",
        &floats,
        |y| launch!(saxpy<<<over(len)>>>(0.5, x.each(), y.each_mut())),
        &[("rayon", &|y| {
            y.par_iter_mut()
                .zip(&floats)
                .for_each(|(y, x)| *y += 0.5 * x)
        })],
    )?;
    compare(
        "sum in f32",
        &floats,
        |x| x.sum().map(|sum| assert_eq!(sum, total)),
        &[("rayon", &|x| assert_eq!(x.par_iter().sum::<f32>(), total))],
    )?;
    let total = keys.iter().copied().fold(0, u32::wrapping_add);
    compare(
        "sum in u32",
        &keys,
        |x| {
            x.reduce(0, u32::wrapping_add)
                .map(|sum| assert_eq!(sum, total))
        },
        &[("rayon", &|x| {
            assert_eq!(x.par_iter().copied().reduce(|| 0, u32::wrapping_add), total)
        })],
    )?;
    let scan = |x: &mut [u32]| {
        x.iter_mut().fold(0u32, |total, item| {
            *item = total.wrapping_add(*item);
            *item
        });
    };
    compare(
        "scan",
        &keys,
        |x| x.inclusive_scan(u32::wrapping_add),
        &[("a loop", &scan)],
    )?;
    let sorts: [OnHost<'_, u32>; 2] = [("rayon", &|x| x.par_sort()), ("std", &|x| x.sort())];
    compare("sort", &keys, Buffer::sort, &sorts)?;
    compare("sort_by", &keys, |x| x.sort_by(u32::cmp), &sorts)
}

fn main() -> Result<()> {
    Device::cpu().make_current();
    time_all(10_000_000)?;
    match std::env::args().any(|argument| argument == "--small") {
        true => Ok(()),
        false => time_all(100_000_000),
    }
}
