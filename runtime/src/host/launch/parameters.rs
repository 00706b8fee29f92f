//! A copy of a launch's C++ parameters, which outlives the launch.

use crate::host::texture::RawView;
use crate::{Kernel, ParameterKind};
use std::ffi::c_void;
use std::ptr;

pub(crate) struct Parameters {
    /// As in a [`Launch`](crate::backend::Launch). Each but the last owns its [`words`].
    pointers: Vec<*mut c_void>,
    sizes: Vec<usize>,
}

// SAFETY: it owns what it points to, and a kernel's arguments are `Send`.
unsafe impl Send for Parameters {}
// SAFETY: they are `Sync` too.
unsafe impl Sync for Parameters {}

type Word = std::mem::MaybeUninit<u64>;

/// The driver reads a byte even for a parameter that has none.
fn words(size: usize) -> usize {
    size / 8 + 1
}

impl Parameters {
    pub fn zeroed(kernel: &Kernel) -> Parameters {
        let mut sizes = Vec::new();
        for parameter in kernel.parameters() {
            match parameter.kind() {
                ParameterKind::ByValue => sizes.push(parameter.type_layout().size()),
                ParameterKind::Image => sizes.push(size_of::<RawView>()),
                kind if kind.has_len() => sizes.extend([8, 8]),
                _ => sizes.push(8),
            }
        }
        sizes.extend(kernel.is_over().then_some(size_of::<[u64; 3]>()));
        let room = |&size| Box::into_raw(vec![Word::zeroed(); words(size)].into_boxed_slice());
        let pointers = sizes.iter().map(room).map(|room| room.cast());
        Parameters {
            pointers: pointers.chain([ptr::null_mut()]).collect(),
            sizes,
        }
    }

    /// # Safety
    ///
    /// `from` points to each of the kernel's C++ parameters, and ends with a spare slot.
    pub unsafe fn copy(kernel: &Kernel, from: &[*mut c_void]) -> Parameters {
        let copy = Parameters::zeroed(kernel);
        assert_eq!(
            copy.pointers.len(),
            from.len(),
            "the stub passes what is declared"
        );
        for ((&from, &to), &size) in from.iter().zip(&copy.pointers).zip(&copy.sizes) {
            // SAFETY: both have this size.
            unsafe { ptr::copy_nonoverlapping(from.cast::<u8>(), to.cast(), size) };
        }
        copy
    }

    /// `None` if the bytes would not lie within the parameter.
    pub fn write(&mut self, parameter: usize, offset: usize, bytes: &[u8]) -> Option<()> {
        let fits = offset.checked_add(bytes.len())? <= *self.sizes.get(parameter)?;
        // SAFETY: they lie within it.
        fits.then(|| unsafe {
            let to = self.pointers[parameter].byte_add(offset);
            ptr::copy_nonoverlapping(bytes.as_ptr(), to.cast(), bytes.len());
        })
    }

    pub fn pointers(&self) -> &[*mut c_void] {
        &self.pointers
    }

    /// # Safety
    ///
    /// Only the last is changed.
    pub unsafe fn pointers_mut(&mut self) -> &mut [*mut c_void] {
        &mut self.pointers
    }
}

impl Drop for Parameters {
    fn drop(&mut self) {
        for (&start, &size) in self.pointers.iter().zip(&self.sizes) {
            let room = ptr::slice_from_raw_parts_mut(start.cast::<Word>(), words(size));
            // SAFETY: it came from a box of this length.
            drop(unsafe { Box::from_raw(room) });
        }
    }
}
