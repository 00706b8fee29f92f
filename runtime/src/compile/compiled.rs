//! What the compiler makes of a kernel.

use std::fmt;

/// A kernel compiled for one architecture, from [`Kernel::compile`](crate::Kernel::compile).
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn idle() {}
///
/// let compiled = kernel_of!(idle).compile("sm_90")?;
/// assert!(compiled.ptx().contains(kernel_of!(idle).device_name()));
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Clone)]
pub struct Compiled {
    pub(crate) ptx: String,
    pub(crate) cubin: Vec<u8>,
}

impl Compiled {
    /// The PTX assembly.
    pub fn ptx(&self) -> &str {
        &self.ptx
    }

    /// The machine code, as an ELF file. It is empty for a `compute_` architecture.
    pub fn cubin(&self) -> &[u8] {
        &self.cubin
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compiled")
            .field("ptx_bytes", &self.ptx.len())
            .field("cubin_bytes", &self.cubin.len())
            .finish()
    }
}
