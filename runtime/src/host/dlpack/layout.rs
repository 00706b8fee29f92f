//! The shapes and strides that other libraries give, which are freer than a view's.

use super::RawTensor;
use crate::{Error, ErrorKind, Result};

/// Every offset fits an `isize`, and so does the number of elements.
pub(super) struct Layout {
    pub shape: Vec<usize>,
    /// In elements. One that no index multiplies is as in a dense array.
    pub strides: Vec<usize>,
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

impl Layout {
    pub fn dense(shape: &[usize]) -> Result<Layout> {
        let (mut strides, mut size) = (vec![0; shape.len()], 1usize);
        for (stride, &len) in strides.iter_mut().zip(shape).rev() {
            *stride = size;
            size = size.saturating_mul(len.max(1));
        }
        match isize::try_from(size) {
            Ok(_) => Ok(Layout {
                shape: shape.into(),
                strides,
            }),
            Err(_) => Err(refusal(format!("the shape {shape:?} is too large"))),
        }
    }

    /// # Safety
    ///
    /// The tensor's shape has `ndim` numbers, and so have its strides unless they are null.
    pub unsafe fn of(tensor: &RawTensor) -> Result<Layout> {
        let read = |numbers: *mut i64| match usize::try_from(tensor.ndim) {
            // SAFETY: as the caller promises.
            Ok(axes) if !numbers.is_null() => unsafe { std::slice::from_raw_parts(numbers, axes) },
            _ => &[],
        };
        let (given, strides) = (read(tensor.shape), read(tensor.strides));
        let shape = Vec::from_iter(given.iter().map_while(|&it| usize::try_from(it).ok()));
        if usize::try_from(tensor.ndim) != Ok(shape.len()) {
            return Err(refusal(format!(
                "{given:?} is not a shape of {} axes",
                tensor.ndim
            )));
        }
        let (mut layout, mut span) = (Layout::dense(&shape)?, 1usize);
        for (axis, &stride) in strides.iter().enumerate() {
            if shape[axis] > 1 && !shape.contains(&0) {
                layout.strides[axis] = usize::try_from(stride).map_err(|_| {
                    refusal(format!(
                        "the tensor's strides {strides:?} run backwards: pass a contiguous copy"
                    ))
                })?;
                span = span.saturating_add(layout.strides[axis].saturating_mul(shape[axis] - 1));
            }
        }
        match isize::try_from(span) {
            Ok(_) => Ok(layout),
            Err(_) => Err(refusal(format!("the strides {strides:?} are too large"))),
        }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The length and the stride of each axis.
    fn axes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    /// The elements from the first to the last, with those between that are not its own.
    pub fn span(&self) -> usize {
        match self.len() {
            0 => 0,
            _ => {
                1 + self
                    .axes()
                    .map(|(len, stride)| (len - 1) * stride)
                    .sum::<usize>()
            }
        }
    }

    pub fn is_dense(&self) -> bool {
        Layout::dense(&self.shape).is_ok_and(|dense| dense.strides == self.strides)
    }

    /// Whether each axis steps over all those with smaller strides, so that no two indices meet.
    pub fn is_distinct(&self) -> bool {
        let mut axes = Vec::from_iter(self.axes().filter(|&(len, _)| len > 1));
        axes.sort_by_key(|&(_, stride)| stride);
        let step = |span, (len, stride): (usize, usize)| {
            (stride >= span).then(|| span + (len - 1) * stride)
        };
        axes.into_iter().try_fold(1, step).is_some()
    }
}
