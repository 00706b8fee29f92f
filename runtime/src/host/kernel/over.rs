//! The form of a kernel that is launched `over` an extent.
//!
//! It has other code than the form that is given a grid, and so has a handle of its own, which users
//! never see. A kernel that takes an item of each position has only this form.

use super::Kernel;
use crate::base::start_up::call_at_start_up;
use std::sync::OnceLock;

pub(super) enum Role {
    /// With its other form, if the program can launch that.
    Grid(OnceLock<Box<Kernel>>),
    /// With the kernel that it is the other form of.
    Over(Option<&'static Kernel>),
}

/// A marker type that stands for one kernel or instantiation.
pub trait Handled {
    /// Its handle.
    fn handle() -> &'static Kernel;
}

/// Merely compiling a call makes the form exist before `main`, so that a bundle has it.
#[inline(always)]
pub fn note_over<K: Handled>() {
    extern "C" fn make<K: Handled>() {
        K::handle().over();
    }
    call_at_start_up!(make::<K>);
}

impl Kernel {
    pub(crate) fn is_over(&self) -> bool {
        matches!(self.role, Role::Over(_))
    }

    #[inline]
    pub(crate) fn over(&'static self) -> &'static Kernel {
        let new = || Box::new(Kernel::with_role(self.definition, Role::Over(Some(self))));
        match &self.role {
            Role::Grid(other) => other.get_or_init(new),
            Role::Over(_) => self,
        }
    }

    /// For benchmarks.
    #[doc(hidden)]
    pub fn __over(&'static self) -> &'static Kernel {
        self.over()
    }

    /// Itself, and its other form if it has one.
    pub(crate) fn forms(&self) -> impl Iterator<Item = &Kernel> {
        let other = match &self.role {
            Role::Grid(other) => other.get(),
            Role::Over(_) => None,
        };
        [self].into_iter().chain(other.map(Box::as_ref))
    }

    /// The handle that `kernel_of!` gives.
    pub(super) fn public(&'static self) -> &'static Kernel {
        match self.role {
            Role::Over(Some(kernel)) => kernel,
            _ => self,
        }
    }
}
