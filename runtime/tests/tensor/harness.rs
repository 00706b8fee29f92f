//! Runs each test on both CPU devices, and on a GPU that has what it needs.

use chevrons::prelude::*;
use chevrons::tensor::{Scalar, Tf32};
use chevrons::{Error, ErrorKind, Result};
use half::{bf16, f16};

/// Each function becomes two tests. The word before it names what a GPU must have.
macro_rules! everywhere {
    ($($need:ident fn $name:ident() $body:block)*) => {$(
        mod $name {
            use super::*;

            fn run(device: Device) -> chevrons::Result<()> {
                device.make_current();
                $body;
                device.synchronize()
            }

            #[test]
            fn on_the_cpu() {
                [Device::cpu(), Device::checked_cpu()].into_iter().try_for_each(run).unwrap();
            }

            #[test]
            #[ignore = "needs a GPU that has the feature"]
            fn $need() {
                run(Device::cuda(0).unwrap()).unwrap();
            }
        }
    )*};
}

/// A type that holds the small whole numbers, whose products and sums are then exact on every device.
pub trait Small: Scalar {
    const LEAST: i32 = -4;

    fn of(number: i32) -> Self;
    fn number(self) -> i32;
}

macro_rules! small {
    ($($ty:ty: $of:expr, $number:expr $(, $least:expr)?;)*) => {$(
        impl Small for $ty {
            $(const LEAST: i32 = $least;)?

            fn of(number: i32) -> $ty {
                $of(number as f32)
            }

            fn number(self) -> i32 {
                $number(self) as i32
            }
        }
    )*};
}
small! {
    f16: f16::from_f32, f16::to_f32;
    bf16: bf16::from_f32, bf16::to_f32;
    Tf32: Tf32::from_f32, Tf32::to_f32;
    f32: f32::from, f32::from;
    i32: |it| it as i32, i64::from;
    i8: |it| it as i8, i64::from;
    u8: |it| it as u8, i64::from, 200;
}
#[cfg(feature = "float8")]
small! {
    float8::F8E4M3: float8::F8E4M3::from_f32, |it: Self| it.to_f32();
    float8::F8E5M2: float8::F8E5M2::from_f32, |it: Self| it.to_f32();
}

pub fn random<T: Small>(len: usize, seed: u64) -> Result<(Vec<i32>, Buffer<T>)> {
    let mut numbers = fastrand::Rng::with_seed(seed);
    let numbers = Vec::from_iter((0..len).map(|_| T::LEAST + numbers.i32(0..9)));
    let buffer = Buffer::from_slice(&Vec::from_iter(numbers.iter().map(|&it| T::of(it))))?;
    Ok((numbers, buffer))
}

pub fn numbers<T: Small>(buffer: &Buffer<T>) -> Result<Vec<i32>> {
    Ok(buffer.to_vec()?.into_iter().map(T::number).collect())
}

/// The `m` by `n` product of matrices that are given by their elements.
pub fn product(
    [m, n, k]: [usize; 3],
    a: impl Fn(usize, usize) -> i32,
    b: impl Fn(usize, usize) -> i32,
) -> Vec<i32> {
    Vec::from_iter((0..m * n).map(|at| (0..k).map(|i| a(at / n, i) * b(i, at % n)).sum::<i32>()))
}

/// The error of a launch, which has this kind and these words.
#[track_caller]
pub fn failure(launched: Result<()>, kind: ErrorKind, words: &str) -> Error {
    let error = launched
        .and_then(|()| Device::current()?.synchronize())
        .unwrap_err();
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{:?}: {error}",
        error.kind()
    );
    error
}
