//! Borrows the arguments of a call.

use super::{Result, UNVERSIONED, VERSIONED, invalid};
use chevrons::dlpack::{Managed, Scalar, Tensor, Unversioned, Versioned};
use chevrons::{BufferSlice, BufferView, BufferViewMut, Device, Entered, Stream};
use pyo3::exceptions::PyTypeError;
use pyo3::types::PyDict;
use pyo3::{ffi, prelude::*};
use std::cell::RefCell;
use std::ffi::CStr;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{self, NonNull};

/// DLPack's name for the legacy stream, in which a library that names no stream is taken to work.
const LEGACY: usize = 1;

/// The stream of one call, and the arguments that have been borrowed in it.
pub struct Call {
    stream: Stream,
    /// The name and the bytes of each, and whether it is written.
    taken: RefCell<Vec<(&'static str, Range<u64>, bool)>>,
    _entered: Entered,
}

/// An argument, whose errors have its name.
pub struct Argument<'call, const WRITES: bool>(&'static str, Tensor, PhantomData<&'call Call>);

fn device_of(name: &str, array: &Bound<PyAny>) -> Result<Device> {
    let Ok(method) = array.getattr("__dlpack_device__") else {
        let message = format!(
            "{name} is a `{}`, and not a DLPack tensor",
            array.get_type().name()?
        );
        return Err(PyTypeError::new_err(message).into());
    };
    Ok(Device::from_dlpack(method.call0()?.extract()?)?)
}

/// The stream in which the array's library is working on a GPU, if the library is one that can say.
fn current_stream(array: &Bound<PyAny>, device: Device) -> PyResult<Option<usize>> {
    if !device.is_cuda() {
        return Ok(None);
    }
    let [_, gpu] = device.to_dlpack();
    let loaded = array.py().import("sys")?.getattr("modules")?;
    for (library, class, getter, handle) in [
        ("torch", "Tensor", "current_stream", "cuda_stream"),
        ("cupy", "ndarray", "get_current_stream", "ptr"),
    ] {
        if let Ok(library) = loaded.get_item(library)
            && array.is_instance(&library.getattr(class)?)?
        {
            let stream = library.getattr("cuda")?.call_method1(getter, (gpu,))?;
            return Ok(Some(
                stream.getattr(handle)?.extract::<usize>()?.max(LEGACY),
            ));
        }
    }
    Ok(None)
}

impl Call {
    /// One on the device of the first array, and in the current stream of the first whose library has one.
    pub fn on(arrays: &[&Bound<PyAny>]) -> Result<Call> {
        let device = device_of("the first argument", arrays[0])?;
        let mut streams = arrays
            .iter()
            .filter_map(|it| current_stream(it, device).transpose());
        let handle = streams.next().transpose()?.unwrap_or(0);
        Ok(Call {
            _entered: device.enter()?,
            // SAFETY: PyTorch never destroys its streams, and the README asks CuPy's users not to.
            stream: unsafe { Stream::from_raw(device, ptr::with_exposed_provenance_mut(handle))? },
            taken: RefCell::default(),
        })
    }

    pub fn input(&self, name: &'static str, array: &Bound<PyAny>) -> Result<Argument<'_, false>> {
        self.borrow(name, array)
    }

    pub fn output(&self, name: &'static str, array: &Bound<PyAny>) -> Result<Argument<'_, true>> {
        self.borrow(name, array)
    }

    fn borrow<const WRITES: bool>(
        &self,
        name: &'static str,
        array: &Bound<PyAny>,
    ) -> Result<Argument<'_, WRITES>> {
        let (own, wanted) = (
            device_of(&format!("`{name}`"), array)?,
            self.stream.device(),
        );
        if own != wanted {
            return Err(invalid(
                name,
                format_args!("it is on {own}, and not on {wanted}"),
            ));
        }
        // PyTorch negates some views lazily, and does not say so through DLPack.
        if array
            .call_method0("is_neg")
            .is_ok_and(|it| it.is_truthy().unwrap_or(false))
        {
            return Err(invalid(
                name,
                "it is a negated view: pass its `resolve_neg()`",
            ));
        }
        let handle = self.stream.to_raw()?.addr().max(LEGACY);
        // DLPack orders only what comes before the call.
        let theirs = current_stream(array, own)?.or(WRITES.then_some(LEGACY));
        if theirs.is_some_and(|it| it != handle) {
            return Err(invalid(
                name,
                "its library is working in another stream than the call",
            ));
        }
        let options = PyDict::new(array.py());
        options.set_item("stream", own.is_cuda().then_some(handle))?;
        options.set_item("max_version", (1, 1))?;
        let capsule = match array.call_method("__dlpack__", (), Some(&options)) {
            Err(error) if error.is_instance_of::<PyTypeError>(array.py()) => {
                options.del_item("max_version")?;
                array.call_method("__dlpack__", (), Some(&options))?
            }
            capsule => capsule?,
        };
        let tensor = (self.take::<Versioned>(&capsule, VERSIONED))
            .or_else(|| self.take::<Unversioned>(&capsule, UNVERSIONED))
            .ok_or_else(|| invalid(name, "its `__dlpack__` gave no capsule that is unused"))?
            .map_err(|error| invalid(name, error))?;
        if WRITES && tensor.is_copy() {
            return Err(invalid(
                name,
                "its `__dlpack__` gave a copy, so the result would be lost",
            ));
        }
        let (bytes, mut taken) = (tensor.addresses(), self.taken.borrow_mut());
        let meets = |other: &Range<u64>| bytes.start.max(other.start) < bytes.end.min(other.end);
        if let Some((other, ..)) = taken.iter().find(|it| (WRITES || it.2) && meets(&it.1)) {
            return Err(invalid(
                name,
                format_args!("it may share memory with `{other}`, and one is written"),
            ));
        }
        taken.push((name, bytes, WRITES));
        Ok(Argument(name, tensor, PhantomData))
    }

    fn take<M: Managed>(
        &self,
        capsule: &Bound<PyAny>,
        [fresh, used]: [&'static CStr; 2],
    ) -> Option<chevrons::Result<Tensor>> {
        // SAFETY: the name says what the capsule holds, and to change it takes that over. The tensor is
        // dropped within the call, during which this thread keeps the interpreter's lock.
        unsafe {
            (ffi::PyCapsule_IsValid(capsule.as_ptr(), fresh.as_ptr()) == 1).then_some(())?;
            let managed = ffi::PyCapsule_GetPointer(capsule.as_ptr(), fresh.as_ptr());
            ffi::PyCapsule_SetName(capsule.as_ptr(), used.as_ptr());
            Some(Tensor::from_raw(
                NonNull::new(managed.cast::<M>())?,
                &self.stream,
            ))
        }
    }
}

impl<const WRITES: bool> Argument<'_, WRITES> {
    pub fn shape(&self) -> &[usize] {
        self.1.shape()
    }

    pub fn view<T: Scalar, const D: usize>(&self) -> Result<BufferView<'_, T, D>> {
        self.1.view().map_err(|error| invalid(self.0, error))
    }

    pub fn slice<T: Scalar>(&self) -> Result<BufferSlice<'_, T>> {
        self.1.slice().map_err(|error| invalid(self.0, error))
    }
}

impl Argument<'_, true> {
    pub fn view_mut<T: Scalar, const D: usize>(&mut self) -> Result<BufferViewMut<'_, T, D>> {
        self.1.view_mut().map_err(|error| invalid(self.0, error))
    }
}
