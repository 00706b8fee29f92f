//! Kernels, device functions and variables from CUDA files.
//!
//! A declaration that is wrong on purpose has a name that starts with `wrong_`.

mod binaries;
mod functions;
mod parsers;
mod real_files;
mod required_block;
mod sources;
mod stack;
mod structs;
#[allow(unused, reason = "it is the host tests'")]
#[path = "../host_runtime/support.rs"]
mod support;
mod tables;
mod together;
mod unused;
mod variables;
mod vectors;

use chevrons::{Device, Kernel, Result};

/// Runs `test` on each GPU. Tests that share a file's variables take turns.
fn on_gpus(test: impl Fn() -> Result<()>) {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    let gpus = Vec::from_iter(Device::all().into_iter().filter(Device::is_cuda));
    assert!(!gpus.is_empty());
    for gpu in gpus {
        gpu.make_current();
        test().unwrap_or_else(|error| panic!("on {gpu}: {error}"));
    }
}

#[track_caller]
fn assert_mismatch(kernel: &Kernel, parts: &[&str]) {
    let compiled = kernel.compile("sm_90");
    let is_located = compiled
        .as_ref()
        .is_err_and(|error| error.location().is_some());
    support::assert_error(compiled, chevrons::ErrorKind::Mismatch, parts);
    assert!(is_located);
}

#[test]
#[ignore]
fn one_call_names_every_wrong_declaration_needs_nvrtc() {
    let text = chevrons::check_kernels("sm_90").unwrap_err().to_string();
    let named = Vec::from_iter(
        text.split("cannot bind `")
            .skip(1)
            .filter_map(|rest| rest.split('`').next())
            // These are judged only where there is nvcc.
            .filter(|name| !name.starts_with("unfit_")),
    );
    assert!(
        named
            .iter()
            .all(|name| name.to_lowercase().starts_with("wrong_")),
        "{text}"
    );
    let wrong = chevrons::kernels().filter_map(|kernel| kernel.path().rsplit("::").next());
    for name in wrong
        .filter(|name| name.starts_with("wrong_"))
        .chain(["wrong_unused", "WRONG_TYPE"])
    {
        assert!(named.contains(&name), "{name} is not in:\n{text}");
    }
    support::assert_has(&text, &["broken.cuh(2)", "truncated.fatbin"]);
}
