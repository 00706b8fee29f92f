//! One product that is under way while the warpgroup does something else.

use super::products::{Left, Products, hold};
use crate::device::groups::{is_unwinding, is_whole_warpgroup};
use crate::tensor::{Accumulator, Factor, FragmentSize, Multiplies, Right, Size, Sum};
use std::mem::ManuallyDrop;
use std::panic::Location;

/// A product that has been started. It borrows its factors, so their stages cannot be given back or
/// overwritten, and its sums are to be had only by waiting. To drop it also waits.
#[must_use = "the sums are lost unless this is waited for"]
pub struct Pending<S: Sum, const N: usize, A, B>
where
    Size<N>: FragmentSize,
{
    products: Products<'static, 'static, S, N>,
    factors: (A, B),
    /// A destructor does not know its caller's line.
    started: &'static Location<'static>,
}

/// Starts to add the product of `a` and `b` to `sums`.
///
/// # Panics
///
/// Unless all 128 threads of the warpgroup make this call, with the same tiles.
#[inline(always)]
#[track_caller]
pub fn mma<T, U, A, B, const K: usize, const N: usize>(
    sums: Accumulator<T::Sum, 16, N>,
    a: A,
    b: B,
) -> Pending<T::Sum, N, A, B>
where
    T: Multiplies<U>,
    U: Factor,
    A: Left<T, K>,
    B: Right<U, K, N>,
    Size<N>: FragmentSize,
{
    let mut products = Products::new(sums);
    products.start::<T, U, K, A, B>(a, b, true);
    products.commit();
    Pending {
        products,
        factors: (a, b),
        started: Location::caller(),
    }
}

/// Like [`mma`], with no sums to add to.
#[inline(always)]
#[track_caller]
pub fn product<T, U, A, B, const K: usize, const N: usize>(a: A, b: B) -> Pending<T::Sum, N, A, B>
where
    T: Multiplies<U>,
    U: Factor,
    A: Left<T, K>,
    B: Right<U, K, N>,
    Size<N>: FragmentSize,
{
    let mut products = Products::unheld(Accumulator::<_, 16, N>::zero());
    products.start::<T, U, K, A, B>(a, b, false);
    products.commit();
    Pending {
        products,
        factors: (a, b),
        started: Location::caller(),
    }
}

impl<S: Sum, const N: usize, A: super::products::sealed::Left, B> Pending<S, N, A, B>
where
    Size<N>: FragmentSize,
{
    /// Waits for the sums.
    ///
    /// # Panics
    ///
    /// Unless all 128 threads of the warpgroup make this call.
    #[inline(always)]
    #[track_caller]
    pub fn wait(self) -> Accumulator<S, 16, N> {
        self.finish::<0>()
    }

    /// Starts another [`mma`], and then waits for this one alone. The tensor cores so stay busy while the
    /// warpgroup works on these sums.
    #[inline(always)]
    #[track_caller]
    #[allow(clippy::type_complexity)]
    pub fn overlap<T, U, NextA, NextB, const K: usize, const NEXT: usize>(
        self,
        sums: Accumulator<T::Sum, 16, NEXT>,
        a: NextA,
        b: NextB,
    ) -> (Accumulator<S, 16, N>, Pending<T::Sum, NEXT, NextA, NextB>)
    where
        T: Multiplies<U>,
        U: Factor,
        NextA: Left<T, K>,
        NextB: Right<U, K, NEXT>,
        Size<NEXT>: FragmentSize,
    {
        let next = mma(sums, a, b);
        (self.finish::<1>(), next)
    }

    #[inline(always)]
    #[track_caller]
    fn finish<const LATER: usize>(self) -> Accumulator<S, 16, N> {
        let mut this = ManuallyDrop::new(self);
        this.products.wait_for::<LATER>();
        hold(&this.factors.0);
        this.products.sums()
    }
}

impl<S: Sum, const N: usize, A, B> Drop for Pending<S, N, A, B>
where
    Size<N>: FragmentSize,
{
    #[inline(always)]
    fn drop(&mut self) {
        if !is_unwinding() {
            let (file, line) = (self.started.file(), self.started.line());
            assert!(
                is_whole_warpgroup(0),
                "all 128 threads of a warpgroup have to drop the product from {file}:{line} together"
            );
            self.products.wait_for::<0>();
        }
    }
}
