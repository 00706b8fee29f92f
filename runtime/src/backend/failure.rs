//! How a launch failed while running.

use super::Description;
use crate::{Error, ErrorKind};
use std::fmt;

/// What stopped a thread. Locations are `file:line:column`.
pub(crate) enum Cause {
    Panic {
        message: String,
        location: String,
    },
    Divergence {
        location: String,
        other_thread: [u32; 3],
        other_location: String,
    },
    /// What a device's checks found. The message is the rest of a sentence that names the kernel.
    Check {
        kind: ErrorKind,
        message: String,
        location: String,
    },
}

/// Which thread of a launch is meant.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whereabouts {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub block_dim: [u32; 3],
}

impl Whereabouts {
    fn position(&self) -> [u64; 3] {
        let first = |axis: usize| u64::from(self.block[axis]) * u64::from(self.block_dim[axis]);
        [0, 1, 2].map(|axis| first(axis) + u64::from(self.thread[axis]))
    }

    /// As the launch's author knows it.
    pub fn describe(&self, is_over: bool) -> String {
        match is_over {
            true => format!("at position {}", triple(self.position())),
            false => format!(
                "in block {}, thread {}",
                triple(self.block),
                triple(self.thread)
            ),
        }
    }
}

fn triple([x, y, z]: [impl fmt::Display; 3]) -> String {
    format!("({x}, {y}, {z})")
}

pub(crate) enum Failure {
    /// The first failure in one launch.
    Thread {
        kernel: &'static Description,
        at: Whereabouts,
        cause: Cause,
    },
    /// This many failures, whose details were not kept.
    Unlisted(u64),
}

impl Failure {
    pub fn launches(&self) -> u64 {
        match *self {
            Failure::Thread { .. } => 1,
            Failure::Unlisted(count) => count,
        }
    }

    /// The error with this text that tells of this failure.
    pub fn error(&self, text: String) -> Error {
        let Failure::Thread { kernel, at, cause } = self else {
            return Error::new(ErrorKind::Panic, text);
        };
        let error = match cause {
            Cause::Panic { message, location } => Error::new(ErrorKind::Panic, text)
                .at(location)
                .panicked_with(message),
            Cause::Divergence { location, .. } => {
                Error::new(ErrorKind::Divergence, text).at(location)
            }
            Cause::Check { kind, location, .. } => Error::new(*kind, text).at(location),
        };
        let [block, thread] = [at.block, at.thread].map(|it| it.map(u64::from));
        (error.in_kernel(kernel.handle)).in_thread([block, thread, at.position()])
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kernel @ &&Description { path, .. }, at, cause) = match self {
            Failure::Thread { kernel, at, cause } => (kernel, at, cause),
            Failure::Unlisted(1) => return f.write_str("1 more launch panicked"),
            Failure::Unlisted(count) => return write!(f, "{count} more launches panicked"),
        };
        match cause {
            Cause::Check { message, .. } => write!(f, "kernel `{path}` {message}"),
            Cause::Panic { message, location } => write!(
                f,
                "kernel `{path}` panicked at {location} {}: {message}",
                at.describe(kernel.is_over())
            ),
            Cause::Divergence {
                location,
                other_thread,
                other_location,
            } => write!(
                f,
                "kernel `{path}` diverged in block {}: thread {} waits at {location} \
                 and thread {} at {other_location}, but every live thread must reach the same \
                 barrier or warp call",
                triple(at.block),
                triple(at.thread),
                triple(*other_thread)
            ),
        }
    }
}
