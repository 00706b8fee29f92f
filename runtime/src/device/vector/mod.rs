//! Aligned vectors.

mod cast;
mod extremes;
mod fused;
mod operators;
mod pairwise;

pub use cast::{AsScalars, AsVectors};
pub use fused::{Fma, fma};

use crate::Element;
use half::{bf16, f16};
use std::fmt;
use std::mem::MaybeUninit;

/// Repeats a statement for each lane. A loop would keep the vector in memory on a GPU, and a closure
/// would not pass on the caller's location.
macro_rules! each_lane {
    (|$lane:ident| $step:expr) => {
        each_lane!($lane, $step, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($lane:ident, $step:expr, $($number:literal)*) => {$(
        if $number < N {
            let $lane = $number % N;
            $step;
        }
    )*};
}
use each_lane;

/// `N` numbers that are aligned to their total size of up to 128 bits, so that a GPU moves them
/// with one instruction: CUDA's `float4`, `int2`, `half2` and the like.
///
/// It is indexed as an array is. Operators work lane by lane, with a vector or a number on the
/// right. [`AsVectors`] and the `as_vectors` of views and buffers see numbers as vectors.
///
/// Operators panic as the lanes' do, and `==` compares whole vectors. In a `#[kernel(unchecked)]`, a GPU does not
/// check the alignment for `as_vectors`.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn saxpy(a: f32, x: &[f32], y: SliceMut<f32>) {
///     let ((x4, x_tail), (y4, y_tail)) = (x.as_vectors::<4>(), y.as_vectors::<4>());
///     let i = global_idx().x;
///     if i < y4.len() {
///         y4[i] += x4[i] * a;
///     }
///     if i < y_tail.len() {
///         y_tail[i] += x_tail[i] * a;
///     }
/// }
///
/// let (x, mut y) = (Buffer::from_slice(&[1.0; 9])?, Buffer::from_slice(&[0.5; 9])?);
/// launch!(saxpy<<<1, 32>>>(2.0, &x, &mut y))?;
/// assert_eq!(y.slice(..8).as_vectors::<4>()?.to_vec()?, [Vector::splat(2.5); 2]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector<T: Lane<N>, const N: usize>([T; N], [T::Bits; 0]);

/// A number of which `N` make a [`Vector`]: `N` is 2, 4, 8 or 16, and they fit in 128 bits.
#[diagnostic::on_unimplemented(
    message = "there is no vector of {N} `{Self}`s",
    note = "a vector has 2, 4, 8 or 16 integers or floats, and at most 128 bits"
)]
pub trait Lane<const N: usize>: Element + Default + PartialEq + fmt::Debug + Packed<N> {}

mod sealed {
    pub trait Packed<const N: usize> {
        /// An integer with the size of the vector, which gives it its alignment.
        type Bits: Copy + Send + Sync + 'static;
    }
}
use sealed::Packed;

macro_rules! lanes {
    ($($($ty:ident)*: $sizes:tt)*) => {$($(lanes!(@ $ty $sizes);)*)*};
    (@ $ty:ident [$($count:literal $bits:ident),*]) => {$(
        #[diagnostic::do_not_recommend]
        impl Lane<$count> for $ty {}
        impl Packed<$count> for $ty {
            type Bits = $bits;
        }
    )*};
}
lanes! {
    u8 i8: [2 u16, 4 u32, 8 u64, 16 u128]
    u16 i16 f16 bf16: [2 u32, 4 u64, 8 u128]
    u32 i32 f32: [2 u64, 4 u128]
    u64 i64 f64: [2 u128]
}

const _: () = assert!(align_of::<Vector<f32, 4>>() == 16);

impl<T: Lane<N>, const N: usize> Vector<T, N> {
    /// The vector of these lanes.
    #[inline]
    pub const fn new(lanes: [T; N]) -> Self {
        Self(lanes, [])
    }

    /// The vector with `value` in every lane.
    #[inline]
    pub const fn splat(value: T) -> Self {
        // `[value; N]` is a loop, which would keep the vector in memory.
        let mut lanes = MaybeUninit::<[T; N]>::uninit();
        // SAFETY: each write is of a lane, and every lane is written.
        unsafe {
            each_lane!(|lane| lanes.as_mut_ptr().cast::<T>().add(lane).write(value));
            Self::new(lanes.assume_init())
        }
    }

    /// The lanes, as in `let [x, y, z, w] = v.to_array()`.
    #[inline]
    pub const fn to_array(self) -> [T; N] {
        self.0
    }

    /// The vector of what `f` makes of each lane.
    #[inline]
    pub fn map<U: Lane<N>, F: FnMut(T) -> U>(self, f: F) -> Vector<U, N> {
        Vector::new(self.0.map(f))
    }

    /// `self * a + b` in each lane, rounded once.
    #[inline]
    pub fn mul_add(self, a: Self, b: Self) -> Self
    where
        T: Fma,
    {
        fma(self, a, b)
    }
}

impl<T: Lane<N>, const N: usize> Default for Vector<T, N> {
    fn default() -> Self {
        Self::splat(T::default())
    }
}

impl<T: Lane<N>, const N: usize> PartialEq for Vector<T, N> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: Lane<N> + Eq, const N: usize> Eq for Vector<T, N> {}

impl<T: Lane<N>, const N: usize> fmt::Debug for Vector<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Vector").field(&self.0).finish()
    }
}

// SAFETY: all bits are valid.
#[diagnostic::do_not_recommend]
unsafe impl<T: Lane<N>, const N: usize> Element for Vector<T, N> {
    const ZERO_IS_VALID: bool = true;
}
