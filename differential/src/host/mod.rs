//! Runs a kernel's generated C++ on the host, under UBSan, one thread after another.
//!
//! ```
//! use chevrons::prelude::*;
//! use differential::host::{Argument, Error, Executable};
//!
//! #[kernel]
//! fn divide(dividend: u32, values: SliceMut<u32>) {
//!     values[thread_idx().x] = dividend / values[thread_idx().x];
//! }
//!
//! let executable = match Executable::compile(kernel_of!(divide)) {
//!     Err(Error::NoCompiler(_)) => return Ok(()),
//!     compiled => compiled?,
//! };
//! let run = executable.run(1, 2, &[Argument::value(&12u32), Argument::slice(&[4u32, 0])])?;
//! assert_eq!(unsafe { run.read::<u32>(1, 0) }, 3);
//! assert_eq!(run.panics[&1].message, "attempt to divide by zero");
//! # Ok::<(), Error>(())
//! ```

mod assembly;
mod compile;
mod run;

pub use compile::Executable;
pub use run::{Argument, Run};

use std::{fmt, io};

/// Why a kernel did not run to its end on the host.
#[derive(Debug)]
pub enum Error {
    /// This C++ compiler is missing, or cannot build with UBSan.
    NoCompiler(String),
    /// The kernel is refused, cannot run this way, or has C++ that does not compile.
    Unusable(String),
    /// UBSan or a signal stopped the program.
    Crash {
        /// The rank in the grid of the thread that was running.
        thread: Option<usize>,
        /// What the program wrote to stderr.
        report: String,
    },
    /// A temporary file could not be used.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::NoCompiler(name) => write!(f, "no `{name}` with UBSan: the host's C++ target"),
            Error::Unusable(text) | Error::Crash { report: text, .. } => f.write_str(text),
            Error::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::Io(error)
    }
}
