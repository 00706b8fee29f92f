//! What arrays have beyond the methods of slices.

use chevrons_macros::library;

#[library(extend)]
impl<T, const N: usize> Arrays for [T; N] {
    fn map<F: FnMut(T) -> U, U>(self, mut f: F) -> [U; N] {
        array_from_fn(|i| f(intrinsic!(self[i])))
    }

    fn each_ref(&self) -> [&T; N] {
        array_from_fn(|i| &intrinsic!(self[i]))
    }

    fn each_mut(&mut self) -> [&mut T; N] {
        array_from_fn(|i| &mut intrinsic!(self[i]))
    }

    fn as_slice(&self) -> &[T] {
        self
    }

    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }
}

#[library(extend)]
impl<T, const N: usize> ArraySlices for [[T; N]] {
    fn as_flattened(&self) -> &[T] {
        intrinsic!(span(self.as_ptr() as *const T, self.len() * N))
    }

    fn as_flattened_mut(&mut self) -> &mut [T] {
        intrinsic!(span(self.as_ptr() as *const T, self.len() * N))
    }
}

#[library(twin)]
pub fn array_from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut f: F) -> [T; N] {
    let mut array = intrinsic!(undefined() -> [T; N]);
    for i in 0..N {
        intrinsic!(array[i]) = f(i);
    }
    array
}
