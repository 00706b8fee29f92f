//! The structures of `dlpack.h`, and the ownership of one that has been handed over.
#![allow(missing_docs, reason = "the fields are those of `dlpack.h`")]

use super::DataType;
use crate::{Error, ErrorKind, Result};
use std::ffi::c_void;

/// The version that is written, of which only the major number has to match.
pub(super) const VERSION: [u32; 2] = [1, 1];
pub(super) const READ_ONLY: u64 = 1;
pub(super) const IS_COPIED: u64 = 2;

/// A `DLTensor`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RawTensor {
    pub data: *mut c_void,
    /// Its kind and its number.
    pub device: [i32; 2],
    pub ndim: i32,
    pub dtype: DataType,
    pub shape: *mut i64,
    pub strides: *mut i64,
    pub byte_offset: u64,
}

/// A `DLManagedTensorVersioned`, which Python has in a capsule named `dltensor_versioned`.
#[repr(C)]
#[derive(Debug)]
pub struct Versioned {
    pub version: [u32; 2],
    pub manager_ctx: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Versioned)>,
    pub flags: u64,
    pub dl_tensor: RawTensor,
}

/// A `DLManagedTensor` from before DLPack 1.0, which Python has in a capsule named `dltensor`.
#[repr(C)]
#[derive(Debug)]
pub struct Unversioned {
    pub dl_tensor: RawTensor,
    pub manager_ctx: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Unversioned)>,
}

/// [`Versioned`] or [`Unversioned`].
pub trait Managed: Form {}
impl Managed for Versioned {}
impl Managed for Unversioned {}

type Deleter<M> = Option<unsafe extern "C" fn(*mut M)>;

/// Another major version has the same deleter, and may have nothing after it. So these take pointers.
pub trait Form: Sized + 'static {
    const HAS_FLAGS: bool;

    fn new(tensor: RawTensor, flags: u64, deleter: Deleter<Self>) -> Self;

    /// The tensor and its flags.
    ///
    /// # Safety
    ///
    /// It points to one that is live.
    unsafe fn read(this: *mut Self) -> Result<(RawTensor, u64)>;

    /// # Safety
    ///
    /// Likewise.
    unsafe fn deleter(this: *mut Self) -> Deleter<Self>;
}

impl Form for Versioned {
    const HAS_FLAGS: bool = true;

    fn new(dl_tensor: RawTensor, flags: u64, deleter: Deleter<Self>) -> Self {
        let (version, manager_ctx) = (VERSION, std::ptr::null_mut());
        Versioned {
            version,
            manager_ctx,
            deleter,
            flags,
            dl_tensor,
        }
    }

    unsafe fn read(this: *mut Self) -> Result<(RawTensor, u64)> {
        // SAFETY: every version starts with its number, and this one has the other fields.
        unsafe {
            let [major, minor] = (*this).version;
            if major != VERSION[0] {
                let message =
                    format!("the tensor is of DLPack {major}.{minor}, and only version 1 is known");
                return Err(Error::new(ErrorKind::InvalidArgument, message));
            }
            Ok(((*this).dl_tensor, (*this).flags))
        }
    }

    unsafe fn deleter(this: *mut Self) -> Deleter<Self> {
        // SAFETY: it is live.
        unsafe { (*this).deleter }
    }
}

impl Form for Unversioned {
    const HAS_FLAGS: bool = false;

    fn new(dl_tensor: RawTensor, _: u64, deleter: Deleter<Self>) -> Self {
        let manager_ctx = std::ptr::null_mut();
        Unversioned {
            dl_tensor,
            manager_ctx,
            deleter,
        }
    }

    unsafe fn read(this: *mut Self) -> Result<(RawTensor, u64)> {
        // SAFETY: it is live.
        Ok((unsafe { (*this).dl_tensor }, 0))
    }

    unsafe fn deleter(this: *mut Self) -> Deleter<Self> {
        // SAFETY: it is live.
        unsafe { (*this).deleter }
    }
}

/// Calls the deleter of a live tensor when it is dropped.
pub(super) struct Owner<M: Form>(pub *mut M);

// SAFETY: DLPack lets any thread call a deleter.
unsafe impl<M: Form> Send for Owner<M> {}
// SAFETY: nothing is done through a reference.
unsafe impl<M: Form> Sync for Owner<M> {}

impl<M: Form> Drop for Owner<M> {
    fn drop(&mut self) {
        // SAFETY: it is live, and this is its one owner.
        unsafe { M::deleter(self.0).inspect(|delete| delete(self.0)) };
    }
}
