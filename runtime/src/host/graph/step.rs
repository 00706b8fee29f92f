//! One piece of captured work, which owns copies of its arguments.

use crate::backend::limits::check_resident;
use crate::backend::{Failure, Launch, Native, Place, RawStream, Shape};
use crate::host::kernel::{LoadedKernel, Numbers};
use crate::host::texture::RawView;
use crate::{Device, Kernel, ParameterKind, Result};
use std::ffi::c_void;
use std::mem::{self, MaybeUninit};
use std::ptr;

/// A kernel's body with its arguments, as a stub makes it.
pub(crate) trait Body: Native {
    /// # Safety
    ///
    /// It holds only `Copy` values, and what they point to outlives the copy.
    unsafe fn duplicate(&self) -> Box<dyn Native>;
}

impl<F: Fn() + Sync> Body for F {
    unsafe fn duplicate(&self) -> Box<dyn Native> {
        // SAFETY: as the caller promises.
        unsafe { mem::transmute::<Box<dyn Native + '_>, _>(Box::new(ptr::read(self))) }
    }
}

pub(crate) enum Step {
    Launch(Captured),
    Fill {
        to: u64,
        element: Box<[u8]>,
        count: usize,
    },
    Copy {
        from: Place,
        to: Place,
        bytes: usize,
    },
}

pub(crate) struct Captured {
    loaded: &'static LoadedKernel,
    shape: Shape,
    is_quick: bool,
    /// As in a [`Launch`]. They point into `_values`.
    parameters: Vec<*mut c_void>,
    _values: Vec<Vec<MaybeUninit<u64>>>,
    native: Box<dyn Native>,
}

// SAFETY: the pointers are into its own memory, and a kernel's arguments are `Send`.
unsafe impl Send for Captured {}

/// The size of each C++ parameter.
fn parameter_sizes(kernel: &Kernel) -> Vec<usize> {
    let mut sizes = Vec::new();
    for parameter in kernel.parameters() {
        match parameter.kind() {
            ParameterKind::ByValue => sizes.push(parameter.type_layout().size()),
            ParameterKind::Slice | ParameterKind::SliceMut => sizes.extend([8, 8]),
            ParameterKind::ConstPointer | ParameterKind::MutPointer => sizes.push(8),
            ParameterKind::Image => sizes.push(size_of::<RawView>()),
        }
    }
    sizes
}

impl Step {
    /// # Safety
    ///
    /// That of [`launch`](crate::host::launch::launch).
    pub(super) unsafe fn launch(
        (kernel, loaded): (&'static Kernel, &'static LoadedKernel),
        (device, shape): (Device, Shape),
        parameters: &[*mut c_void],
        native: &dyn Body,
    ) -> Result<Step> {
        // A device would only find this out in the first replay.
        let function = &loaded.function;
        if function.kernel.cooperative {
            check_resident(shape, device.backend().resident_blocks(function, shape)?)?;
        }
        let copy = |(&from, bytes): (&*mut c_void, usize)| {
            let mut value = vec![MaybeUninit::<u64>::zeroed(); bytes / 8 + 1];
            // SAFETY: the parameter has this size, and the copy has room.
            unsafe {
                ptr::copy_nonoverlapping(from.cast::<u8>(), value.as_mut_ptr().cast(), bytes)
            };
            value
        };
        let sizes = parameter_sizes(kernel);
        assert_eq!(
            sizes.len() + 1,
            parameters.len(),
            "the stub passes what is declared"
        );
        let mut values = Vec::from_iter(parameters.iter().zip(sizes).map(copy));
        let pointers = values.iter_mut().map(|value| value.as_mut_ptr().cast());
        Ok(Step::Launch(Captured {
            loaded,
            shape,
            // SAFETY: the caller vouches for the parameters.
            is_quick: loaded.is_quick(unsafe { Numbers::new(&shape, parameters) }),
            parameters: pointers.chain([ptr::null_mut()]).collect(),
            _values: values,
            // SAFETY: it points only into memory that the launch uses, which the graph keeps.
            native: unsafe { native.duplicate() },
        }))
    }

    pub(super) fn kernel(&self) -> Option<&'static LoadedKernel> {
        match self {
            Step::Launch(captured) => Some(captured.loaded),
            Step::Fill { .. } | Step::Copy { .. } => None,
        }
    }

    /// Gives the work to `raw`, and returns the failure of a launch that ran at once.
    ///
    /// # Safety
    ///
    /// The step's memory is ready whenever the work runs.
    pub(super) unsafe fn submit(
        &mut self,
        raw: &dyn RawStream,
        number: u64,
    ) -> Result<Option<Box<Failure>>> {
        // SAFETY: the work was checked when it was captured, and the caller vouches for the rest.
        unsafe {
            match self {
                Step::Fill { to, element, count } => raw.fill(*to, element, *count).map(|()| None),
                Step::Copy { from, to, bytes } => raw.copy(*from, *to, *bytes).map(|()| None),
                Step::Launch(captured) => {
                    let mut launch = Launch {
                        function: &captured.loaded.function,
                        shape: &captured.shape,
                        ticket: number,
                        is_quick: captured.is_quick,
                        parameters: &mut captured.parameters,
                        native: &*captured.native,
                    };
                    captured.loaded.launch(raw, &mut launch)
                }
            }
        }
    }
}
