//! What the copy of a body is written with. None of it ever runs: it exists to be type-checked.

use super::{Callable, Recorder};
use std::marker::PhantomData;

/// Ends the live part of a block. rustc infers the types of what follows, but neither
/// borrow-checks nor compiles it.
pub fn stop() -> ! {
    unreachable!("code that exists only for its types was run")
}

/// A value of whatever type is wanted.
pub fn any<T>() -> T {
    stop()
}

/// Tells a closure what it is expected to return.
pub fn returning<R>(_: impl FnOnce() -> R) -> R {
    stop()
}

/// Ties the item type of an array to the type of `_item`.
pub fn repeated<T, const N: usize>(_item: T, array: [T; N]) -> [T; N] {
    array
}

/// Names `!`, as `<fn() -> ! as Returns>::Type`.
pub trait Returns {
    type Type;
}

impl<T> Returns for fn() -> T {
    type Type = T;
}

/// A zero-sized closure that records the facts of a function, or of part of one.
pub trait Describer: Fn(&mut Recorder) {}

impl<F: Fn(&mut Recorder)> Describer for F {}

/// The result of a twin: that of the real function, and its describer.
pub struct Call<R, D>(PhantomData<(R, D)>);

impl<R, D: Fn(&mut Recorder)> Call<R, D> {
    pub fn new(_: Probe<R>, _: D) -> Self {
        Self(PhantomData)
    }
}

/// Exists for rustc to infer `T`.
pub struct Probe<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Probe<T> {}

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn at(_: &T) -> Self {
        Self::NEW
    }
}

impl<T> Probe<T> {
    pub fn of(self, value: T) -> T {
        value
    }

    /// Unlike [`Self::of`], takes the value as it is, and not coerced to what is expected of it.
    pub fn exactly(self, _: T) -> Self {
        self
    }

    pub fn get(self) -> T {
        any()
    }

    pub fn call<R>(self, _: Call<R, T>) -> Probe<R> {
        Probe::NEW
    }

    pub fn describer(self, _: T)
    where
        T: Fn(&mut Recorder),
    {
    }
}

impl<L: ?Sized, R: ?Sized> Probe<(Probe<L>, Probe<R>)> {
    pub fn left_place(self, _: &L) -> &'static mut L {
        any()
    }

    pub fn right_place(self, _: &R) -> &'static mut R {
        any()
    }
}

impl<L, R> Probe<(Probe<L>, Probe<R>)> {
    pub fn left(self, value: L) -> L {
        value
    }

    pub fn right(self, value: R) -> R {
        value
    }
}

impl<F, D> Probe<(F, D)> {
    /// Gives a function and its twin the same generic arguments.
    pub fn function<A, W>(self, function: F, _: W) -> F
    where
        F: Callable<A>,
        W: Callable<A, Output = Call<F::Output, D>>,
    {
        function
    }

    pub fn real(self, function: F) -> F {
        function
    }

    /// Does the same for a closure that calls the function.
    pub fn link<A, C: Callable<A>>(self, _: C, _: impl Callable<A, Output = Call<C::Output, D>>) {}
}
