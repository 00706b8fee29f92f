//! Tensor maps, as the host makes them.

use crate::backend::{Descriptor, TensorLayout};
use crate::device::tensor::map::LONGEST;
use crate::device::tensor::place::{check_shape, width_of};
use crate::tensor::Scalar;
use crate::{BufferView, BufferViewMut, Error, ErrorKind, Feature, Result};

/// A view that is ready for bulk loads of `R` by `C` tiles, from [`BufferView::tensor_map`]. A launch takes it
/// for a [`TensorMap`](crate::tensor::TensorMap), and is ordered as if it had taken the view.
#[derive(Clone, Copy)]
pub struct BufferMap<'a, T, const R: usize, const C: usize, const D: usize = 2> {
    pub(crate) view: BufferView<'a, T, D>,
    pub(crate) descriptor: Descriptor,
}

/// The same for bulk stores, which a launch takes for a [`TensorMapMut`](crate::tensor::TensorMapMut).
pub struct BufferMapMut<'a, T, const R: usize, const C: usize, const D: usize = 2>(
    pub(crate) BufferMap<'a, T, R, C, D>,
);

fn unfit(why: String) -> Error {
    Error::new(
        ErrorKind::InvalidArgument,
        format!("cannot make a tensor map: {why}"),
    )
}

impl<'a, T: Scalar, const D: usize> BufferView<'a, T, D> {
    /// Describes it to the TMA unit. It has 2 to 5 axes, and rustc infers the tile from the kernel.
    /// [`pipeline!`](crate::pipeline) has an example.
    ///
    /// # Errors
    ///
    /// If the device lacks [`Feature::Tma`], or the view is empty. Its last axis has to be dense, and its start
    /// and its other strides multiples of 16 bytes.
    pub fn tensor_map<const R: usize, const C: usize>(self) -> Result<BufferMap<'a, T, R, C, D>> {
        const {
            check_shape(R, C * size_of::<T>());
            assert!(R <= 256, "a bulk copy has at most 256 rows");
            assert!(2 <= D && D <= 5, "a tensor map has 2 to 5 axes");
        };
        let (raw, used) = self.memory.raw(false);
        let tile = [width_of(C * size_of::<T>()) / size_of::<T>(), R].map(|it| it as u32);
        let layout = layout(
            raw.address,
            size_of::<T>(),
            &self.shape(),
            &self.strides(),
            tile,
        )
        .map_err(unfit)?;
        let descriptor = match used.allocation.device {
            _ if used.is_placeholder() => Descriptor::default(),
            device if device.supports(Feature::Tma) => device.backend().tensor_map(&layout)?,
            device => {
                let message = format!("a tensor map needs {}, which {device} lacks", Feature::Tma);
                return Err(Error::new(ErrorKind::Unavailable, message));
            }
        };
        Ok(BufferMap {
            view: self,
            descriptor,
        })
    }
}

impl<'a, T: Scalar, const D: usize> BufferViewMut<'a, T, D> {
    /// Like [`BufferView::tensor_map`], to write.
    ///
    /// # Errors
    ///
    /// As that does, and unless each row has a multiple of 16 bytes, since that is the least that a store writes.
    pub fn tensor_map_mut<const R: usize, const C: usize>(
        self,
    ) -> Result<BufferMapMut<'a, T, R, C, D>> {
        let (memory, axes) = (self.memory, self.axes);
        let map = BufferView { memory, axes }.tensor_map()?;
        match axes.shape[D - 1] * size_of::<T>() {
            bytes if bytes.is_multiple_of(16) => Ok(BufferMapMut(map)),
            bytes => Err(unfit(format!(
                "its rows have {bytes} bytes, but stores need a multiple of 16"
            ))),
        }
    }
}

fn layout(
    address: u64,
    element_bytes: usize,
    shape: &[usize],
    strides: &[usize],
    tile: [u32; 2],
) -> Result<TensorLayout, String> {
    let last = shape.len() - 1;
    if let Some(axis) = shape.iter().position(|len| !(1..=LONGEST).contains(len)) {
        return Err(format!(
            "axis {axis} has {} elements, but has to have 1 to {LONGEST}",
            shape[axis]
        ));
    } else if shape[last] > 1 && strides[last] != 1 {
        return Err(format!(
            "the stride of its last axis is {}, but has to be 1",
            strides[last]
        ));
    } else if !address.is_multiple_of(16) {
        return Err(format!(
            "it starts {} bytes past a multiple of 16",
            address % 16
        ));
    }
    let stride = |axis: usize| match strides[axis].saturating_mul(element_bytes) as u64 {
        // No element is reached by it.
        _ if shape[axis] == 1 => Ok((shape[last] * element_bytes).next_multiple_of(16) as u64),
        bytes if bytes.is_multiple_of(16) && bytes < 1 << 40 => Ok(bytes),
        bytes => Err(format!(
            "the stride of axis {axis} is {bytes} bytes, but has to be a multiple of 16 below 2^40: pad the rows"
        )),
    };
    Ok(TensorLayout {
        address,
        element_bytes,
        shape: shape.iter().rev().map(|&len| len as u64).collect(),
        strides: (0..last).rev().map(stride).collect::<Result<_, _>>()?,
        tile,
    })
}
