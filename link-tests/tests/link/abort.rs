//! A kernel's panic in a program that is built with `panic = "abort"`.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use crate::tools::{cargo, lock, succeed, target};

const SIGABRT: i32 = 6;

/// Gives `check` the status, stdout and stderr of a run of each kernel, and a test of its report.
fn with_each_kernel(device: &str, check: impl Fn(ExitStatus, &str, &str, &dyn Fn(&str))) {
    let _lock = lock("aborting");
    succeed(&mut cargo(&[
        "build",
        "-pchevrons-link-tests",
        "--bin=aborting",
        "--config=profile.dev.panic='abort'",
    ]));
    for (kernel, line, arguments) in [("plain", 7, &[][..]), ("waiting", 13, &["wait"])] {
        let mut program = Command::new(target().join("debug/aborting"));
        program.args(arguments).env("CHEVRONS_DEVICE", device);
        let output = program.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let assert_report = |text: &str| {
            for part in [
                &format!("kernel `aborting::{kernel}` panicked"),
                &format!("aborting.rs:{line}:"),
                "block (0, 0, 0), thread (0, 0, 0)",
                "the len is 1 but the index is 5",
            ] {
                assert!(text.contains(part), "no {part:?} in {text:?}");
            }
        };
        check(output.status, &stdout, &stderr, &assert_report);
    }
}

#[test]
fn the_cpu_prints_the_error_and_aborts() {
    with_each_kernel("cpu", |status, stdout, stderr, assert_report| {
        assert_eq!(status.signal(), Some(SIGABRT), "{stderr}");
        assert_eq!(stdout, "Ok([7])\n");
        assert_eq!(stderr.lines().count(), 1, "{stderr}");
        assert_report(stderr);
    });
}

#[test]
#[ignore = "needs a CUDA driver"]
fn a_gpu_returns_the_error_needs_driver() {
    with_each_kernel("cuda", |status, stdout, stderr, assert_report| {
        assert!(status.success() && stderr.is_empty(), "{status}: {stderr}");
        let lines: Vec<_> = stdout.lines().collect();
        assert_eq!([lines[0], lines[2]], ["Ok([7])"; 2]);
        assert_report(lines[1]);
    });
}
