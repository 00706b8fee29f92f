//! Buffers as arrays of several dimensions.

use crate::device::view::{Axes, Misfit, parts};
use crate::{
    Buffer, BufferSlice, BufferSliceMut, Device, Element, Error, ErrorKind, Result, Storable,
};
use std::marker::PhantomData;

/// A buffer as an array of `D` dimensions, or a part of one, from [`Buffer::view`]. A launch takes
/// it for a [`View`](crate::View).
///
/// ```
/// let buffer = chevrons::Buffer::from_slice(&[1, 2, 3, 4, 5, 6])?;
/// let matrix = buffer.view([2, 3])?;
/// assert_eq!(matrix.transpose().to_vec()?, [1, 4, 2, 5, 3, 6]);
/// assert_eq!(matrix.row(1)?.step_by([2])?.to_vec()?, [4, 6]);
/// assert!(matrix.slice([0..3, 0..3]).is_err());
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct BufferView<'a, T, const D: usize> {
    /// From its first element to its last.
    pub(crate) memory: BufferSlice<'a, T>,
    pub(crate) axes: Axes<D>,
}

/// The same to write, from [`Buffer::view_mut`]. A launch takes it for a
/// [`ViewMut`](crate::ViewMut), which has an example.
pub struct BufferViewMut<'a, T, const D: usize> {
    pub(crate) memory: BufferSlice<'a, T>,
    pub(crate) axes: Axes<D>,
    exclusive: PhantomData<&'a mut [T]>,
}

fn or_error<T>(result: Result<T, Misfit>) -> Result<T> {
    result.map_err(|misfit| Error::new(ErrorKind::InvalidArgument, misfit.message()))
}

parts!(BufferView, Result, or_error, "# Errors");
parts!(BufferViewMut, Result, or_error, "# Errors");

impl<T, const D: usize> Clone for BufferView<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for BufferView<'_, T, D> {}

impl<'a, T, const D: usize> BufferView<'a, T, D> {
    /// The device that holds the memory.
    pub fn device(&self) -> Device {
        self.memory.device()
    }

    fn part<const E: usize>(self, offset: usize, axes: Axes<E>) -> BufferView<'a, T, E> {
        let memory = match axes.span() {
            0 => self.memory.slice(..0),
            span => self.memory.slice(offset..offset + span),
        };
        BufferView { memory, axes }
    }

    /// # Safety
    ///
    /// Nothing else reaches its memory for its lifetime, and threads may race on a `T`.
    pub(crate) unsafe fn exclusive(self) -> BufferViewMut<'a, T, D> {
        BufferViewMut {
            memory: self.memory,
            axes: self.axes,
            exclusive: PhantomData,
        }
    }
}

impl<T: Storable, const D: usize> BufferView<'_, T, D> {
    /// Copies the elements to the host, with the last axis varying fastest. It waits and fails as
    /// [`Buffer::to_vec`] does, and transfers all that lies between the first element and the last.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let all = self.memory.to_vec()?;
        Ok(
            match self.axes.strides == Axes::dense(self.axes.shape).strides {
                true => all,
                false => self.axes.offsets().map(|offset| all[offset]).collect(),
            },
        )
    }
}

impl<'a, T, const D: usize> BufferViewMut<'a, T, D> {
    fn part<const E: usize>(self, offset: usize, axes: Axes<E>) -> BufferViewMut<'a, T, E> {
        let (memory, own) = (self.memory, self.axes);
        // SAFETY: it takes over this view's borrow.
        unsafe {
            BufferView { memory, axes: own }
                .part(offset, axes)
                .exclusive()
        }
    }

    /// The same elements, to read.
    pub fn view(&self) -> BufferView<'_, T, D> {
        let (memory, axes) = (self.memory, self.axes);
        BufferView { memory, axes }
    }

    /// The same elements, for a while. Taking a part of this keeps the whole.
    pub fn view_mut(&mut self) -> BufferViewMut<'_, T, D> {
        // SAFETY: it borrows this view exclusively.
        unsafe { self.view().exclusive() }
    }
}

impl<'a, T> BufferSlice<'a, T> {
    /// Like [`Buffer::view`].
    pub fn view<const D: usize>(self, shape: [usize; D]) -> Result<BufferView<'a, T, D>> {
        let used = self.raw(false).1;
        if !used.is_placeholder() {
            used.check()?;
        }
        let axes = or_error(Axes::row_major(shape, self.len()));
        let axes =
            axes.map_err(|it| it.context(format_args!("cannot view a buffer as {shape:?}")))?;
        Ok(BufferView { memory: self, axes })
    }
}

impl<'a, T> BufferSliceMut<'a, T> {
    /// Like [`Buffer::view`].
    pub fn view<const D: usize>(&self, shape: [usize; D]) -> Result<BufferView<'_, T, D>> {
        self.0.view(shape)
    }
}

impl<'a, T: Element> BufferSliceMut<'a, T> {
    /// Like [`Buffer::view_mut`].
    pub fn view_mut<const D: usize>(self, shape: [usize; D]) -> Result<BufferViewMut<'a, T, D>> {
        // SAFETY: it takes over this part's borrow.
        Ok(unsafe { self.0.view(shape)?.exclusive() })
    }
}

impl<T> Buffer<T> {
    /// The elements as an array of this shape, in row-major order. [`BufferView`] has an example.
    ///
    /// # Errors
    ///
    /// If the shape does not have exactly as many elements as the buffer.
    pub fn view<const D: usize>(&self, shape: [usize; D]) -> Result<BufferView<'_, T, D>> {
        BufferSlice::whole(self).view(shape)
    }
}

impl<T: Element> Buffer<T> {
    /// Like [`view`](Self::view), to write.
    pub fn view_mut<const D: usize>(
        &mut self,
        shape: [usize; D],
    ) -> Result<BufferViewMut<'_, T, D>> {
        BufferSliceMut::whole(self).view_mut(shape)
    }
}
