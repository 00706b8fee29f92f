//! `cargo xtask test`: the ordinary tests, then the ignored ones that this machine can run.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;

use crate::driver::Driver;
use crate::needs::Machine;
use crate::process::{Run, cargo};
use crate::{Result, nvrtc, simulator, suites};

/// How cargo's options start that choose packages, and those that choose targets.
const PACKAGES: [&str; 3] = ["-p", "--package", "--workspace"];
const TARGETS: [&str; 7] = [
    "--test",
    "--lib",
    "--doc",
    "--bin",
    "--example",
    "--bench",
    "--all-targets",
];

pub fn run(arguments: &[&str]) -> Result {
    let mut parts = arguments.splitn(2, |&argument| argument == "--");
    let mut options = parts.next().unwrap_or_default().to_vec();
    let harness = parts.next().unwrap_or_default();
    let mut take = |switch| options.extract_if(.., |each| *each == switch).count() > 0;
    let (all, long, no_simulator) = (take("--all"), take("--long"), take("--no-simulator"));

    let device = match Driver::probe() {
        Some(driver) if driver.is_simulated() => "the simulator".into(),
        Some(driver) => driver.first_device,
        None if no_simulator => "none".into(),
        None if simulator::IS_SUPPORTED => {
            // The loader reads its path only when a process starts. The switch ends the recursion.
            let again = [&["test", "--no-simulator"], arguments].concat();
            return simulator::simulate(env::current_exe()?, &again);
        }
        None => format!("none, as {}", simulator::UNSUPPORTED),
    };

    let chosen = has(&options, &PACKAGES) || has(&options, &TARGETS);
    if !has(&options, &PACKAGES) {
        options.push("--workspace");
    }
    let mut outcomes = Vec::new();
    if long {
        options.extend(suites::long());
        outcomes.push(both_passes(options, harness));
    } else if chosen || all {
        outcomes.push(both_passes(options, harness));
    } else {
        let short = suites::short()?;
        let short = Vec::from_iter(short.iter().map(String::as_str));
        outcomes.push(both_passes(
            [&options[..], &short, &["--lib"]].concat(),
            harness,
        ));
        // Cargo does not take this beside other targets.
        if !options.contains(&"--no-run") {
            options.push("--doc");
            outcomes.push(test(&options)?.args(harness).run());
        }
        suites::list_long();
    }
    if (all || long) && !chosen {
        outcomes.push(simulator::test());
    }
    println!("CUDA device: {device}");
    outcomes.into_iter().collect()
}

fn test(options: &[&str]) -> Result<Command> {
    let mut test = cargo(&["test", "--no-fail-fast"]);
    test.args(options).arg("--");
    test.env("CHEVRONS_NVRTC", nvrtc::find_or_install()?);
    Ok(test)
}

fn both_passes(mut options: Vec<&str>, harness: &[&str]) -> Result {
    let ordinary = test(&options)?.args(harness).run();

    // Merely listing the doc tests would compile them again.
    if !has(&options, &TARGETS) {
        options.push("--tests");
    }
    let quiet = [&options[..], &["--config=term.quiet=true"]].concat();
    let ignored = test(&quiet)?
        .args(harness)
        .args(["--list", "--ignored"])
        .read()?;
    let names = ignored
        .lines()
        .filter_map(|line| line.strip_suffix(": test"));
    let machine = Machine::probe(true);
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
        let mut test = test(&options)?;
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
