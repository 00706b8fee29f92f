//! Devices.

mod choice;
mod context;
mod properties;
#[cfg(test)]
mod third_backend;

pub(crate) use choice::foresee_default;

pub use context::Entered;

use crate::Result;
use crate::backend::cpu;
use crate::backend::cuda;
use crate::backend::{Backend, Capabilities};
use crate::base::environment::{self, DeviceName};
use crate::base::sync::lock;
use crate::host::order::{self, Queues};
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex};
use std::{fmt, ptr};

/// Somewhere to run kernels: a CUDA GPU, or the CPU.
///
/// This is a cheap handle, and the device stays open for the rest of the process. It displays as
/// `cpu`, `checked` or, for example, `cuda:0 (NVIDIA H100)`.
///
/// Launches, copies, waits and drops work from any thread, whichever device is current there. A GPU's
/// context, modules and streams last as long as the process: a dropped [`Stream`](crate::Stream) is kept for
/// reuse.
///
/// ```
/// use chevrons::{Buffer, Device};
///
/// for device in Device::all() {
///     device.make_current();
///     let buffer = Buffer::from_slice(&[1, 2, 3])?;
///     assert_eq!(buffer.device(), device);
///     println!("{device} holds {:?}", buffer.to_vec()?);
/// }
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Device(&'static State);

struct State {
    /// Its place among the opened devices.
    index: usize,
    /// What it displays as.
    label: String,
    name: String,
    /// Its CUDA ordinal, if it has one.
    ordinal: Option<usize>,
    backend: &'static dyn Backend,
    capabilities: Capabilities,
    queues: Queues,
}

static OPENED: Mutex<Vec<Device>> = Mutex::new(Vec::new());

thread_local! {
    static CURRENT: Cell<Option<Device>> = const { Cell::new(None) };
}

impl Device {
    /// This thread's device: the one last [made current](Self::make_current), or else the default.
    ///
    /// `CHEVRONS_DEVICE` (`cuda`, `cuda:N`, `cpu` or `checked`) names the default. Without it, that
    /// is the first usable GPU, or else the CPU, with one line on stderr that says why.
    ///
    /// # Errors
    ///
    /// If `CHEVRONS_DEVICE` is invalid or names a device that cannot be opened.
    #[inline]
    pub fn current() -> Result<Device> {
        match CURRENT.get() {
            Some(device) => Ok(device),
            None => choice::default_device().inspect(|device| device.make_current()),
        }
    }

    /// The CPU, which runs the kernel as rustc compiled it, within CUDA's limits.
    ///
    /// Its first launch installs a panic hook that silences kernels' panics. A later hook that calls its
    /// predecessor sees those too. After a stack overflow, a launch's buffers hold whatever had been written.
    pub fn cpu() -> Device {
        static CPU: LazyLock<Device> =
            LazyLock::new(|| Device::open("cpu", "CPU", None, &cpu::Cpu::Plain));
        *CPU
    }

    /// The CPU with checks: it also reports data races, reads of unwritten shared memory, and
    /// unchecked indices that are out of bounds. A report arrives as a panic does.
    ///
    /// It runs a launch on one core, and the same way every time. It is a device of its own, so it
    /// does not take [`Device::cpu`]'s buffers.
    ///
    /// `SeqCst` orders plain memory as `AcqRel` does, and a fence orders only through an atomic of its own
    /// thread. An atomic that is not `Relaxed` takes many times as long as one that is, and a kernel that
    /// releases keeps about 14 bytes for each thread that does. Padding does not count as unwritten.
    ///
    /// Threads that still spin a second after the launch's first fault are stopped. Once the blocks that spin
    /// have 8,192 threads, only the grid's last block joins them, so a wait for any other never ends. After
    /// about 40 million such reads with no block ending, a note on stderr names the line and the element.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn count(total: SliceMut<u32>) {
    ///     total[0] += 1;
    /// }
    ///
    /// Device::checked_cpu().make_current();
    /// let mut total = Buffer::zeroed(1)?;
    /// launch!(count<<<1, 2>>>(&mut total))?;
    /// assert!(total.to_vec().unwrap_err().to_string().contains("data race on `total[0]`"));
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    pub fn checked_cpu() -> Device {
        static CHECKED: LazyLock<Device> =
            LazyLock::new(|| Device::open("checked", "checked CPU", None, &cpu::Cpu::Checked));
        *CHECKED
    }

    /// The GPU with this CUDA ordinal.
    ///
    /// # Errors
    ///
    /// If there is no driver or no such GPU, or either is too old.
    pub fn cuda(ordinal: usize) -> Result<Device> {
        static OPENING: Mutex<()> = Mutex::new(());
        let _alone = lock(&OPENING);
        let is_wanted = |device: &Device| device.0.ordinal == Some(ordinal);
        if let Some(device) = Device::opened().into_iter().find(is_wanted) {
            return Ok(device);
        }
        let gpu = cuda::Gpu::open(ordinal)
            .map_err(|error| error.context(format_args!("cannot use cuda:{ordinal}")))?;
        let gpu = &*Box::leak(Box::new(gpu));
        let label = format!("cuda:{ordinal} ({})", gpu.name);
        Ok(Device::open(&label, &gpu.name, Some(ordinal), gpu))
    }

    /// The number of GPUs that the CUDA driver shows.
    ///
    /// # Errors
    ///
    /// If there is no working driver.
    pub fn cuda_count() -> Result<usize> {
        cuda::device_count()
    }

    /// The CPU, the checked CPU, then every GPU that can be opened. A test can loop over this to
    /// run everywhere.
    pub fn all() -> Vec<Device> {
        let gpus = (0..Device::cuda_count().unwrap_or(0)).flat_map(Device::cuda);
        [Device::cpu(), Device::checked_cpu()]
            .into_iter()
            .chain(gpus)
            .collect()
    }

    /// Makes this the device of the calling thread's new buffers and streams, and of its launches
    /// that have neither.
    pub fn make_current(&self) {
        CURRENT.set(Some(*self));
    }

    /// Whether this is a CUDA GPU.
    pub fn is_cuda(&self) -> bool {
        self.0.ordinal.is_some()
    }

    /// The product name that the driver gives, or `CPU`, or `checked CPU`.
    pub fn name(&self) -> &'static str {
        &self.0.name
    }

    /// Waits for all work on the device.
    ///
    /// # Errors
    ///
    /// If a kernel that this thread launched has panicked, and no earlier wait reported it.
    pub fn synchronize(&self) -> Result<()> {
        Queues::synchronize(*self)?;
        order::thread::take_failures(*self).deliver()
    }

    fn open(
        label: &str,
        name: &str,
        ordinal: Option<usize>,
        backend: &'static dyn Backend,
    ) -> Device {
        let mut opened = lock(&OPENED);
        let device = Device(Box::leak(Box::new(State {
            index: opened.len(),
            label: label.into(),
            name: name.into(),
            ordinal,
            backend,
            capabilities: backend.capabilities(),
            queues: Queues::default(),
        })));
        opened.push(device);
        drop(opened);
        order::report_at_exit(device);
        device
    }

    /// The CPU device that this thread or the environment has chosen, or else the plain one.
    pub(crate) fn for_host_memory() -> Result<Device> {
        Ok(
            match (
                CURRENT.get().filter(|it| it.is_native()),
                environment::device()?,
            ) {
                (Some(current), _) => current,
                (None, Some(DeviceName::Checked)) => Device::checked_cpu(),
                (None, _) => Device::cpu(),
            },
        )
    }

    /// Whether this thread has it as its current device already.
    #[inline]
    pub(crate) fn is_current(self) -> bool {
        CURRENT.get() == Some(self)
    }

    /// Whether its memory is the host's, and its work is done by the time that a call returns.
    pub(crate) fn is_native(self) -> bool {
        self.0.capabilities.native.is_some()
    }

    pub(crate) fn opened() -> Vec<Device> {
        lock(&OPENED).clone()
    }

    /// A small number that no other device has.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.index
    }

    pub(crate) fn ordinal(self) -> Option<usize> {
        self.0.ordinal
    }

    pub(crate) fn backend(self) -> &'static dyn Backend {
        self.0.backend
    }

    #[inline]
    pub(crate) fn capabilities(self) -> &'static Capabilities {
        &self.0.capabilities
    }

    pub(crate) fn queues(self) -> &'static Queues {
        &self.0.queues
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Device) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index().hash(state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.label)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
