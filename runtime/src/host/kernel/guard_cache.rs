//! A guard with its latest fit, so that it is evaluated only when a launch's numbers change.

use super::Numbers;
use crate::backend::Shape;
use chevrons_compiler::guard::{Fit, Guard, Input};
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

pub(super) struct GuardCache {
    guard: Guard,
    /// A sequence lock on the numbers: the fit's code in the low two bits, or `WRITING`, under a
    /// count of the changes.
    version: AtomicU64,
    // The numbers that were judged, which are all zero at first.
    shape: [Masked; 4],
    words: Pieces<u64>,
    halves: Pieces<u32>,
    bytes: Pieces<u8>,
}

const WRITING: u64 = 3;

fn code(fit: Fit) -> u64 {
    match fit {
        Fit::Tight => 0,
        Fit::Loose => 1,
        Fit::Wrong => 2,
    }
}

/// The bits of a number that matter, and their values.
struct Masked(u64, AtomicU64);

impl Masked {
    fn new(mask: u64) -> Masked {
        Masked(mask, AtomicU64::new(0))
    }

    #[inline(always)]
    fn difference(&self, number: u64) -> u64 {
        (number ^ self.1.load(Relaxed)) & self.0
    }
}

/// Integers of one width, each with its parameter and its offset in that.
#[derive(Default)]
struct Pieces<T>(Vec<(usize, usize, Masked)>, PhantomData<T>);

impl<T: Into<u64>> Pieces<T> {
    fn add(&mut self, parameter: usize, offset: usize, mask: u64) {
        self.0.push((parameter, offset, Masked::new(mask)));
    }

    #[inline(always)]
    fn equal(&self, numbers: Numbers<'_>) -> bool {
        self.0.iter().all(|(parameter, offset, latest)| {
            latest.difference(numbers.integer::<T>(*parameter, *offset)) == 0
        })
    }

    fn set(&self, numbers: Numbers<'_>) {
        for (parameter, offset, latest) in &self.0 {
            (latest.1).store(numbers.integer::<T>(*parameter, *offset), Relaxed);
        }
    }
}

#[inline(always)]
fn words_of(shape: &Shape) -> [u64; 4] {
    let ([a, b, c], [d, e, f]) = (shape.grid, shape.block);
    let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    [
        pair(a, b),
        pair(c, d),
        pair(e, f),
        shape.shared_bytes.into(),
    ]
}

impl GuardCache {
    pub fn new(guard: Guard) -> GuardCache {
        let mut mask = Shape {
            grid: [0; 3],
            block: [0; 3],
            shared_bytes: 0,
        };
        let (mut words, mut halves, mut single): (Pieces<_>, Pieces<_>, Pieces<_>) =
            Default::default();
        for &input in &guard.inputs {
            match input {
                Input::Grid(axis) => mask.grid[axis] = !0,
                Input::Block(axis) => mask.block[axis] = !0,
                Input::SharedBytes => mask.shared_bytes = !0,
                Input::Misalignment(parameter) => words.add(parameter, 0, 15),
                Input::Integer {
                    parameter,
                    offset,
                    bytes,
                    ..
                } => match bytes {
                    8 => words.add(parameter, offset, !0),
                    4 => halves.add(parameter, offset, !0),
                    _ => (offset..offset + bytes).for_each(|at| single.add(parameter, at, !0)),
                },
            }
        }
        GuardCache {
            version: AtomicU64::new(code(guard.fit(&[0; Guard::INPUTS]))),
            guard,
            shape: words_of(&mask).map(Masked::new),
            words,
            halves,
            bytes: single,
        }
    }

    /// Whether `fit` is the latest, and was found on these numbers.
    #[inline(always)]
    pub fn was(&self, fit: Fit, numbers: Numbers<'_>) -> bool {
        let version = self.version.load(Acquire);
        let mut difference = (version % 4) ^ code(fit);
        for (latest, word) in self.shape.iter().zip(words_of(numbers.shape)) {
            difference |= latest.difference(word);
        }
        let same = difference == 0
            && self.words.equal(numbers)
            && self.halves.equal(numbers)
            && self.bytes.equal(numbers);
        fence(Acquire);
        same && self.version.load(Relaxed) == version
    }

    pub fn fit(&self, numbers: Numbers<'_>) -> Fit {
        // This tells most variants of a kernel apart, and leaves the latest fit as it is.
        let differs = |&(input, value): &(Input, i128)| input.value(numbers.read(input)) != value;
        if self.guard.exact.iter().any(differs) {
            return Fit::Wrong;
        }
        let version = self.version.load(Relaxed);
        let mut all = [Fit::Tight, Fit::Loose, Fit::Wrong].into_iter();
        match all.find(|&fit| code(fit) == version % 4) {
            Some(fit) if self.was(fit, numbers) => fit,
            _ => self.judge(numbers, version),
        }
    }

    #[cold]
    fn judge(&self, numbers: Numbers<'_>, version: u64) -> Fit {
        let (fit, writing) = (numbers.fit(&self.guard), version | WRITING);
        let lock = || (self.version).compare_exchange(version, writing, Acquire, Relaxed);
        if version != writing && lock().is_ok() {
            fence(Release);
            for (latest, word) in self.shape.iter().zip(words_of(numbers.shape)) {
                latest.1.store(word, Relaxed);
            }
            self.words.set(numbers);
            self.halves.set(numbers);
            self.bytes.set(numbers);
            self.version.store(writing + 1 + code(fit), Release);
        }
        fit
    }
}
