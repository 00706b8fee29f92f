//! What this machine has, of the things that a test's name can ask for with `needs_`.

use std::ffi::{CStr, c_int, c_uint};

use libloading::Library;

use crate::Result;
use crate::process::exists;

pub struct Machine(Vec<(&'static str, bool)>);

impl Machine {
    pub fn probe() -> Self {
        let device = first_device_name();
        let simulated = device.as_ref().is_some_and(|name| name.contains("ptxsim"));
        let vectors = std::env::var_os("CHEVRONS_MANGLING_VECTORS");
        Self(vec![
            // It is installed before any test runs.
            ("nvrtc", true),
            ("driver", device.is_some()),
            ("simulator", simulated),
            ("binutils", exists("c++filt") && exists("nm")),
            ("gold", exists("ld.gold")),
            ("gdb", exists("gdb")),
            ("vectors", vectors.is_some()),
        ])
    }

    /// The first thing that `test` needs and this machine lacks.
    pub fn lacks(&self, test: &str) -> Result<Option<&'static str>> {
        for wanted in test.split("needs_").skip(1) {
            match self.0.iter().find(|(need, _)| wanted.starts_with(need)) {
                Some((_, true)) => {}
                Some((need, false)) => return Ok(Some(need)),
                None => return Err(format!("{test}: {} lists no such need", file!()).into()),
            }
        }
        Ok(None)
    }
}

fn first_device_name() -> Option<String> {
    type Init = unsafe extern "C" fn(c_uint) -> c_int;
    type Get = unsafe extern "C" fn(&mut c_int, c_int) -> c_int;
    type GetName = unsafe extern "C" fn(*mut u8, c_int, c_int) -> c_int;
    let file = if cfg!(windows) {
        "nvcuda.dll"
    } else {
        "libcuda.so.1"
    };
    let (mut device, mut name) = (0, [0; 256]);
    // SAFETY: the signatures are those of `cuda.h`, and the driver is never unloaded.
    let found = unsafe {
        let driver = Box::leak(Box::new(Library::new(file).ok()?));
        driver.get::<Init>("cuInit").ok()?(0) == 0
            && driver.get::<Get>("cuDeviceGet").ok()?(&mut device, 0) == 0
            && driver.get::<GetName>("cuDeviceGetName").ok()?(name.as_mut_ptr(), 255, device) == 0
    };
    let name = CStr::from_bytes_until_nul(&name).ok()?;
    found.then(|| name.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::Machine;

    #[test]
    fn a_test_runs_only_with_everything_that_it_names() {
        let machine = Machine(vec![("nvrtc", true), ("gdb", false)]);
        assert_eq!(machine.lacks("a_needs_nvrtc").unwrap(), None);
        let both = machine.lacks("needs_nvrtc::a_needs_gdb_too");
        assert_eq!(both.unwrap(), Some("gdb"));
        assert!(machine.lacks("a_needs_dirver").is_err());
    }
}
