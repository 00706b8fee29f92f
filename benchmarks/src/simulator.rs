//! The files in which the simulator notes what it does. `cargo xtask bench` names them.

use crate::Result;
use chevrons::Device;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::PathBuf;

pub fn is_current() -> bool {
    Device::current().is_ok_and(|device| device.name() == "ptxsim")
}

pub struct Log(PathBuf);

impl Log {
    /// The file that `variable` names, if the current device is the simulator.
    pub fn named_by(variable: &str) -> Option<Log> {
        let path = std::env::var_os(variable).filter(|_| is_current())?;
        Some(Log(path.into()))
    }

    /// What the simulator adds while `work` runs.
    pub fn during(&self, work: impl FnOnce() -> Result) -> Result<String> {
        let start = self.0.metadata().map_or(0, |file| file.len());
        work()?;
        let read = File::open(&self.0).and_then(|mut file| {
            file.seek(SeekFrom::Start(start))?;
            io::read_to_string(file)
        });
        read.map_err(|error| format!("{}: {error}", self.0.display()).into())
    }
}

/// The sum of a `name=value` field over some lines, each of which must have it.
pub fn total(lines: &str, name: &str) -> Result<usize> {
    let field = |line: &str| {
        let mut fields = line.split(' ').filter_map(|field| field.split_once('='));
        let value = fields.find(|(key, _)| *key == name);
        (value.and_then(|(_, value)| value.parse::<usize>().ok()))
            .ok_or_else(|| format!("no `{name}` in `{line}`").into())
    };
    lines.lines().map(field).sum()
}
