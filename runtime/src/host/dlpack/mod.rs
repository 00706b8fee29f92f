//! [DLPack](https://dmlc.github.io/dlpack/), by which PyTorch, NumPy, JAX and CuPy share arrays with no copy.
//!
//! ```
//! use chevrons::dlpack::{Tensor, Versioned};
//! use chevrons::prelude::*;
//!
//! #[kernel]
//! fn trace(x: View<f32, 2>, sum: &mut f32) {
//!     *sum = (0..x.shape()[0]).map(|i| x[[i, i]]).sum();
//! }
//!
//! let stream = Stream::new()?;
//! let ours = Tensor::new(Buffer::from_slice(&[1f32, 2.0, 3.0, 4.0])?, &[2, 2])?;
//! let raw = ours.into_raw::<Versioned>(&stream)?;
//!
//! // SAFETY: the tensor is live and ready in the stream, and nothing else has it.
//! let theirs = unsafe { Tensor::from_raw(raw, &stream)? };
//! let mut sum = Buffer::zeroed(1)?;
//! launch!(trace<<<over(1)>>>(theirs.view()?, sum.each_mut()))?;
//! assert_eq!(sum.to_vec()?, [5.0]);
//! # Ok::<(), chevrons::Error>(())
//! ```

mod abi;
mod exchange;
mod layout;
mod types;

pub use abi::{Managed, RawTensor, Unversioned, Versioned};
pub use types::{DataType, Scalar};

use crate::device::view::Axes;
use crate::{Buffer, BufferSlice, BufferSliceMut, BufferView, BufferViewMut};
use crate::{Device, Error, ErrorKind, Result};
use layout::Layout;
use std::fmt;
use std::ops::Range;

/// An array whose type, shape and strides are known only at run time. A launch takes a view or a slice of it.
pub struct Tensor {
    /// From its first element to its last.
    memory: Buffer<u8>,
    data_type: DataType,
    layout: Layout,
    is_read_only: bool,
    is_copy: bool,
}

impl Tensor {
    /// A buffer's elements in this shape, in row-major order.
    ///
    /// # Errors
    ///
    /// If the shape does not have exactly as many elements as the buffer.
    pub fn new<T: Scalar>(buffer: Buffer<T>, shape: &[usize]) -> Result<Tensor> {
        let layout = Layout::dense(shape)?;
        if layout.len() != buffer.len() {
            let message = format!(
                "the shape {shape:?} has {} elements, but there are {}",
                layout.len(),
                buffer.len()
            );
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(Tensor {
            // SAFETY: the bytes are only ever used as `T`s.
            memory: unsafe { buffer.into_bytes() },
            data_type: T::TYPE,
            layout,
            is_read_only: false,
            is_copy: false,
        })
    }

    /// The device that holds the memory.
    pub fn device(&self) -> Device {
        self.memory.device()
    }

    /// The type of its elements, to compare with a [`Scalar::TYPE`].
    pub fn data_type(&self) -> DataType {
        self.data_type
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The elements from one index to the next along each axis.
    pub fn strides(&self) -> &[usize] {
        &self.layout.strides
    }

    /// Whether its producer says that it is a copy, in which case no write reaches the original.
    pub fn is_copy(&self) -> bool {
        self.is_copy
    }

    /// The addresses from its first byte to its last. If two tensors' meet, neither may be written.
    pub fn addresses(&self) -> Range<u64> {
        let raw = self.memory.raw(false).0;
        raw.address..raw.address + raw.len
    }

    /// The elements with the tensor's own strides, which may repeat them as a broadcast does.
    ///
    /// # Errors
    ///
    /// Unless it has `D` axes of aligned `T`s.
    pub fn view<T: Scalar, const D: usize>(&self) -> Result<BufferView<'_, T, D>> {
        let (Ok(shape), Ok(strides)) = (self.shape().try_into(), self.strides().try_into()) else {
            return Err(self.refusal(format_args!("does not have {D} axes")));
        };
        let (memory, axes) = (self.elements()?, Axes { shape, strides });
        Ok(BufferView { memory, axes })
    }

    /// Like [`view`](Self::view), to write.
    ///
    /// # Errors
    ///
    /// Also if it is read-only, or its strides may lead two indices to one element.
    pub fn view_mut<T: Scalar, const D: usize>(&mut self) -> Result<BufferViewMut<'_, T, D>> {
        self.check_writable()?;
        // SAFETY: it borrows the tensor exclusively, and each index has an element of its own.
        Ok(unsafe { self.view()?.exclusive() })
    }

    /// All the elements in row-major order.
    ///
    /// # Errors
    ///
    /// Unless they are aligned `T`s, and lie side by side in that order.
    pub fn slice<T: Scalar>(&self) -> Result<BufferSlice<'_, T>> {
        match self.layout.is_dense() {
            true => self.elements(),
            false => Err(self.refusal("is not contiguous: pass a contiguous copy")),
        }
    }

    /// Like [`slice`](Self::slice), to write.
    ///
    /// # Errors
    ///
    /// Also if it is read-only.
    pub fn slice_mut<T: Scalar>(&mut self) -> Result<BufferSliceMut<'_, T>> {
        self.check_writable()?;
        // SAFETY: it borrows the tensor exclusively.
        Ok(unsafe { BufferSliceMut::exclusive(self.slice()?) })
    }

    fn elements<T: Scalar>(&self) -> Result<BufferSlice<'_, T>> {
        if self.data_type != T::TYPE {
            return Err(self.refusal(format_args!("is not of {}", T::TYPE)));
        } else if !self
            .addresses()
            .start
            .is_multiple_of(align_of::<T>() as u64)
        {
            return Err(self.refusal("is not aligned: pass a copy"));
        }
        // SAFETY: the bytes are so many aligned `T`s.
        Ok(unsafe { self.memory.slice(..).retype(self.layout.span()) })
    }

    fn check_writable(&self) -> Result<()> {
        match (self.is_read_only, self.layout.is_distinct()) {
            (true, _) => Err(self.refusal("is read-only")),
            (_, false) => Err(self.refusal("may repeat elements, and so cannot be written")),
            _ => Ok(()),
        }
    }

    fn refusal(&self, why: impl fmt::Display) -> Error {
        Error::new(ErrorKind::InvalidArgument, format!("{self:?} {why}"))
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (data_type, shape, strides) = (self.data_type, self.shape(), self.strides());
        write!(
            f,
            "Tensor({shape:?} of {data_type} with strides {strides:?} on {})",
            self.device()
        )
    }
}
