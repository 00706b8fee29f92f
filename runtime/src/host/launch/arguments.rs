//! What lets `launch!` read like a call, and say what is wrong when it is not one.
#![allow(missing_docs, reason = "only generated code sees these items")]

use crate::device::access::stop;
use crate::{Buffer, BufferMapMut, BufferSliceMut, BufferViewMut, Kernel};

/// Lets `launch!` pass a variable as a call would: moved, unless it is a `&mut` to reborrow.
pub trait Argument: Sized {
    #[inline(always)]
    fn __argument(self) -> Self {
        self
    }
}

impl<T> Argument for T {}

impl<T> Buffer<T> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __argument(&mut self) -> &mut Self {
        self
    }
}

impl<T> BufferSliceMut<'_, T> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __argument(&mut self) -> &mut Self {
        self
    }
}

impl<T, const D: usize> BufferViewMut<'_, T, D> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __argument(&mut self) -> &mut Self {
        self
    }
}

impl<T, const R: usize, const C: usize, const D: usize> BufferMapMut<'_, T, R, C, D> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __argument(&mut self) -> &mut Self {
        self
    }
}

/// Stands for a function that has no struct beside it.
pub struct ThisFunction;

/// A macro for an import to find, if its name is misspelt.
#[doc(hidden)]
#[macro_export]
macro_rules! __anything {
    () => {};
}
pub use __anything as anything;

/// Stands where the launcher of a function without `#[kernel]` would be.
pub trait NotAKernel {
    fn __launcher<Launcher>(_: impl Sized) -> Launcher
    where
        Self: IsKernel,
    {
        stop()
    }

    fn __handle() -> &'static Kernel
    where
        Self: IsKernel,
    {
        stop()
    }
}

impl<T> NotAKernel for T {}

#[diagnostic::on_unimplemented(
    message = "this function is not a kernel",
    label = "not marked `#[kernel]`",
    note = "put `#[kernel]` on the function, or call it from one that has it"
)]
pub trait IsKernel {}

/// The subject of a bound that makes calling a kernel an error.
pub struct DirectCall<'a>(pub &'a ());

#[diagnostic::on_unimplemented(
    message = "a kernel cannot be called directly",
    label = "this is a `#[kernel]`",
    note = "launch it with `launch!(kernel<<<grid, block>>>(arguments))`, or make it a `#[device]` function to call it from other code"
)]
pub trait Launched {}
