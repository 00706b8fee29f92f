//! Runs cargo and the programs that it builds.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Output};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// The workspace's own output folder, so that nothing is compiled twice.
pub fn target() -> &'static Path {
    scratch().parent().unwrap()
}

/// Hold this from building a program until it has run, since the next build replaces it.
pub fn lock(program: &str) -> File {
    let file = File::create(scratch().join(format!("{program}.lock"))).unwrap();
    file.lock().unwrap();
    file
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments).current_dir(root());
    cargo.env("CARGO_TARGET_DIR", target());
    cargo
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?} ended with {}\n{}{}",
        output.status,
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    output
}

#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    String::from_utf8(succeed(command).stdout).unwrap()
}
