//! Reading a launch's shape and integer arguments, as guards name them.

use crate::backend::Shape;
use crate::base::freeze::freeze;
use chevrons_compiler::guard::{Fit, Guard, Input};
use std::ffi::c_void;

/// The numbers of one launch.
#[derive(Clone, Copy)]
pub(crate) struct Numbers<'a> {
    pub shape: &'a Shape,
    pub(super) parameters: &'a [*mut c_void],
}

// SAFETY: it only reads the parameters, which nothing writes to during a launch.
unsafe impl Sync for Numbers<'_> {}

impl<'a> Numbers<'a> {
    /// # Safety
    ///
    /// These are the C++ parameters of the kernel that they will be used with.
    #[inline]
    pub unsafe fn new(shape: &'a Shape, parameters: &'a [*mut c_void]) -> Self {
        // A guard that was made for another launch may read padding, or an enum's unused fields.
        freeze(parameters.as_ptr());
        Numbers { shape, parameters }
    }

    /// An integer that lies within what an [`Input`] names.
    #[inline(always)]
    pub(super) fn integer<T: Into<u64>>(&self, parameter: usize, offset: usize) -> u64 {
        // SAFETY: the kernel's translation names only integers and addresses that are there.
        unsafe {
            let at = self.parameters.get_unchecked(parameter).byte_add(offset);
            at.cast::<T>().read_unaligned().into()
        }
    }

    /// How well a variant of the kernel suits them.
    pub(super) fn fit(&self, guard: &Guard) -> Fit {
        let mut inputs = [0; Guard::INPUTS];
        for (bits, &input) in inputs.iter_mut().zip(&guard.inputs) {
            *bits = self.read(input);
        }
        guard.fit(&inputs)
    }

    pub(super) fn read(&self, input: Input) -> u64 {
        match input {
            Input::Grid(axis) => self.shape.grid[axis].into(),
            Input::Block(axis) => self.shape.block[axis].into(),
            Input::SharedBytes => self.shape.shared_bytes.into(),
            Input::Misalignment(parameter) => self.integer::<u64>(parameter, 0) % 16,
            Input::Integer {
                parameter,
                offset,
                bytes,
                ..
            } => match bytes {
                8 => self.integer::<u64>(parameter, offset),
                4 => self.integer::<u32>(parameter, offset),
                2 => self.integer::<u16>(parameter, offset),
                _ => self.integer::<u8>(parameter, offset),
            },
        }
    }
}
