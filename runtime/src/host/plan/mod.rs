//! Launches that are named without being run.

pub(crate) mod recording;

use crate::base::parallel;
use crate::host::graph::capture::Capture;
use crate::host::kernel::{self, Numbers, Sample};
use crate::host::launch::{self, Config};
use crate::{Device, Kernel, Result};
use std::fmt;

/// A list of launches that have not run: to [compile ahead](Self::prepare), to
/// [put in a bundle](crate::Bundle::compile_with), or to see their [checks](Kernel::checks_in).
///
/// It keeps each launch's shape, lengths and other numbers, and no memory.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn reverse(values: SliceMut<u32>) {
///     let value = values[thread_idx().x];
///     sync_threads();
///     values[block_dim().x - 1 - thread_idx().x] = value;
/// }
///
/// let plan = Plan::of(|| {
///     for len in [2, 3, 64] {
///         launch!(reverse<<<1, len>>>(Buffer::placeholder(len)?))?;
///     }
///     Ok(())
/// })?;
/// plan.prepare()?;
///
/// // This compiles and loads nothing.
/// let mut values = Buffer::from_slice(&[1, 2, 3])?;
/// launch!(reverse<<<1, 3>>>(&mut values))?;
/// assert_eq!(values.to_vec()?, [3, 2, 1]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Default)]
pub struct Plan {
    launches: Vec<Planned>,
}

pub(crate) struct Planned {
    pub kernel: &'static Kernel,
    /// That of its stream and buffers, if it has any that are real.
    pub device: Option<Device>,
    pub sample: Sample,
}

impl Plan {
    /// Runs `work`, and lists this thread's launches instead of making them. Its fills and copies
    /// are left out, so no buffer changes. Other threads carry on as usual.
    ///
    /// A launch's arguments can be real buffers, or [placeholders](crate::Buffer::placeholder), which
    /// take no memory. With only those, this needs no GPU and chooses no default device.
    ///
    /// A texture or surface needs a real image.
    ///
    /// # Errors
    ///
    /// If `work` fails. Within it, a launch that no device could make is an error. So is what needs
    /// the launches to have run, as in [`Graph::capture`](crate::Graph::capture): moving values to
    /// or from the host other than by `Buffer::from_slice`, events, cudarc's memory, and graphs.
    pub fn of(work: impl FnOnce() -> Result<()>) -> Result<Plan> {
        let capture = Capture::begin_plan()?;
        work()?;
        let launches = capture.end_plan()?;
        Ok(Plan { launches })
    }

    /// The launches of both plans.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn idle() {}
    ///
    /// let with_block = |threads: u32| Plan::of(|| launch!(idle<<<1, threads>>>()));
    /// with_block(32)?.join(with_block(64)?).prepare()?;
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    #[must_use]
    pub fn join(mut self, other: Plan) -> Plan {
        self.launches.extend(other.launches);
        self
    }

    /// Compiles and loads what each launch needs, on every core, so that the launch itself does
    /// neither. Each gets its own variant if it needs one, however many the kernel has already.
    ///
    /// A launch is prepared for the device of its stream and buffers, or for the
    /// [current one](Device::current) if it has neither.
    ///
    /// # Errors
    ///
    /// If one of the launches would fail because of its kernel or its shape.
    pub fn prepare(&self) -> Result<()> {
        let mut launches = Vec::new();
        for launch in &self.launches {
            let device = launch.device.map_or_else(Device::current, Ok)?;
            launches.push((launch.kernel, device, launch.sample.numbers()));
        }
        kernel::prepare(&launches)?;
        let check = |&(kernel, device, numbers): &(_, _, Numbers<'_>)| {
            let config = Config::of_shape(numbers.shape);
            let loaded = launch::checked_version(kernel, &config, device, numbers)?;
            (loaded.map_or(Ok(()), |it| it.check_resident(device, *numbers.shape)))
                .map_err(|error| launch::cannot_launch(kernel, error))
        };
        parallel::try_map(&launches, check).map(drop)
    }

    /// The kernel of each launch.
    pub(crate) fn kernels(&self) -> impl Iterator<Item = &'static Kernel> {
        self.launches.iter().map(|launch| launch.kernel)
    }

    pub(crate) fn launches_of<'a>(
        &'a self,
        kernel: &'a Kernel,
    ) -> impl Iterator<Item = Numbers<'a>> {
        let own = self.launches.iter().filter(move |it| it.kernel == kernel);
        own.map(|launch| launch.sample.numbers())
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("launches", &self.launches.len())
            .finish()
    }
}
