//! The CPU time and the memory that a command takes.

use std::process::Command;

use wait4::{ResUse, Wait4};

use crate::Result;

/// Those of a command and of all that it started.
pub struct Cost {
    /// User and system time.
    pub seconds: f64,
    /// The peak of the largest process.
    pub mebibytes: f64,
}

impl Cost {
    /// Runs `command` to a successful end.
    pub fn of(command: &mut Command) -> Result<Cost> {
        if cfg!(windows) {
            return Err("Windows does not count what a program's children take".into());
        }
        let ResUse { status, rusage } = command.spawn()?.wait4()?;
        if !status.success() {
            return Err(format!("{command:?} ended with {status}").into());
        }
        Ok(Cost {
            seconds: (rusage.utime + rusage.stime).as_secs_f64(),
            mebibytes: rusage.maxrss as f64 / f64::from(1 << 20),
        })
    }
}
