//! DLPack's names for types and devices.

use crate::{Device, Element, Error, ErrorKind, Result};
use std::fmt;

const CPU: i32 = 1;
const CUDA: i32 = 2;
const PINNED: i32 = 3;
const MANAGED: i32 = 13;

/// A `DLDataType`. It prints as NumPy and PyTorch name it, such as `float32`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct DataType {
    /// The kind of number.
    pub code: u8,
    /// The width of one lane.
    pub bits: u8,
    /// The lanes in a vector, or 1.
    pub lanes: u16,
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DataType { code, bits, lanes } = *self;
        match code {
            0 => write!(f, "int{bits}"),
            1 => write!(f, "uint{bits}"),
            2 => write!(f, "float{bits}"),
            4 => write!(f, "bfloat{bits}"),
            5 => write!(f, "complex{bits}"),
            6 => write!(f, "bool"),
            10 => write!(f, "float{bits}_e4m3fn"),
            12 => write!(f, "float{bits}_e5m2"),
            _ => write!(f, "type {code} of {bits} bits"),
        }?;
        match lanes {
            1 => Ok(()),
            _ => write!(f, "x{lanes}"),
        }
    }
}

/// A type that DLPack has a name for: an integer of up to 64 bits, a float, or `bool`.
pub trait Scalar: Element + Sealed {
    /// That name.
    const TYPE: DataType;
}

pub trait Sealed {}

macro_rules! scalars {
    ($($code:literal: $($ty:ty),*;)*) => {$($(
        impl Sealed for $ty {}
        impl Scalar for $ty {
            const TYPE: DataType = DataType { code: $code, bits: 8 * size_of::<$ty>() as u8, lanes: 1 };
        }
    )*)*};
}
scalars! {
    0: i8, i16, i32, i64;
    1: u8, u16, u32, u64;
    2: half::f16, f32, f64;
    4: half::bf16;
    6: bool;
}
#[cfg(feature = "float8")]
scalars! {
    10: float8::F8E4M3;
    12: float8::F8E5M2;
}

impl Device {
    /// The device of a DLPack tensor, from the kind and the number that Python's `__dlpack_device__` gives.
    /// For the host's memory it is the CPU, or the checked one if that is current or is the default.
    ///
    /// # Errors
    ///
    /// If it is neither the host nor a CUDA GPU that can be opened.
    pub fn from_dlpack([kind, number]: [i32; 2]) -> Result<Device> {
        match (kind, usize::try_from(number)) {
            (CPU | PINNED, _) => Device::for_host_memory(),
            (CUDA | MANAGED, Ok(ordinal)) => Device::cuda(ordinal),
            _ => {
                let message = format!(
                    "the tensor is on device {number} of DLPack's kind {kind}, which is neither the CPU nor a CUDA GPU"
                );
                Err(Error::new(ErrorKind::InvalidArgument, message))
            }
        }
    }

    /// Its kind and its number in DLPack.
    pub fn to_dlpack(&self) -> [i32; 2] {
        self.ordinal()
            .map_or([CPU, 0], |ordinal| [CUDA, ordinal as i32])
    }
}
