//! The one error type.

use crate::Dim3;
use std::any::Any;
use std::fmt;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong on the host or in a kernel.
///
/// Its text names the cause. `Debug` prints the same text, so `main` can return it.
///
/// A kernel's panic comes from the first wait that depends on it, and from no other. Dependence is followed
/// by whole buffers, or by the halves from `split_at_mut`. If one wait reports several launches, the text has
/// a line for each of the first 16, and counts the rest.
///
/// A panic that no wait reports is printed at exit. Once there are more than about a thousand such, those
/// that no buffer depends on are only counted, or are printed at once if their stream and thread are gone
/// too.
///
/// ```
/// use chevrons::{Buffer, ErrorKind};
///
/// let error = Buffer::<u64>::zeroed(usize::MAX).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::OutOfMemory);
/// ```
///
/// Where one wait reports several launches, the accessors describe the first.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn picky() {
///     assert!(global_idx().x != 70, "not {}", 70);
/// }
///
/// launch!(picky<<<4, 32>>>())?;
/// let error = Device::current()?.synchronize().unwrap_err();
/// assert_eq!(error.panic_message(), Some("not 70"));
/// assert_eq!(error.kernel(), Some(kernel_of!(picky)));
/// assert_eq!((error.block().unwrap().x, error.thread().unwrap().x), (2, 6));
/// assert_eq!(error.location().unwrap().file(), file!());
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

/// A `Kernel`, whose type only the host layer knows.
pub(crate) type KernelHandle = &'static (dyn Any + Send + Sync);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    location: Option<SourceLocation>,
    kernel: Option<KernelHandle>,
    /// The block, the thread in that, and the thread in the grid.
    position: Option<[[u64; 3]; 3]>,
    panic_message: Option<String>,
}

/// A place in Rust source, from [`Error::location`]. It prints as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLocation {
    file: String,
    line: u32,
    column: u32,
}

impl SourceLocation {
    pub(crate) fn new(file: String, line: u32, column: u32) -> SourceLocation {
        SourceLocation { file, line, column }
    }

    fn parse(text: &str) -> Option<SourceLocation> {
        let mut parts = text.rsplitn(3, ':');
        Some(SourceLocation {
            column: parts.next()?.parse().ok()?,
            line: parts.next()?.parse().ok()?,
            file: parts.next()?.into(),
        })
    }

    /// The file, as `file!()` gives it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column, from 1.
    pub fn column(&self) -> u32 {
        self.column
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The driver, the device or NVRTC is missing, they do not work together, or the device lacks a
    /// [`Feature`](crate::Feature).
    Unavailable,
    /// A `CHEVRONS_*` variable has a value that cannot be used.
    Environment,
    /// The kernel uses something that kernels cannot use.
    Refused,
    /// NVRTC rejected the kernel.
    Compile,
    /// A foreign declaration does not match what its file defines.
    Mismatch,
    /// A PTX, cubin or fatbin file is truncated, damaged, too large or of another format.
    InvalidImage,
    /// A launch's shape, shared memory or parameters are beyond the limits.
    InvalidLaunch,
    /// A range, length, buffer or stream does not suit the call.
    InvalidArgument,
    /// Memory ran out, or a size overflowed.
    OutOfMemory,
    /// A kernel panicked.
    Panic,
    /// The live threads of a block or warp did not all reach the same barrier or warp call.
    Divergence,
    /// On the checked device, two threads used the same memory with nothing to order them, or a
    /// launch read a surface's texel that it had written.
    Race,
    /// On the checked device, a thread read `shared_uninit!` memory that none had written.
    UnwrittenRead,
    /// On the checked device, unsafe code went out of a view's bounds or misaligned an element. On
    /// either CPU device, a barrier expected other bytes than its copies brought, or a block ended before them.
    InvalidAccess,
    /// A call to the CUDA driver failed for another reason.
    Driver,
    /// A [`Bundle`](crate::Bundle) cannot be read or written, is stale, or lacks what is needed.
    Bundle,
    /// On the CPU, the threads of a block or a cluster all waited, and none could end another's wait.
    Deadlock,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error(Box::new(Details {
            kind,
            message: message.into(),
            location: None,
            kernel: None,
            position: None,
            panic_message: None,
        }))
    }

    /// For a call that has no result because a kernel panicked, when another wait has taken the panic.
    pub(crate) fn reported_elsewhere() -> Error {
        let message = "a kernel panicked, and a wait in another thread has reported that";
        Error::new(ErrorKind::Panic, message)
    }

    /// Sets the location, from something that prints as `file:line:column`.
    pub(crate) fn at(mut self, location: impl fmt::Display) -> Error {
        self.0.location = SourceLocation::parse(&location.to_string());
        self
    }

    pub(crate) fn in_kernel(mut self, kernel: KernelHandle) -> Error {
        self.0.kernel = Some(kernel);
        self
    }

    pub(crate) fn in_thread(mut self, position: [[u64; 3]; 3]) -> Error {
        self.0.position = Some(position);
        self
    }

    pub(crate) fn panicked_with(mut self, message: &str) -> Error {
        self.0.panic_message = Some(message.into());
        self
    }

    /// Says what was being done when the error arose.
    #[cold]
    pub(crate) fn context(mut self, context: impl fmt::Display) -> Error {
        self.0.message = format!("{context}: {self}");
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The device code that failed while running or was refused, or a `ptx!` that has a mistake.
    pub fn location(&self) -> Option<&SourceLocation> {
        self.0.location.as_ref()
    }

    pub(crate) fn kernel_handle(&self) -> Option<KernelHandle> {
        self.0.kernel
    }

    /// The `block_idx()` of the thread that failed.
    pub fn block(&self) -> Option<Dim3> {
        self.index(0)
    }

    /// The `thread_idx()` of the thread that failed.
    pub fn thread(&self) -> Option<Dim3> {
        self.index(1)
    }

    /// The `global_idx()` of the thread that failed.
    pub fn position(&self) -> Option<Dim3> {
        self.index(2)
    }

    fn index(&self, which: usize) -> Option<Dim3> {
        let [x, y, z] = self.0.position?[which].map(|index| index as usize);
        Some(Dim3 { x, y, z })
    }

    /// The text of a kernel's panic, with nothing around it.
    pub fn panic_message(&self) -> Option<&str> {
        self.0.panic_message.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic when stderr is closed.
pub(crate) fn warn(message: impl fmt::Display) {
    use std::io::Write;
    let _ = std::io::stderr().write_all(format!("chevrons: {message}\n").as_bytes());
}
