//! One piece of captured work, which owns copies of its arguments.

use crate::backend::{Launch, Native, Place, RawStream, Shape};
use crate::host::kernel::{LoadedKernel, Numbers, Submitted};
use crate::host::launch::Parameters;
use crate::{Device, Kernel, Result};
use std::ffi::c_void;
use std::{mem, ptr};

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
    parameters: Parameters,
    native: Box<dyn Native>,
}

// SAFETY: a kernel's arguments are `Send`.
unsafe impl Send for Captured {}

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
        loaded.check_resident(device, shape)?;
        Ok(Step::Launch(Captured {
            loaded,
            shape,
            // SAFETY: the caller vouches for the parameters.
            is_quick: loaded.is_quick(unsafe { Numbers::new(&shape, parameters) }),
            // SAFETY: likewise.
            parameters: unsafe { Parameters::copy(kernel, parameters) },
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

    /// Gives the work to `raw`.
    ///
    /// # Safety
    ///
    /// The step's memory is ready whenever the work runs.
    pub(super) unsafe fn submit(&mut self, raw: &dyn RawStream, number: u64) -> Result<Submitted> {
        // SAFETY: the work was checked when it was captured, and the caller vouches for the rest.
        unsafe {
            match self {
                Step::Fill { to, element, count } => {
                    raw.fill(*to, element, *count).map(|()| (None, None))
                }
                Step::Copy { from, to, bytes } => {
                    raw.copy(*from, *to, *bytes).map(|()| (None, None))
                }
                Step::Launch(captured) => {
                    let mut launch = Launch {
                        function: &captured.loaded.function,
                        shape: &captured.shape,
                        ticket: number,
                        is_quick: captured.is_quick,
                        parameters: captured.parameters.pointers_mut(),
                        native: &*captured.native,
                    };
                    captured.loaded.launch(raw, &mut launch)
                }
            }
        }
    }
}
