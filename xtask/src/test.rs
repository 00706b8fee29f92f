//! `cargo xtask test`: the ordinary tests, then the ignored ones that this machine can run.

use std::collections::BTreeSet;

use crate::needs::Machine;
use crate::process::{Run, cargo};
use crate::{Result, nvrtc};

pub fn run(arguments: &[&str]) -> Result {
    let mut parts = arguments.splitn(2, |&argument| argument == "--");
    let mut options = parts.next().unwrap_or_default().to_vec();
    let harness = parts.next().unwrap_or_default();
    if !has(&options, &["-p", "--package", "--workspace"]) {
        options.push("--workspace");
    }
    let nvrtc = nvrtc::find_or_install()?;
    let test = |options: &[&str]| {
        let mut test = cargo(&["test", "--no-fail-fast"]);
        test.args(options).arg("--").env("CHEVRONS_NVRTC", &nvrtc);
        test
    };
    let ordinary = test(&options).args(harness).run();

    // Merely listing the doc tests would compile them again.
    if !has(
        &options,
        &["--test", "--lib", "--doc", "--bin", "--example"],
    ) {
        options.push("--tests");
    }
    let quiet = [&options[..], &["--config=term.quiet=true"]].concat();
    let ignored = test(&quiet)
        .args(harness)
        .args(["--list", "--ignored"])
        .read()?;
    let names = ignored
        .lines()
        .filter_map(|line| line.strip_suffix(": test"));
    let machine = Machine::probe();
    let (mut runnable, mut skipped) = (BTreeSet::new(), Vec::new());
    for name in names.filter(|name| name.contains("needs_")) {
        match machine.lacks(name)? {
            None => drop(runnable.insert(name)),
            Some(need) => skipped.push((name, need)),
        }
    }
    let mut conditional = Ok(());
    if !runnable.is_empty() {
        let switches = harness.iter().filter(|each| each.contains("capture"));
        let mut test = test(&options);
        conditional = test
            .args(switches)
            .args(["--ignored", "--exact"])
            .args(runnable)
            .run();
    }
    for (name, need) in skipped {
        println!("skipped, no {need}: {name}");
    }
    ordinary.and(conditional)
}

fn has(options: &[&str], any: &[&str]) -> bool {
    let is = |option: &&str| any.iter().any(|prefix| option.starts_with(prefix));
    options.iter().any(is)
}
