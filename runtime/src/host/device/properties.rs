//! What a device has.

use crate::{Device, Properties, Result};

impl Device {
    /// The device's size and speed. Each call asks the driver, which can take a millisecond.
    ///
    /// The CPU has a multiprocessor for each core.
    pub fn properties(&self) -> Result<Properties> {
        self.backend().properties()
    }

    /// The bytes of a GPU's memory that new buffers can have, or `None` for the CPU.
    ///
    /// A dropped buffer counts as taken until [`synchronize`](Self::synchronize).
    pub fn free_memory(&self) -> Result<Option<usize>> {
        self.backend().free_memory()
    }

    /// Waits for a GPU, and gives up the memory of its dropped buffers.
    ///
    /// That memory is otherwise kept for new buffers, which makes allocating them quick. Call this
    /// when another library or process needs it.
    ///
    /// ```
    /// let buffer = chevrons::Buffer::<u8>::zeroed(1 << 20)?;
    /// let device = buffer.device();
    /// drop(buffer);
    /// device.release_memory()?;
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn release_memory(&self) -> Result<()> {
        self.backend().release_memory()
    }
}
