//! Gives Python a result.

use super::{Result, UNVERSIONED, VERSIONED};
use chevrons::dlpack::{Managed, Tensor, Unversioned, Versioned};
use chevrons::{Device, Stream};
use pyo3::exceptions::PyBufferError;
use pyo3::{ffi, prelude::*};
use std::ffi::CStr;
use std::ptr;

/// A tensor that one `from_dlpack` can take.
#[pyclass]
pub struct Array {
    device: Device,
    tensor: Option<Tensor>,
}

impl From<Tensor> for Array {
    fn from(tensor: Tensor) -> Array {
        Array {
            device: tensor.device(),
            tensor: Some(tensor),
        }
    }
}

#[pymethods]
impl Array {
    fn __dlpack_device__(&self) -> (i32, i32) {
        self.device.to_dlpack().into()
    }

    #[pyo3(signature = (*, stream=None, max_version=None, dl_device=None, copy=None))]
    fn __dlpack__<'py>(
        &mut self,
        py: Python<'py>,
        stream: Option<isize>,
        max_version: Option<[u32; 2]>,
        dl_device: Option<[i32; 2]>,
        copy: Option<bool>,
    ) -> Result<Bound<'py, PyAny>> {
        if copy == Some(true) || dl_device.is_some_and(|it| it != self.device.to_dlpack()) {
            return Err(
                PyBufferError::new_err("the array cannot be copied here: use `copy_to`").into(),
            );
        }
        let unnamed = |_| {
            PyBufferError::new_err(
                "the array's memory is freed in the stream that uses it, so name that",
            )
        };
        let handle = usize::try_from(stream.unwrap_or(0)).map_err(unnamed)?;
        let _entered = self.device.enter()?;
        // SAFETY: a consumer names a stream of its own, and keeps that while it has the tensor.
        let own =
            unsafe { Stream::from_raw(self.device, ptr::with_exposed_provenance_mut(handle))? };
        let tensor = self.tensor.take();
        let tensor =
            tensor.ok_or_else(|| PyBufferError::new_err("the array has been taken already"))?;
        match max_version {
            Some([(1..), _]) => capsule::<Versioned>(py, tensor, &own, VERSIONED[0]),
            _ => capsule::<Unversioned>(py, tensor, &own, UNVERSIONED[0]),
        }
    }
}

fn capsule<'py, M: Managed>(
    py: Python<'py>,
    tensor: Tensor,
    stream: &Stream,
    name: &'static CStr,
) -> Result<Bound<'py, PyAny>> {
    let managed = tensor.into_raw::<M>(stream)?.as_ptr().cast();
    // SAFETY: the name is that of what it holds.
    let made = unsafe {
        Bound::from_owned_ptr_or_err(
            py,
            ffi::PyCapsule_New(managed, name.as_ptr(), Some(discard)),
        )
    };
    Ok(made?)
}

/// Deletes the tensor of a capsule that no consumer has taken.
unsafe extern "C" fn discard(capsule: *mut ffi::PyObject) {
    // SAFETY: with such a name it still owns such a tensor.
    unsafe {
        let held = |[name, _]: [&CStr; 2]| {
            (ffi::PyCapsule_IsValid(capsule, name.as_ptr()) == 1)
                .then(|| ffi::PyCapsule_GetPointer(capsule, name.as_ptr()))
        };
        if let Some(managed) = held(VERSIONED).map(|it| it.cast::<Versioned>()) {
            (*managed).deleter.inspect(|delete| delete(managed));
        } else if let Some(managed) = held(UNVERSIONED).map(|it| it.cast::<Unversioned>()) {
            (*managed).deleter.inspect(|delete| delete(managed));
        }
    }
}
