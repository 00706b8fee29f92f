//! Leaves a thread's CUDA context as another library had it.

use crate::{Device, Result};
use std::marker::PhantomData;

/// Puts back the thread's CUDA context when it is dropped. It is from [`Device::enter`].
#[must_use = "the context is put back when this is dropped"]
#[derive(Debug)]
pub struct Entered {
    device: Device,
    earlier: usize,
    on_this_thread: PhantomData<*const ()>,
}

impl Device {
    /// Makes this GPU's context the thread's, until the result is dropped. On the CPU it does nothing.
    ///
    /// Any call on a GPU leaves its context current, which CUDA's runtime takes for a change of device. So code
    /// that PyTorch or the like calls should hold this meanwhile. It does not change [`Device::current`].
    ///
    /// ```
    /// let device = chevrons::Device::current()?;
    /// let _entered = device.enter()?;
    /// device.synchronize()?;
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn enter(&self) -> Result<Entered> {
        Ok(Entered {
            device: *self,
            earlier: self.backend().swap_context(None)?,
            on_this_thread: PhantomData,
        })
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        let _ = self.device.backend().swap_context(Some(self.earlier));
    }
}
