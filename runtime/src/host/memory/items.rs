//! The arguments that give each thread of a launch its own part of a buffer.

use crate::{Buffer, BufferSlice, BufferSliceMut, Storable};

/// The argument for a `&T` parameter, from [`Buffer::each`].
#[derive(Debug)]
pub struct Each<'a, T>(pub(crate) BufferSlice<'a, T>);

/// The argument for a `&mut T` parameter, from [`Buffer::each_mut`].
#[derive(Debug)]
pub struct EachMut<'a, T>(pub(crate) BufferSliceMut<'a, T>);

/// The argument for a `&mut [T]` parameter, from [`Buffer::chunks_mut`].
#[derive(Debug)]
pub struct ChunksMut<'a, T>(pub(crate) BufferSliceMut<'a, T>, pub(crate) usize);

impl<T> Clone for Each<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Each<'_, T> {}

impl<T: Storable> Buffer<T> {
    /// Gives each thread of a launch [`over`](crate::over), which has an example, its own element
    /// as a `&T`. Positions are numbered with `x` varying fastest, and the launch is an error unless
    /// there is exactly one for each element.
    #[inline]
    pub fn each(&self) -> Each<'_, T> {
        Each(BufferSlice::whole(self))
    }

    /// Like [`each`](Self::each), as a `&mut T`. No race is possible, so `T` need not be an
    /// [`Element`](crate::Element).
    #[inline]
    pub fn each_mut(&mut self) -> EachMut<'_, T> {
        EachMut(BufferSliceMut::whole(self))
    }

    /// Like [`each_mut`](Self::each_mut), with `size` elements for each thread as a `&mut [T]`. The
    /// last chunk may be shorter. A `size` of zero makes the launch an error.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn reverse(row: &mut [u8]) {
    ///     row.reverse();
    /// }
    ///
    /// let mut rows = Buffer::from_slice(&[1, 2, 3, 4, 5])?;
    /// launch!(reverse<<<over(2)>>>(rows.chunks_mut(3)))?;
    /// assert_eq!(rows.to_vec()?, [3, 2, 1, 5, 4]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    #[inline]
    pub fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
        ChunksMut(BufferSliceMut::whole(self), size)
    }
}

impl<'a, T: Storable> BufferSlice<'a, T> {
    /// Like [`Buffer::each`].
    #[inline]
    pub fn each(self) -> Each<'a, T> {
        Each(self)
    }
}

impl<T: Storable> BufferSliceMut<'_, T> {
    /// Like [`Buffer::each`].
    #[inline]
    pub fn each(&self) -> Each<'_, T> {
        Each(self.0)
    }

    /// Like [`Buffer::each_mut`].
    #[inline]
    pub fn each_mut(&mut self) -> EachMut<'_, T> {
        EachMut(self.slice_mut(..))
    }

    /// Like [`Buffer::chunks_mut`].
    #[inline]
    pub fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
        ChunksMut(self.slice_mut(..), size)
    }
}
