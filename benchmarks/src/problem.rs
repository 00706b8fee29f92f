//! A kernel with its data, and the results that the host expects of it.

use crate::Result;
use crate::ports::Version;
use chevrons::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// The least that the kernel allows.
    #[cfg_attr(not(test), expect(dead_code))]
    Tiny,
    /// Several blocks, with whatever remainders the kernel allows.
    Awkward,
    /// Few enough threads to simulate, each with about as much to do as in the full problem.
    Modest,
    /// As in the reference's header.
    Full,
}

impl Size {
    pub fn pick<T>(self, tiny: T, awkward: T, modest: T, full: T) -> T {
        match self {
            Size::Tiny => tiny,
            Size::Awkward => awkward,
            Size::Modest => modest,
            Size::Full => full,
        }
    }

    /// The grid of a kernel that strides over its data.
    pub fn blocks(self, per_multiprocessor: usize) -> Result<usize> {
        let multiprocessors = Device::current()?.properties()?.multiprocessors;
        Ok(self.pick(1, 3, 2, per_multiprocessor * multiprocessors))
    }
}

/// What limits a kernel's speed.
#[derive(Clone, Copy)]
pub enum Work {
    /// Each input read once, and each output written once.
    Bytes(usize),
    Flops(usize),
    Unknown,
}

pub trait Problem: Send {
    fn work(&self) -> Work;

    /// Queues whatever makes the next launch do the same work as the first.
    fn reset(&mut self) -> Result;

    /// Queues one launch.
    fn launch(&mut self, version: Version) -> Result;

    /// Launches with a fresh output, and compares that with the host's.
    fn check(&mut self, version: Version) -> Result;
}

/// What a kernel's output holds before and after a launch.
pub struct Output<T> {
    pub before: Vec<T>,
    /// Every `step`th element, where all of them would take the host too long.
    pub after: Vec<T>,
    pub step: usize,
    /// The error allowed, as a fraction of the mean magnitude or the element's own if larger.
    pub tolerance: f64,
    /// The elements that may come in any order.
    pub unordered: Range<usize>,
    /// Whether a launch would do other work if it found `after` in place of `before`.
    pub changes_the_work: bool,
}

impl<T: Element + Into<f64>> Output<T> {
    pub fn exact(before: Vec<T>, after: impl IntoIterator<Item = T>) -> Self {
        Self::near(before, after, 0.0)
    }

    pub fn near(before: Vec<T>, after: impl IntoIterator<Item = T>, tolerance: f64) -> Self {
        let (after, step) = (after.into_iter().collect(), 1);
        Output {
            before,
            after,
            step,
            tolerance,
            unordered: 0..0,
            changes_the_work: false,
        }
    }

    pub fn of(
        self,
        work: Work,
        launch: impl FnMut(Version, &mut Buffer<T>) -> chevrons::Result<()> + Send + 'static,
    ) -> Result<Box<dyn Problem>> {
        let buffer = Buffer::zeroed(self.before.len())?;
        let before = self
            .changes_the_work
            .then(|| Buffer::from_slice(&self.before));
        Ok(Box::new(Prepared {
            before: before.transpose()?,
            output: self,
            buffer,
            work,
            launch,
        }))
    }

    fn sorted<'a>(&self, elements: &'a [T]) -> Cow<'a, [T]> {
        let mut elements = Cow::from(elements);
        if !self.unordered.is_empty() {
            let part = &mut elements.to_mut()[self.unordered.clone()];
            part.sort_by(|&a, &b| a.into().total_cmp(&b.into()));
        }
        elements
    }

    fn compare(&self, got: &[T]) -> Result {
        assert_eq!(self.after.len(), got.len().div_ceil(self.step));
        if let Some(index) = got.iter().position(|&value| value.into().is_nan()) {
            return Err(format!("element {index} is NaN, or was never written").into());
        }
        let (got, after) = (self.sorted(got), self.sorted(&self.after));
        let magnitudes = after.iter().map(|&value| value.into().abs());
        let mean = magnitudes.sum::<f64>() / self.after.len() as f64;
        for (index, &wanted) in (0..).step_by(self.step).zip(after.iter()) {
            let (got, wanted): (f64, f64) = (got[index].into(), wanted.into());
            if (got - wanted).abs() > self.tolerance * mean.max(wanted.abs()) {
                return Err(format!("element {index} is {got}, and should be {wanted}").into());
            }
        }
        Ok(())
    }
}

impl Output<f32> {
    /// An output that is written in full, of which the host computes every `step`th element.
    pub fn sampled(len: usize, step: usize, element: impl Fn(usize) -> f64) -> Self {
        let after = (0..len).step_by(step).map(|index| element(index) as f32);
        Output {
            step,
            ..Self::near(unwritten(len), after, 1e-4)
        }
    }
}

struct Prepared<T, F> {
    output: Output<T>,
    buffer: Buffer<T>,
    before: Option<Buffer<T>>,
    work: Work,
    launch: F,
}

impl<T, F> Problem for Prepared<T, F>
where
    T: Element + Into<f64>,
    F: FnMut(Version, &mut Buffer<T>) -> chevrons::Result<()> + Send,
{
    fn work(&self) -> Work {
        self.work
    }

    fn reset(&mut self) -> Result {
        let mut before = self.before.iter();
        Ok(before.try_for_each(|before| self.buffer.copy_from(before))?)
    }

    fn launch(&mut self, version: Version) -> Result {
        Ok((self.launch)(version, &mut self.buffer)?)
    }

    fn check(&mut self, version: Version) -> Result {
        self.buffer.copy_from_slice(&self.output.before)?;
        self.launch(version)?;
        self.output.compare(&self.buffer.to_vec()?)
    }
}

pub fn unwritten(len: usize) -> Vec<f32> {
    vec![f32::NAN; len]
}

/// Random numbers from -1 to 1. A GPU can be faster on zeros than on real data.
pub fn random(len: usize, seed: u64) -> Vec<f32> {
    let mut source = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| source.f32() * 2.0 - 1.0).collect()
}

#[test]
fn a_wrong_or_unwritten_element_is_found() {
    let output = Output::sampled(4, 2, |index| index as f64);
    assert!(output.compare(&[0.00005, 9.0, 2.0, 9.0]).is_ok());
    assert!(output.compare(&[0.0, 1.0, 2.001, 3.0]).is_err());
    assert!(output.compare(&[0.0, 1.0, 2.0, f32::NAN]).is_err());
    let exact = Output::exact(vec![0], [u32::MAX]);
    assert!(exact.compare(&[u32::MAX - 1]).is_err());
}

#[test]
fn only_the_unordered_elements_may_move() {
    let output = Output {
        unordered: 1..3,
        ..Output::exact(vec![0u32; 3], [5, 7, 6])
    };
    assert!(output.compare(&[5, 6, 7]).is_ok());
    assert!(output.compare(&[6, 5, 7]).is_err());
    assert!(output.compare(&[5, 6, 6]).is_err());
}
