//! Launching a kernel that is known only by its handle.

mod unpack;

use super::supply::Packing;
use super::{Config, Dims, Integer, cannot_launch};
use crate::device::cursor::Cursor;
use crate::host::graph::capture;
use crate::host::memory::{Allocation, RawSlice, Use};
use crate::host::texture::RawView;
use crate::{
    Buffer, Device, Error, ErrorKind, Kernel, Over, Parameter, ParameterKind, Result, Stream,
};
use std::{fmt, ptr};
use unpack::unpack;

/// A buffer that [`Kernel::launch_packed`] reads, from `&buffer`, or may write, from `&mut buffer`.
///
/// It is also made from `&image` for a texture, and from `&mut image` for a surface.
pub struct BufferUse<'a> {
    used: Use<'a>,
    address: u64,
    bytes: u64,
    /// With the name of the type that a kernel sees.
    image: Option<(RawView, &'static str)>,
}

impl<'a> BufferUse<'a> {
    fn new<T>(buffer: &'a Buffer<T>, writes: bool) -> Self {
        let (RawSlice { address, len }, used) = buffer.raw(writes);
        let bytes = len * size_of::<T>() as u64;
        BufferUse {
            used,
            address,
            bytes,
            image: None,
        }
    }

    pub(crate) fn image<View>(view: RawView, used: Use<'a>) -> Self {
        BufferUse {
            used,
            address: ptr::from_ref(used.allocation).addr() as u64,
            bytes: 0,
            image: Some((view, std::any::type_name::<View>())),
        }
    }

    /// Where the buffer starts, for packing. An address further into the buffer is as good.
    /// For an image, this is only a number that stands for it.
    pub fn address(&self) -> u64 {
        self.address
    }
}

impl<'a, T> From<&'a Buffer<T>> for BufferUse<'a> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        BufferUse::new(buffer, false)
    }
}

impl<'a, T> From<&'a mut Buffer<T>> for BufferUse<'a> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        BufferUse::new(buffer, true)
    }
}

impl fmt::Debug for BufferUse<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (address, bytes) = (self.address, self.bytes);
        let verb = if self.used.writes { "write" } else { "read" };
        write!(f, "{verb} {bytes} bytes at {address:#x}")
    }
}

impl Kernel {
    /// Launches the kernel as `launch!` does, with arguments that are not known until run time.
    ///
    /// `arguments` holds each of the [`parameters`](Self::parameters) in its range, and need not
    /// be aligned. `buffers` lists the buffers that they point into: the launch is ordered with
    /// their other uses, they may be dropped at once, and reading one reports a panic. A slice need not have its
    /// buffer's type, so a `Buffer<u8>` can hold anything. Two zeros are an empty slice.
    ///
    /// ```
    /// use chevrons::prelude::*;
    /// use chevrons::{BufferUse, ParameterKind};
    ///
    /// #[kernel]
    /// fn amplify(by: f32, values: SliceMut<f32>) {
    ///     values[thread_idx().x] *= by;
    /// }
    ///
    /// let kernel = chevrons::kernels().find(|k| k.path().ends_with("::amplify")).unwrap();
    /// let mut values = Buffer::from_slice(&[1.0f32, 2.0])?;
    /// let buffers = [BufferUse::from(&mut values)];
    ///
    /// let mut bytes = vec![0; kernel.packed_layout().size()];
    /// for parameter in kernel.parameters() {
    ///     let argument = match (parameter.kind(), parameter.type_name()) {
    ///         (ParameterKind::ByValue, "f32") => 3.0f32.to_ne_bytes().to_vec(),
    ///         (ParameterKind::SliceMut, "f32") => {
    ///             [buffers[0].address(), 2].map(u64::to_ne_bytes).concat()
    ///         }
    ///         _ => panic!("there is nothing to pass for `{}`", parameter.name()),
    ///     };
    ///     bytes[parameter.range()].copy_from_slice(&argument);
    /// }
    /// // SAFETY: each argument has its parameter's type, and the buffer is listed.
    /// unsafe { kernel.launch_packed(1, 2, 0, None, &bytes, &buffers)? };
    /// assert_eq!(values.to_vec()?, [3.0, 6.0]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `launch!`. Also if `arguments` has the wrong length, or if a slice is null,
    /// misaligned, runs past the end of a listed buffer, or writes to one that is listed to be read.
    ///
    /// # Safety
    ///
    /// - Each value is a valid one of its type.
    /// - Each slice is memory of the launch's device that holds valid elements. Nothing writes to a
    ///   `&[T]` during the launch, not even through another of its arguments.
    /// - The slice of a `&mut T` or `&mut [T]` overlaps no other argument. A view's shape and strides
    ///   stay within its slice, and a kernel writes a `ViewMut`'s elements as a `SliceMut`'s.
    /// - Memory outside `buffers` is ready when the launch starts and lasts until it has ended.
    /// - If the kernel is an `unsafe fn`, its own conditions hold.
    pub unsafe fn launch_packed(
        &'static self,
        grid: impl Dims,
        block: impl Dims,
        shared_bytes: impl Integer,
        stream: Option<&Stream>,
        arguments: &[u8],
        buffers: &[BufferUse<'_>],
    ) -> Result<()> {
        let config = Config::new(grid, block).shared(shared_bytes);
        let config = stream.map_or(config, |stream| config.stream(stream));
        // SAFETY: the contract is the same.
        unsafe { launch(self, &config, arguments, buffers) }
    }

    /// [`launch_packed`](Self::launch_packed), [`over`](crate::over) an extent.
    ///
    /// # Errors
    ///
    /// Likewise.
    ///
    /// # Safety
    ///
    /// Likewise.
    pub unsafe fn launch_packed_over(
        &'static self,
        extent: Over,
        stream: Option<&Stream>,
        arguments: &[u8],
        buffers: &[BufferUse<'_>],
    ) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { launch(self, &Config::over(extent, stream), arguments, buffers) }
    }
}

/// Fails unless there is a position for each item.
fn check_items(launch: Packing<'_>, parameters: &[Parameter], bytes: &[u8]) -> Result<()> {
    let last_word = |it: &Parameter| {
        bytes[it.range()]
            .last_chunk()
            .map_or(0, |&it| u64::from_ne_bytes(it))
    };
    for (at, parameter) in parameters.iter().enumerate() {
        let (name, len) = (parameter.name(), last_word(parameter));
        let items = match parameter.kind() {
            ParameterKind::Item | ParameterKind::ItemMut => (len, "elements"),
            ParameterKind::ChunksMut => match last_word(&parameters[at + 1]) {
                0 => return Err(launch.empty_chunks(name)),
                size => (len.div_ceil(size), "chunks"),
            },
            _ => continue,
        };
        launch.1.check_items(launch.0, name, items)?;
    }
    Ok(())
}

/// # Safety
///
/// That of [`Kernel::launch_packed`].
unsafe fn launch(
    kernel: &'static Kernel,
    config: &Config<'_>,
    bytes: &[u8],
    buffers: &[BufferUse<'_>],
) -> Result<()> {
    let parameters = kernel.parameters();
    let arguments = unpack(kernel, &parameters, bytes, buffers)
        .map_err(|why| cannot_launch(kernel, Error::new(ErrorKind::InvalidArgument, why)))?;
    check_items(Packing(kernel, config), &parameters, bytes)?;
    let mut pointers = [&arguments.pointers[..], &[ptr::null_mut(); 2]].concat();
    let mut uses = Vec::from_iter(buffers.iter().map(|buffer| ("buffers", buffer.used)));
    let (packed, run) = (
        Cursor::new(&arguments.pointers),
        kernel.definition.run_packed,
    );
    // A graph runs the closure again later, and keeps alive only what the launch uses.
    let owner;
    if !capture::is_planning()
        && let device =
            super::device_for(kernel, config, &uses)?.map_or_else(Device::current, Ok)?
        && device.is_native()
    {
        owner = Allocation::owning(device, Box::new(arguments));
        uses.push(("arguments", Use::new(&owner, false)));
    }
    // SAFETY: the caller vouches for the arguments, and they outlive every call.
    unsafe { super::launch(kernel, config, &uses, &mut pointers, move || run(packed)) }
}
