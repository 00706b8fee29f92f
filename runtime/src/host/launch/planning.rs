//! A launch within `Plan::of`, which is listed and not made.

use super::{Config, cannot_launch, device_for, limits};
use crate::host::graph::capture;
use crate::host::kernel::{Numbers, Sample};
use crate::host::memory::Named;
use crate::host::plan::Planned;
use crate::{Kernel, Result};

/// # Safety
///
/// The numbers are of a launch of `kernel`.
pub(super) unsafe fn add(
    kernel: &'static Kernel,
    config: &Config<'_>,
    uses: &[Named<'_>],
    numbers: Numbers<'_>,
) -> Result<()> {
    let real = Vec::from_iter(
        uses.iter()
            .copied()
            .filter(|(_, used)| !used.is_placeholder()),
    );
    let device = device_for(kernel, config, &real)?;
    limits::check_shape_anywhere(config, kernel).map_err(|error| cannot_launch(kernel, error))?;
    capture::plan(Planned {
        kernel,
        device,
        // SAFETY: the contract is the same.
        sample: unsafe { Sample::of(kernel, numbers) },
    });
    Ok(())
}
