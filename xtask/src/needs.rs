//! What this machine has, of the things that a test's name can ask for with `needs_`.

use crate::driver::Driver;
use crate::process::exists;
use crate::{Result, environment};

pub struct Machine(Vec<(&'static str, bool)>);

impl Machine {
    /// The hardware kit runs away from the checkout.
    pub fn probe(has_checkout: bool) -> Self {
        let driver = Driver::probe();
        let simulated = driver.as_ref().is_some_and(Driver::is_simulated);
        let capability = driver.as_ref().map_or((0, 0), |it| it.capability);
        let is_set = |variable| environment::path(variable).is_some();
        // SAFETY: NVIDIA's library has sound initialisers.
        let loads = |file| unsafe { libloading::Library::new(file) }.is_ok();
        let cublas = [
            "libcublas.so.13",
            "libcublas.so.12",
            "cublas64_13.dll",
            "cublas64_12.dll",
        ];
        let real_gpu = driver.is_some() && !simulated;
        let cublas = real_gpu && cublas.into_iter().any(loads);
        Self(vec![
            // It is found or installed before any test runs.
            ("nvrtc", true),
            ("driver", driver.is_some()),
            ("simulator", simulated),
            ("mma", capability >= (8, 0)),
            ("fp8", capability >= (8, 9)),
            ("tma", capability >= (9, 0)),
            ("wgmma", capability == (9, 0)),
            ("cublas", cublas),
            ("nccl", real_gpu && loads("libnccl.so")),
            ("nvcc", is_set("CHEVRONS_NVCC") || exists("nvcc")),
            ("binutils", exists("c++filt") && exists("nm")),
            ("gold", exists("ld.gold")),
            ("gdb", exists("gdb")),
            ("vectors", is_set("CHEVRONS_MANGLING_VECTORS")),
            ("compilers", is_set("CHEVRONS_TEST_COMPILERS")),
            ("hub", is_set("CHEVRONS_TEST_HUB")),
            ("large", real_gpu || is_set("CHEVRONS_TEST_LARGE")),
            ("checkout", has_checkout),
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
