//! Buffers of numbers as those of vectors, and back.

use crate::{Buffer, BufferSlice, BufferSliceMut, Element, Error, ErrorKind, Lane, Result, Vector};
use std::any::type_name;

impl<'a, T> BufferSlice<'a, T> {
    /// This part as [`Vector`]s of `N`, like [`Buffer::as_vectors`].
    ///
    /// # Errors
    ///
    /// Unless it starts and ends at multiples of `N` elements in its buffer.
    pub fn as_vectors<const N: usize>(self) -> Result<BufferSlice<'a, Vector<T, N>>>
    where
        T: Lane<N>,
    {
        let (raw, used) = self.raw(false);
        if !used.is_placeholder() {
            used.check()?;
        }
        let (past, len) = (raw.address as usize / size_of::<T>() % N, self.len());
        let problem = match (past, len % N) {
            // SAFETY: they are aligned, and have the bytes of the elements.
            (0, 0) => return Ok(unsafe { self.retype(len / N) }),
            (0, left) => format!("{left} would be left over"),
            _ => format!("they start {past} past a multiple of {N}"),
        };
        let name = type_name::<T>();
        let message = format!("cannot see {len} elements of `{name}` as vectors of {N}: {problem}");
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }
}

impl<'a, T: Lane<N>, const N: usize> BufferSlice<'a, Vector<T, N>> {
    /// The lanes of all the vectors.
    pub fn as_scalars(self) -> BufferSlice<'a, T> {
        // SAFETY: a vector has the bytes of its lanes.
        unsafe { self.retype(self.len() * N) }
    }
}

impl<'a, T> BufferSliceMut<'a, T> {
    /// This part as [`Vector`]s of `N`. It fails as [`BufferSlice::as_vectors`] does.
    pub fn as_vectors<const N: usize>(self) -> Result<BufferSliceMut<'a, Vector<T, N>>>
    where
        T: Lane<N>,
    {
        // SAFETY: the result takes over this view's borrow.
        Ok(unsafe { BufferSliceMut::exclusive(self.0.as_vectors()?) })
    }
}

impl<'a, T: Lane<N>, const N: usize> BufferSliceMut<'a, Vector<T, N>> {
    /// The lanes of all the vectors.
    pub fn as_scalars(self) -> BufferSliceMut<'a, T> {
        // SAFETY: the result takes over this view's borrow.
        unsafe { BufferSliceMut::exclusive(self.0.as_scalars()) }
    }
}

impl<T: Element> Buffer<T> {
    /// The elements as [`Vector`]s of `N`, to read. [`Vector`] has an example.
    ///
    /// # Errors
    ///
    /// If the length is no multiple of `N`. Take a [`slice`](Self::slice) first to leave some out.
    pub fn as_vectors<const N: usize>(&self) -> Result<BufferSlice<'_, Vector<T, N>>>
    where
        T: Lane<N>,
    {
        self.slice(..).as_vectors()
    }

    /// The same, to write.
    pub fn as_vectors_mut<const N: usize>(&mut self) -> Result<BufferSliceMut<'_, Vector<T, N>>>
    where
        T: Lane<N>,
    {
        self.slice_mut(..).as_vectors()
    }
}

impl<T: Lane<N>, const N: usize> Buffer<Vector<T, N>> {
    /// The lanes of all the vectors, to read.
    pub fn as_scalars(&self) -> BufferSlice<'_, T> {
        self.slice(..).as_scalars()
    }

    /// The same, to write.
    pub fn as_scalars_mut(&mut self) -> BufferSliceMut<'_, T> {
        self.slice_mut(..).as_scalars()
    }
}
