//! Buffers of `bytemuck`'s plain old data, such as the vectors of `glam`.

use super::allocation::Memory;
use crate::base::seal::Seal;
use crate::{Buffer, BufferSliceMut, BufferViewMut, Device, Result, Storable};
use bytemuck::Pod;

/// The methods of a buffer of [`Element`](crate::Element)s, for one of any [`Pod`] type. It needs the
/// feature `bytemuck`, with which kernels can also have such a type in a
/// [`SliceMut`](crate::SliceMut) and in shared memory.
///
/// rustc finds these only if it knows the type already, so write `Buffer::<Vec3>::zeroed(n)`.
///
/// ```
/// use chevrons::prelude::*;
/// use glam::Vec3;
///
/// #[kernel]
/// fn raise(points: SliceMut<Vec3>) {
///     points[thread_idx().x] += Vec3::Z;
/// }
///
/// let mut points = Buffer::<Vec3>::zeroed(2)?;
/// launch!(raise<<<1, 2>>>(&mut points))?;
/// assert_eq!(points.to_vec()?, [Vec3::Z; 2]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub trait PodBuffer<T>: Sized {
    #[doc(hidden)]
    const SEALED: Seal;

    /// Like [`Buffer::zeroed`].
    fn zeroed(len: usize) -> Result<Self>;

    /// Like [`Buffer::view_mut`].
    fn view_mut<const D: usize>(&mut self, shape: [usize; D]) -> Result<BufferViewMut<'_, T, D>>;
}

impl<T: Pod + Storable> PodBuffer<T> for Buffer<T> {
    const SEALED: Seal = Seal;

    fn zeroed(len: usize) -> Result<Buffer<T>> {
        Buffer::allocate(Device::current()?, len, Memory::Zeroed)
    }

    fn view_mut<const D: usize>(&mut self, shape: [usize; D]) -> Result<BufferViewMut<'_, T, D>> {
        // SAFETY: it takes over the buffer's borrow, and any bytes are a `T`.
        Ok(unsafe { BufferSliceMut::whole(self).0.view(shape)?.exclusive() })
    }
}
