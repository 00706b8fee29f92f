//! `cargo xtask fuzz`: compares random programs with rustc. `differential/` has the generator.

use crate::process::{Run, cargo};
use crate::{Result, driver::Driver, nvrtc};

pub fn run(arguments: &[&str]) -> Result {
    let mut fuzz = cargo(&["run", "--quiet", "--package=differential", "--"]);
    if Driver::probe().is_some() {
        fuzz.env("CHEVRONS_NVRTC", nvrtc::find_or_install()?);
    }
    fuzz.args(arguments).run()
}
