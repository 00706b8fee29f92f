//! Kernels register as a program or a `cdylib` loads, and a `cdylib` unloads cleanly.

use std::process::Command;

use crate::tools::{cargo, lock, succeed, target};

/// The start of the device name of each kernel that both programs have from the library.
const LIBRARY: [&str; 5] = [
    "_ZN19chevrons_link_tests4fillIfE",
    "_ZN19chevrons_link_tests4fillIhE",
    "_ZN19chevrons_link_tests5saxpyE",
    "_ZN19chevrons_link_tests5twins4idleE",
    "_ZN19chevrons_link_tests6unused14never_launchedE",
];

/// Builds `artifact` in both profiles, and gives `check` the folder of each.
fn in_each_profile(artifact: &str, check: impl Fn(&std::path::Path)) {
    let _lock = lock("registration");
    // These are the features of `cargo test`, so the debug build is already there.
    succeed(&mut cargo(&[
        "build",
        "--workspace",
        "--example=plugin",
        artifact,
    ]));
    check(&target().join("debug"));
    succeed(&mut cargo(&[
        "build",
        "--release",
        "-pchevrons-link-tests",
        artifact,
    ]));
    check(&target().join("release"));
}

fn run_quietly(command: &mut Command, device: &str) -> String {
    let output = succeed(command.env("CHEVRONS_DEVICE", device));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    String::from_utf8(output.stdout).unwrap()
}

fn assert_registered(output: &str, own: &[&str], device: &str) {
    let mut names: Vec<_> = output
        .lines()
        .filter_map(|l| l.strip_prefix("kernel "))
        .collect();
    names.sort();
    let expected = [&LIBRARY, own].concat();
    assert_eq!(names.len(), expected.len(), "{output}");
    for (name, start) in names.iter().zip(expected) {
        assert!(name.starts_with(start), "no {start} in {output}");
    }
    assert!(
        output.contains("registered: driver false, NVRTC false"),
        "{output}"
    );
    // The same probe does see the driver once it is in use.
    let launched = format!("launched: driver {}", device == "cuda");
    assert!(output.contains(&launched), "{output}");
}

fn library_registers(device: &str) {
    in_each_profile("--bin=registry", |folder| {
        let output = run_quietly(&mut Command::new(folder.join("registry")), device);
        assert_registered(&output, &[], device);
    });
}

fn plugin_registers_and_unloads(device: &str) {
    in_each_profile("--example=plugin", |folder| {
        let load = |steps: &str| {
            let mut loader = Command::new(env!("CARGO_BIN_EXE_loader"));
            loader.arg(folder.join("examples/libplugin.so"));
            let output = run_quietly(loader.args(steps.split(' ')), device);
            assert!(output.ends_with("done\n"), "{steps}: {output}");
            output
        };
        for steps in [
            "open list compute queue close",
            "open close open thread:list thread:compute thread:queue close pause",
            "open thread:list thread:queue close pause open compute queue close pause",
        ] {
            assert_registered(&load(steps), &["_ZN6plugin5countE"], device);
        }
    });
}

#[test]
fn library_on_the_cpu() {
    library_registers("cpu");
}

#[test]
#[ignore = "needs a CUDA driver"]
fn library_on_cuda_needs_driver() {
    library_registers("cuda");
}

#[test]
fn plugin_on_the_cpu() {
    plugin_registers_and_unloads("cpu");
}

#[test]
#[ignore = "needs a CUDA driver"]
fn plugin_on_cuda_needs_driver() {
    plugin_registers_and_unloads("cuda");
}
