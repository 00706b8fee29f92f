//! Launches `over` an extent, views, structs of arguments, the algorithms and futures.

mod arguments;
mod block;
mod failures;
#[cfg(all(feature = "bytemuck", feature = "ndarray"))]
mod features;
mod futures;
#[allow(unused, reason = "it is the kernel tests'")]
#[path = "../kernels/harness.rs"]
mod harness;
mod items;
mod large;
mod order;
mod philox;
mod reductions;
mod scans;
mod selections;
mod sorts;
mod views;

use chevrons::prelude::*;

/// Runs a test on the CPU, the checked device and every GPU.
fn everywhere(test: impl Fn() -> chevrons::Result<()>) {
    harness::on_each_device(&test);
    println!("on the checked device");
    Device::checked_cpu().make_current();
    test().unwrap_or_else(|error| panic!("on the checked device: {error}"));
}

/// `CHEVRONS_TEST_SEED` gives other inputs.
fn random() -> fastrand::Rng {
    let seed = std::env::var("CHEVRONS_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    fastrand::Rng::with_seed(seed)
}

/// The shortest lengths, and those on each side of where the current device divides its work: at
/// `tiles` on a GPU and the checked device, and at `runs` on the CPU.
fn lengths(tiles: &[usize], runs: &[usize]) -> Vec<usize> {
    let edges = if is_on_cpu() { runs } else { tiles };
    let around = edges.iter().flat_map(|&edge| [edge - 1, edge, edge + 1]);
    [0, 1, 2, 5].into_iter().chain(around).collect()
}

fn is_on_cpu() -> bool {
    Device::current().unwrap() == Device::cpu()
}

/// The items that a thread of the CPU takes.
const RUN: usize = 1 << 16;

/// `x -> a * x + b`. Composing these is associative, and does not commute. It is no `Element`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Affine<T>(T, T);

macro_rules! affine {
    ($($ty:ident)*) => {$(
        impl Affine<$ty> {
            fn then(self, next: Self) -> Self {
                Affine(self.0.wrapping_mul(next.0), self.1.wrapping_mul(next.0).wrapping_add(next.1))
            }

            /// An odd factor forgets nothing of what came before.
            fn many(len: usize) -> Vec<Self> {
                let mut random = random();
                Vec::from_iter((0..len).map(|_| Affine(random.$ty(..) | 1, random.$ty(..))))
            }
        }
    )*};
}
affine!(u16 u32 u64);

/// The same for each of `N` words, to make an item of any size.
fn then_all<const N: usize>(a: [Affine<u32>; N], b: [Affine<u32>; N]) -> [Affine<u32>; N] {
    std::array::from_fn(|at| a[at].then(b[at]))
}

fn many_arrays<const N: usize>(len: usize) -> Vec<[Affine<u32>; N]> {
    Affine::<u32>::many(len * N).as_chunks().0.to_vec()
}

/// Floats of both signs and many sizes, so that any other order of adding rounds differently.
fn floats(len: usize) -> Vec<f32> {
    let mut random = random();
    Vec::from_iter((0..len).map(|_| (random.f32() - 0.5) * 2f32.powi(random.i32(0..20))))
}

/// `assert_eq!` that shows only the first difference.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(got: &[T], want: &[T]) {
    assert_eq!(got.len(), want.len());
    if let Some(at) = got.iter().zip(want).position(|(got, want)| got != want) {
        panic!(
            "at {at} of {}: {:?}, and not {:?}",
            got.len(),
            got[at],
            want[at]
        );
    }
}
