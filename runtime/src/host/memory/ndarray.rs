//! Conversions to and from `ndarray`'s arrays.

use crate::{Buffer, BufferView, Error, ErrorKind, Result, Storable};
use ndarray::{Array, ArrayBase, Data, Dim, Dimension, IntoDimension};

impl<T: Storable> Buffer<T> {
    /// Copies an array of any layout to a new buffer on the [current device](crate::Device::current),
    /// in row-major order. It needs the feature `ndarray`.
    ///
    /// ```
    /// let array = ndarray::array![[1, 2, 3], [4, 5, 6]];
    /// let buffer = chevrons::Buffer::from_ndarray(&array.t())?;
    /// assert_eq!(buffer.view([3, 2])?.transpose().to_ndarray()?, array);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn from_ndarray(
        array: &ArrayBase<impl Data<Elem = T>, impl Dimension>,
    ) -> Result<Buffer<T>> {
        match array.as_slice() {
            Some(in_order) => Buffer::from_slice(in_order),
            None => Buffer::from_slice(&Vec::from_iter(array.iter().copied())),
        }
    }
}

impl<T: Storable, const D: usize> BufferView<'_, T, D>
where
    [usize; D]: IntoDimension<Dim = Dim<[usize; D]>>,
    Dim<[usize; D]>: Dimension,
{
    /// Like [`to_vec`](Self::to_vec), as an array of the same shape. It needs the feature `ndarray`.
    pub fn to_ndarray(&self) -> Result<Array<T, Dim<[usize; D]>>> {
        Array::from_shape_vec(self.shape(), self.to_vec()?).map_err(|error| {
            let message = format!("no array has the shape {:?}: {error}", self.shape());
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }
}
