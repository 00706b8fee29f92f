//! Stand-ins for buffers, for the launches of a plan.

use super::allocation::Allocation;
use super::argument::RawSlice;
use super::view::{BufferSlice, Flaw};
use crate::{Buffer, BufferSliceMut, Error, ErrorKind, Result, Storable};
use std::alloc::Layout;
use std::any::type_name;

impl<T: Storable> Buffer<T> {
    /// Stands for a new buffer of `len` elements in the launches of a [`Plan`](crate::Plan), and
    /// takes no memory. It serves for a `&[T]` or a `SliceMut<T>`, and can be sliced and split. The
    /// plan leaves out its fills and copies. Any other use of it is an error.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn clear(y: SliceMut<f32>) {
    ///     y[global_idx().x] = 0.0;
    /// }
    ///
    /// let mut terabyte = Buffer::placeholder(1 << 38)?;
    /// Plan::of(|| launch!(clear<<<1 << 28, 1024>>>(&mut terabyte)))?;
    /// assert!(launch!(clear<<<1, 1>>>(&mut terabyte)).is_err());
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the size overflows.
    pub fn placeholder(len: usize) -> Result<BufferSliceMut<'static, T>> {
        if Layout::array::<T>(len).is_err() {
            let name = type_name::<T>();
            let message = format!("no buffer has {len} elements of `{name}`: the size overflows");
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let raw = RawSlice {
            address: align_of::<T>().max(Allocation::MIN_ALIGNMENT) as u64,
            len: len as u64,
        };
        let view = BufferSlice::flawed(Allocation::nowhere(), raw, Flaw::Placeholder);
        // SAFETY: its flaw keeps anything from reaching memory through it.
        Ok(unsafe { BufferSliceMut::exclusive(view) })
    }
}
