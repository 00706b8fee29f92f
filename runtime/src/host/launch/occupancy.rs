//! How many blocks of a kernel a multiprocessor holds.

use super::limits;
use super::{Config, Dims, Integer};
use crate::backend::{Function, Shape};
use crate::{Device, Kernel, Result};

impl Kernel {
    /// How many blocks of this shape, with this much dynamic shared memory, one multiprocessor of
    /// the [current device](Device::current) runs at once. On the CPU that is 1.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn clear(y: SliceMut<f32>) {
    ///     for i in (global_idx().x..y.len()).step_by(global_dim().x) {
    ///         y[i] = 0.0;
    ///     }
    /// }
    ///
    /// // Just enough blocks to fill the device.
    /// let block = kernel_of!(clear).suggested_block_size(0)?;
    /// let multiprocessors = Device::current()?.properties()?.multiprocessors;
    /// let grid = kernel_of!(clear).max_active_blocks(block, 0)? * multiprocessors;
    /// launch!(clear<<<grid, block>>>(&mut Buffer::zeroed(1000)?))?;
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a launch of that shape would fail.
    pub fn max_active_blocks(
        &'static self,
        block: impl Dims,
        shared_bytes: impl Integer,
    ) -> Result<usize> {
        let (device, function, shape) =
            self.loaded_for(Config::new(1, block).shared(shared_bytes))?;
        let (threads, shared) = (shape.block.iter().product(), shape.shared_bytes as usize);
        let blocks = (device.backend()).max_active_blocks(function, threads, shared)?;
        Ok(blocks as usize)
    }

    /// The number of threads in a block that gives the highest occupancy on the
    /// [current device](Device::current), with this much dynamic shared memory for each block.
    /// [`max_active_blocks`](Self::max_active_blocks) has an example.
    ///
    /// For a foreign kernel that requires one block, it is the number of threads in that block. On the CPU it is
    /// 256, or the kernel's `max_threads` if that is less.
    ///
    /// # Errors
    ///
    /// If every launch with that much shared memory would fail.
    pub fn suggested_block_size(&'static self, shared_bytes: impl Integer) -> Result<usize> {
        let required = self.general(Device::current()?)?.function.required_block;
        let [x, y, z] = required.unwrap_or([1; 3]);
        let config = Config::new(1, (x, y, z)).shared(shared_bytes);
        let (device, function, shape) = self.loaded_for(config)?;
        if required.is_some() {
            return Ok((x * y * z) as usize);
        }
        let limit = limits::most_threads(self, function);
        let shared = shape.shared_bytes as usize;
        Ok(device.backend().best_block_size(function, limit, shared)? as usize)
    }

    pub(super) fn loaded_for(
        &'static self,
        config: Config<'_>,
    ) -> Result<(Device, &'static Function, Shape)> {
        let device = Device::current()?;
        let function = &self.general(device)?.function;
        limits::check_shape(&config, self, function, device).map_err(|error| {
            error.context(format_args!(
                "cannot find the occupancy of `{}`",
                self.path()
            ))
        })?;
        Ok((device, function, config.shape()))
    }
}
