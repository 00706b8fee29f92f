//! Buffers whose elements have yet to be written.

use super::allocation::Memory;
use crate::{Buffer, BufferSliceMut, Device, Result, Storable};
use std::mem::MaybeUninit;

impl<T: Storable> Buffer<MaybeUninit<T>> {
    /// Makes a buffer on `device` without writing to it.
    ///
    /// ```
    /// use chevrons::prelude::*;
    /// use std::mem::MaybeUninit;
    ///
    /// #[kernel]
    /// fn number(out: &mut MaybeUninit<usize>) {
    ///     out.write(global_idx().x);
    /// }
    ///
    /// let mut numbers = Buffer::uninit(3, Device::current()?)?;
    /// launch!(number<<<over(3)>>>(numbers.each_mut()))?;
    /// // SAFETY: the kernel writes each element, and cannot panic.
    /// assert_eq!(unsafe { numbers.assume_init() }.to_vec()?, [0, 1, 2]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If memory runs out.
    pub fn uninit(len: usize, device: Device) -> Result<Self> {
        Buffer::allocate(device, len, Memory::Unset)
    }

    /// The same memory, as `T`s. [`uninit`](Self::uninit) has an example.
    ///
    /// # Safety
    ///
    /// The work that has been queued leaves a valid `T` in each element, even if a kernel panics,
    /// and so does each replay of a graph that writes them.
    pub unsafe fn assume_init(self) -> Buffer<T> {
        // SAFETY: the layouts are the same, and the caller vouches for the values.
        unsafe { self.retype() }
    }
}

impl<'a, T: Storable> BufferSliceMut<'a, T> {
    /// The same part, in a form that is an [`Element`](crate::Element) whatever `T` is.
    ///
    /// # Safety
    ///
    /// What is written through it leaves a valid `T` in each element, even if a kernel panics. So
    /// no two threads race on one.
    pub unsafe fn as_maybe_uninit(self) -> BufferSliceMut<'a, MaybeUninit<T>> {
        // SAFETY: the layouts are the same, and the result takes over this part's borrow.
        unsafe { BufferSliceMut::exclusive(self.0.retype(self.len())) }
    }
}
