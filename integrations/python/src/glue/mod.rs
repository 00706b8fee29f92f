//! Python's DLPack protocol, and errors as exceptions. Nothing here is particular to these kernels.

mod array;
mod call;

pub use array::Array;
pub use call::Call;

use chevrons::ErrorKind;
use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use std::ffi::CStr;

/// The names of capsules, before and after a consumer has taken their tensors.
const VERSIONED: [&CStr; 2] = [c"dltensor_versioned", c"used_dltensor_versioned"];
const UNVERSIONED: [&CStr; 2] = [c"dltensor", c"used_dltensor"];

/// An exception, which `?` makes of either library's errors.
pub struct Error(PyErr);

pub type Result<T> = std::result::Result<T, Error>;

impl From<chevrons::Error> for Error {
    fn from(error: chevrons::Error) -> Error {
        Error(match error.kind() {
            ErrorKind::InvalidArgument => PyValueError::new_err(error.to_string()),
            ErrorKind::OutOfMemory => PyMemoryError::new_err(error.to_string()),
            _ => PyRuntimeError::new_err(error.to_string()),
        })
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Error {
        Error(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> PyErr {
        error.0
    }
}

fn invalid(name: &str, why: impl std::fmt::Display) -> Error {
    Error(PyValueError::new_err(format!("`{name}`: {why}")))
}

pub fn check_shape<const D: usize>(
    name: &str,
    found: [usize; D],
    wanted: [usize; D],
) -> Result<()> {
    match found == wanted {
        true => Ok(()),
        false => Err(invalid(
            name,
            format_args!("its shape is {found:?}, and not {wanted:?}"),
        )),
    }
}
