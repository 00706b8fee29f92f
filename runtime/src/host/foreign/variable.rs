//! The `__device__` and `__constant__` variables of a foreign module.

use super::module::{Home, variable_in};
use super::registry::Member;
use crate::{Device, Error, ErrorKind, Result, Storable};
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// A `__device__`, `__constant__` or `__managed__` variable in a CUDA file, for the host to read
/// and write. Its type is checked against the file at its first use.
///
/// Each GPU has one copy, which all kernels and device functions from that file see. The
/// declaration is `unsafe` because it promises that the variable always holds a valid `T`.
///
/// It can come from source, which checks its type, or from PTX or a binary, which check its size. Reads and
/// writes are in order with launches from the file on every stream. For that, launches from a file that has
/// `__device__` variables run one after another, if the program declares any variable or device function from
/// it.
///
/// A Rust kernel is a module of its own, so the variables that its foreign functions use are copied in before
/// each launch, and back after it unless the kernel only loads from them. The addresses of variables and
/// functions differ between such kernels: do not store one.
///
/// Virtual tables, and variables whose initialisers hold addresses, are not copied: each kernel has its own.
/// A Rust kernel that reaches such a variable is refused at its first launch if the variable is declared in
/// Rust, or if that kernel or one of the file's may write it. Passing its address to a function that is not
/// inlined counts as writing.
///
/// ```
/// use chevrons::prelude::*;
///
/// // __device__ unsigned launches;
/// #[device(source = "tests/foreign/files/variables.cu", path = "launches")]
/// unsafe static LAUNCHES: ForeignVariable<u32>;
///
/// if Device::current()?.is_cuda() {
///     LAUNCHES.write(7)?;
///     assert_eq!(LAUNCHES.read()?, 7);
/// }
/// # Ok::<(), chevrons::Error>(())
/// ```
pub struct ForeignVariable<T> {
    member: &'static Member,
    value: PhantomData<fn(T) -> T>,
}

/// The value of a foreign `static`.
pub const fn variable<T: Storable>(member: &'static Member) -> ForeignVariable<T> {
    ForeignVariable {
        member,
        value: PhantomData,
    }
}

/// The body of the entry of a foreign `static`.
#[inline(always)]
pub fn declare_variable<T>(_: PhantomData<ForeignVariable<T>>) {
    crate::device::foreign::declare::<(), (), (), T>(&[]);
}

impl<T: Storable> ForeignVariable<T> {
    /// The value on the current device, after every earlier launch from its file.
    ///
    /// # Errors
    ///
    /// If the current device is not a GPU, or the declaration does not match the file.
    pub fn read(&self) -> Result<T> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: there is room for a `T`, and the declaration promises a valid one.
        unsafe {
            self.read_into(value.as_mut_ptr())
                .map(|()| value.assume_init())
        }
    }

    /// Sets the value on the current device, between earlier and later launches.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), and if the source declares it `const`.
    pub fn write(&self, value: T) -> Result<()> {
        self.write_from(&value)
    }

    /// # Safety
    ///
    /// `to` has room for a `T`.
    unsafe fn read_into(&self, to: *mut T) -> Result<()> {
        let (home, address) = locate(self.member, false)?;
        // SAFETY: the variable has the size of a `T`, and nothing borrows it.
        unsafe { home.order.read(address, to.cast(), size_of::<T>()) }
    }

    fn write_from(&self, value: &T) -> Result<()> {
        let (home, address) = locate(self.member, true)?;
        // SAFETY: the variable has the size of a `T`, and a shared allocation locks out other uses.
        unsafe {
            home.order
                .write(std::ptr::from_ref(value).cast(), address, size_of::<T>())
        }
    }
}

impl<T: Storable, const N: usize> ForeignVariable<[T; N]> {
    /// Like [`read`](Self::read), for an array that may be too large for the stack.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::with_capacity(N);
        // SAFETY: there is room for `N` elements, and the declaration promises valid ones.
        unsafe {
            self.read_into(values.as_mut_ptr().cast())?;
            values.set_len(N);
        }
        Ok(values)
    }

    /// Like [`write`](Self::write), from a slice of length `N`.
    pub fn copy_from_slice(&self, values: &[T]) -> Result<()> {
        self.write_from(values.try_into().map_err(|_| {
            let (len, name) = (values.len(), self.member.item.name);
            let message = format!("cannot copy a slice of length {len} to `{name}`, of length {N}");
            Error::new(ErrorKind::InvalidArgument, message)
        })?)
    }
}

fn locate(member: &Member, writes: bool) -> Result<(&'static Home, u64)> {
    let declaration = member.declaration()?.expect("a variable is not generic");
    let home = Home::of(declaration.item.file, Device::current()?);
    let loaded = home.module(declaration)?;
    let bound = loaded.bind(declaration)?;
    if writes && bound.read_only {
        let message = format!(
            "cannot write `{}`: it is `const` in C++, so kernels may have its value built in",
            declaration.item.name
        );
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let (address, bytes) = variable_in(loaded.module, &bound.symbol)?;
    if bytes != declaration.signature.result.size {
        return Err(super::mismatch(
            declaration,
            declaration.error(&format!("the driver says that it has {bytes} bytes"), ""),
        ));
    }
    Ok((home, address))
}

impl<T> fmt::Debug for ForeignVariable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "ForeignVariable({} in {})",
            self.member.item.wanted(),
            self.member.item.file.name
        )
    }
}
